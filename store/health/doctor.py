"""Checking a store and this machine's settings, with no network call and no secret in the answer."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain, islice
from typing import NamedTuple

from store.attribution import commit_hook
from store.audit import checkpoint_check, team_check
from store.base.actors import Actor
from store.base.text import counted
from store.engine import Engine
from store.errors import StoreError
from store.federation.conflicts import Conflicts
from store.federation.sync import Sync
from store.git import fava_trails, program
from store.health import settings_check
from store.index.selection import Selection
from store.records.layout import Layout
from store.records.record import State
from store.review.checks import AutomaticChecks
from store.rules.visibility import EVERYTHING
from store.settings import team_file, team_pin
from store.settings.values import Settings
from store.usage import hook_failures


class Diagnosis(NamedTuple):
    subject: str
    sound: bool
    finding: str


Findings = Iterable[tuple[bool, str]]


def examine(engine: Engine, checks: AutomaticChecks, sync: Sync, conflicts: Conflicts) -> Iterator[Diagnosis]:
    settings = engine.settings()
    subjects: dict[str, Callable[[], Findings]] = {
        "store": lambda: _store(engine),
        "settings": lambda: _settings(settings, engine.layout),
        "index": lambda: _index(engine),
        "remote": lambda: chain(_remote(engine, sync), _conflicts(conflicts)),
        "reviewer": lambda: _reviewer(engine, checks),
        "hooks": lambda: ((False, problem) for problem in checks.hooks.check()),
        "trust": lambda: (
            (False, f"Not trusted here: {each.description} Run `fava-tui trust`.")
            for each in checks.untrusted()
        ),
        "webhook": lambda: _webhook(settings),
        "team": lambda: _team(engine),
        "signing": lambda: _signing(engine),
        "search": lambda: [(True, engine.semantic.describe())],
        "project": lambda: [(True, f"trail {settings.project.trail or 'not set; see `fava-tui init`'}")],
        "git hook": lambda: _commit_hook(engine),
        "clients": lambda: _client_hooks(settings),
    }
    said = set()
    for subject, findings in subjects.items():
        try:
            for sound, finding in findings():
                said.add(finding)
                yield Diagnosis(subject, sound, finding)
        except StoreError as error:
            if str(error) not in said:
                said.add(str(error))
                yield Diagnosis(subject, False, str(error))


def _commit_hook(engine: Engine) -> Findings:
    if state := commit_hook.examine(engine):
        yield state.sound, state.finding


def _client_hooks(settings: Settings) -> Findings:
    for each in hook_failures.recent_hook_failures(settings.project.root):
        when = datetime.fromtimestamp(each.at, UTC).strftime("%Y-%m-%d %H:%M UTC")
        yield (
            False,
            f"The {each.client} hook went without the store at {when}: {each.cause} "
            f"This clears when a session starts well in {each.folder}.",
        )


def _store(engine: Engine) -> Findings:
    repository = engine.repository
    version = program.git(repository.git_dir, "--version", timeout=10).output.strip()
    yield True, f"{repository.folder} at {engine.tip()[:8]}; {version}"
    if error := fava_trails.unfinished_transaction(repository):
        yield False, str(error)


def _settings(settings: Settings, layout: Layout) -> Findings:
    return [(False, each) for each in settings_check.problems(settings, layout)] or [(True, "all are known")]


def _index(engine: Engine) -> Findings:
    count, damaged = engine.read(lambda snapshot: (snapshot.count(Selection(EVERYTHING)), snapshot.damaged()))
    yield True, f"{counted(count, 'record')}, up to date"
    yield from ((False, f"{path}, line {line}: {cause}.") for path, line, cause in damaged[:20])


def _remote(engine: Engine, sync: Sync) -> Findings:
    strategy = "and sync automatic" if sync.is_automatic else engine.settings().push_strategy or "manual"
    if standing := sync.standing():
        yield True, f"{standing.url}; push {strategy}; {standing.distance}"
        if (health := sync.health()) and health.account:
            yield False, health.account
        yield from ((True, remark) for remark in checkpoint_check.remarks(engine))
    else:
        yield True, "none"


def _webhook(settings: Settings) -> Findings:
    if webhook := settings.webhook:
        sent = "ids, trails, authors and draft text" if webhook.includes_text else "ids, trails and authors"
        yield True, f"an HTTP server sends {webhook.endpoint.shown} the {sent} of what waits"
        webhook.endpoint.key()


def _conflicts(conflicts: Conflicts) -> Findings:
    for conflict in conflicts.open()[:20]:
        yield (
            False,
            f"Open conflict over {conflict.subject}: {conflict.kind.meaning} See `fava-tui conflicts`.",
        )


def _reviewer(engine: Engine, checks: AutomaticChecks) -> Findings:
    yield True, f"default policy {engine.settings().default_policy}"
    reviewers = checks.reviewers()
    if not reviewers:
        yield True, "destination an operator (operator_human); nothing is sent to a model"
    for reviewer in reviewers:
        destination = f"{reviewer.endpoint.shown} ({reviewer.destination})"
        yield True, f"{reviewer.policy}: model {reviewer.model}; destination {destination}"
        yield True, f"key: {reviewer.endpoint.key_source}. Sent: {reviewer.egress['data_sent_summary']}"
        # An untrusted repository must not be able to probe this user's files or variables.
        if reviewer.trust_request is None or engine.trust.allows(reviewer.trust_request):
            reviewer.endpoint.key()


def _team(engine: Engine) -> Findings:
    if engine.has_unpinned_policy():
        yield False, team_pin.UNPINNED
    if team := engine.team():
        key = engine.public_key(Actor(operator=True))
        if me := team.policy.person_with(key):
            who = f"you are {me}"
        elif team.policy.is_reviewers(key):
            who = "this machine has a reviewer's key, which signs checkpoints but no person's verdict"
        else:
            who = "no key of yours is in it, so you can read but not decide"
        yield True, f"policy {team.log.pin.fingerprint}; {who}"
        yield from ((False, gap) for gap in team_file.gaps(team.policy))
        yield from (
            (False, f"{each.record_id}: {each.detail}") for each in islice(team_check.at_present(engine), 20)
        )


def _signing(engine: Engine) -> Findings:
    operator = Actor(operator=True)
    signs, signers = engine.signing_key(operator) is not None, engine.signers().file
    if engine.pin() is not None or engine.approvals_count(operator):
        finding = f"your verdicts are {'' if signs else 'not '}signed"
    else:
        # A server or an auditor checks signatures without making any, so this is no fault.
        finding = "signatures are required and you have no signing key, so you can read but not approve"
    yield True, f"{finding}; allowed signers: {signers or 'none'}"
    if count := engine.read(
        lambda snapshot: snapshot.count(Selection(EVERYTHING, states=[State.UNVERIFIED]))
    ):
        yield False, f"{counted(count, 'approval')} without an allowed signature; agents are not served them."
