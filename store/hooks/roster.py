"""Which hooks a commit asks for, and what an operator must trust before they run."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import NamedTuple

from store.config import CONFIG_FILE, committed_settings
from store.engine import Engine
from store.errors import InvalidInputError
from store.git.repository import Blob
from store.hooks.entries import UNTRUSTED, Entry, HookError, read_entries
from store.hooks.guarding import RecallGuards, guards_recall, with_recall
from store.hooks.sources import Sources, sources_of
from store.text import counted, quoted
from store.trust import Power


class Member(NamedTuple):
    entry: Entry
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
class Roster:
    """`trusted` and `untrusted` are what runs with and without `power`, by fingerprint and in order."""

    commit: str
    config: Blob | None
    entries: list[Entry]
    trusted: dict[str, Member]
    untrusted: dict[str, Member]
    power: Power | None


def roster_at(engine: Engine, commit: str, earlier: Roster | None) -> Roster:
    config = engine.repository.blob_at(commit, CONFIG_FILE)
    entries = earlier.entries if earlier and earlier.config == config else _entries(engine, commit)
    members = [_member(engine, commit, entry) for entry in entries]
    power = _power([each for each in members if each.entry.needs_trust])
    recall_guards = _recall_guards(engine, members, power)

    def by_fingerprint(running: Iterable[Member]) -> dict[str, Member]:
        widened = (
            each._replace(entry=with_recall(each.entry))
            if each.entry.problem and each.entry.name in recall_guards
            else each
            for each in running
        )
        return {each.fingerprint: each for each in widened}

    untrusted = (Member(entry, {}) for each in members if (entry := _while_untrusted(each.entry)))
    return Roster(commit, config, entries, by_fingerprint(members), by_fingerprint(untrusted), power)


def _while_untrusted(entry: Entry) -> Entry | None:
    """A closed hook that may not run, or not as it was set up, refuses what it guards."""
    return entry.failing(UNTRUSTED) if entry.closed and entry.needs_trust else entry.without_trust()


def _recall_guards(engine: Engine, members: list[Member], power: Power | None) -> set[str]:
    """The names of the closed entries that guard recall, or did before they were changed or broken."""
    closed = [each for each in members if each.entry.closed]
    now = {each.entry.name for each in closed if guards_recall(engine.repository, *each)}
    remembered = RecallGuards(engine.repository)
    broken = {each.entry.name for each in members if each.entry.problem}
    if not broken and not (closed and power and not engine.trust.allows(power)):
        remembered.keep(now)
        return now
    before = remembered.names()
    remembered.keep(before | (now - broken))
    # An entry that cannot be read may be any of those that are gone.
    gone = before - {each.entry.name for each in members}
    return now | before | (broken if gone else set())


def _entries(engine: Engine, commit: str) -> list[Entry]:
    try:
        return read_entries(committed_settings(engine.repository, commit).get("hooks"))
    except InvalidInputError as error:
        # There is no telling whether a closed hook was meant to guard writes.
        return [Entry(name="list", closed=True).failing(error.message.rstrip("."))]


def _member(engine: Engine, commit: str, entry: Entry) -> Member:
    try:
        return Member(entry, sources_of(engine, commit, entry.path) if entry.path else {})
    except HookError as error:
        return Member(entry.failing(str(error)), {})


def _power(members: list[Member]) -> Power | None:
    if not members:
        return None
    fingerprint = hashlib.sha256(" ".join(each.fingerprint for each in members).encode()).hexdigest()
    listed = "; ".join(each.description for each in members)
    return Power("hooks", fingerprint, f"Run hooks with your permissions and no sandbox: {listed}.")
