"""Which hooks a commit asks for, and what an operator must trust before they run."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import NamedTuple

from store.base.text import counted, quoted
from store.errors import InvalidInputError
from store.git.repository import Blob, Repository
from store.hooks.entries import UNTRUSTED, HookEntry, HookError, read_entries
from store.hooks.guarding import RecallGuards, guards_recall, with_recall
from store.hooks.sources import Sources, sources_of
from store.records.layout import Layout
from store.settings.config import CONFIG_FILE
from store.settings.trust import Trust, TrustRequest
from store.settings.values import Settings


class HookSpec(NamedTuple):
    entry: HookEntry
    sources: Sources

    @property
    def fingerprint(self) -> str:
        described = json.dumps([asdict(self.entry), self.sources], sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()

    @property
    def description(self) -> str:
        entry = self.entry
        if entry.path:
            what = f"the code at {entry.name} ({counted(len(self.sources), 'file')} with its siblings)"
        elif entry.protocol:
            harmless = entry.without_trust() or entry
            keys = ", ".join(key for key in entry.config if key not in harmless.config)
            what = f"{entry.name} with its settings {quoted(keys)}"
        else:
            what = f"the installed module {entry.name}"
        return what + (f", given ${', $'.join(entry.variables)}" if entry.variables else "")


@dataclass(frozen=True, slots=True)
class HookConfig:
    """`trusted` holds the hooks that run once trust is granted, and `untrusted` those that run until then."""

    commit: str
    config: Blob | None
    entries: list[HookEntry]
    trusted: dict[str, HookSpec]
    untrusted: dict[str, HookSpec]
    trust_request: TrustRequest | None


def configured_at(
    repository: Repository, layout: Layout, trust: Trust, commit: str, earlier: HookConfig | None
) -> HookConfig:
    config = repository.blob_at(commit, CONFIG_FILE)
    entries = earlier.entries if earlier and earlier.config == config else _entries(repository, commit)
    hooks = [_with_sources(repository, layout, commit, entry) for entry in entries]
    trust_request = _trust_request([each for each in hooks if each.entry.needs_trust])
    recall_guards = _recall_guards(repository, trust, hooks, trust_request)

    def by_fingerprint(running: Iterable[HookSpec]) -> dict[str, HookSpec]:
        widened = (
            each._replace(entry=with_recall(each.entry))
            if each.entry.problem and each.entry.name in recall_guards
            else each
            for each in running
        )
        return {each.fingerprint: each for each in widened}

    untrusted = (HookSpec(entry, {}) for each in hooks if (entry := _while_untrusted(each.entry)))
    return HookConfig(
        commit, config, entries, by_fingerprint(hooks), by_fingerprint(untrusted), trust_request
    )


def _while_untrusted(entry: HookEntry) -> HookEntry | None:
    """A closed hook that may not run, or not as it was set up, refuses what it guards."""
    return entry.failing(UNTRUSTED) if entry.closed and entry.needs_trust else entry.without_trust()


def _recall_guards(
    repository: Repository, trust: Trust, hooks: list[HookSpec], request: TrustRequest | None
) -> set[str]:
    """The names of the closed entries that guard recall, or did before they were changed or broken."""
    closed = [each for each in hooks if each.entry.closed]
    now = {each.entry.name for each in closed if guards_recall(repository, *each)}
    remembered = RecallGuards(repository)
    broken = {each.entry.name for each in hooks if each.entry.problem}
    if not broken and not (closed and request and not trust.allows(request)):
        remembered.keep(now)
        return now
    before = remembered.names()
    remembered.keep(before | (now - broken))
    # An entry that cannot be read may be any of those that are gone.
    gone = before - {each.entry.name for each in hooks}
    return now | before | (broken if gone else set())


def _entries(repository: Repository, commit: str) -> list[HookEntry]:
    try:
        return read_entries(Settings(repository, commit).hooks)
    except InvalidInputError as error:
        # There is no telling whether a closed hook was meant to guard writes.
        return [HookEntry(name="list", closed=True).failing(error.message.rstrip("."))]


def _with_sources(repository: Repository, layout: Layout, commit: str, entry: HookEntry) -> HookSpec:
    try:
        return HookSpec(entry, sources_of(repository, layout, commit, entry.path) if entry.path else {})
    except HookError as error:
        return HookSpec(entry.failing(str(error)), {})


def _trust_request(hooks: list[HookSpec]) -> TrustRequest | None:
    if not hooks:
        return None
    fingerprint = hashlib.sha256(" ".join(each.fingerprint for each in hooks).encode()).hexdigest()
    listed = "; ".join(each.description for each in hooks)
    return TrustRequest("hooks", fingerprint, f"Run hooks with your permissions and no sandbox: {listed}.")
