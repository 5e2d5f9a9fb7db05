"""The store's past: every action, with who took it, when and why."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from store.audit import checkpoint_check, verdict_kinds, verify
from store.audit.differences import unified
from store.audit.findings import Fault, Finding
from store.audit.times import parse_moment
from store.audit.verdict_kinds import VerdictKind
from store.base import trails
from store.base.text import quoted
from store.engine import Engine
from store.errors import InvalidInputError, NotFoundError
from store.git.signing import Signature
from store.index.filters import ACTION_KEYS, Filter, trails_under
from store.index.history_index import Criteria, Timeline
from store.index.snapshot import Snapshot
from store.records.operation import Action, Change, Operation, Version
from store.records.record import Pointer, Record

__all__ = ["Difference", "EarlierText", "History", "Signature"]

_DECISIONS = (
    Action.APPROVE,
    Action.REJECT,
    Action.REPEAL,
    Action.QUARANTINE,
    Action.BLOCK,
    Action.UNBLOCK,
    Action.DECLINE,
    Action.RESOLVE,
    Action.RESTORE,
    Action.MOVE,
    Action.DISTINCT,
)


class Difference(NamedTuple):
    change: Change
    before: Record | None
    after: Record | None
    # The record that this one is a successor or revision of.
    replaced: Record | None

    @property
    def base(self) -> Record | None:
        """Return what to compare the text with: its earlier form if it changed, else what it replaces."""
        edited = self.before and self.after and self.before.digest != self.after.digest
        return self.before if edited else self.replaced

    @property
    def unified(self) -> str:
        sides = (self.base or self.before, self.after)
        return unified(*(record.content if record else "" for record in sides))


class EarlierText(NamedTuple):
    """A text that a record has had, and the operation that wrote it."""

    operation: Operation
    record: Record


class History:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def log(
        self,
        filter_text: str = "",
        *,
        trail: str | None = None,
        actor: str | None = None,
        since: str | None = None,
        until: str | None = None,
        actions: Collection[Action] = (),
        kinds: Collection[VerdictKind] = (),
        record: str | None = None,
        limit: int | None = None,
    ) -> list[Operation]:
        """List operations, newest first. `trail` includes those below it; `record` may be part of an id.

        With `kinds`, only verdicts that are of each of those kinds are listed.
        """
        start, end = self.period(since, until)
        wanted = Filter.parse(filter_text, ACTION_KEYS)
        names_a_trail = trail or any(each.values("trail") for each in (wanted, *wanted.excluded))
        present = self._engine.read(Snapshot.trails) if names_a_trail else []

        def ask(timeline: Timeline) -> list[Operation]:
            known = {*present, *timeline.trails()} if names_a_trail else set()
            criteria = replace(self._criteria(wanted, known), actor=actor)
            if record:
                criteria = replace(criteria, record_ids=[_record_id(timeline, record)])
            if trail:
                criteria = replace(criteria, trails=trails_under(trail, known))
            criteria = replace(
                criteria,
                since=start or criteria.since,
                until=end or criteria.until,
                actions=actions or criteria.actions,
            )
            excluded = [self._criteria(each, known) for each in wanted.excluded]
            return _newest_first(timeline, criteria, excluded, None if kinds else limit)

        found = self._engine.history.read(ask)
        for kind in kinds:
            found = self.verdicts_of_kind(found, kind)
        return found[:limit]

    def period(self, since: str | None, until: str | None) -> tuple[datetime | None, datetime | None]:
        """Read the ends of a period. A day alone is included whole."""
        now = self._engine.clock()
        start = parse_moment(since, now) if since else None
        end = parse_moment(until, now, end_of_day=True) if until else None
        if start and end and end < start:
            raise InvalidInputError(
                "The period ends before it begins.", "Give the earlier time as its start."
            )
        return start, end

    def verdicts_of_kind(self, operations: Sequence[Operation], kind: VerdictKind) -> list[Operation]:
        return verdict_kinds.of_kind(self._engine, operations, kind)

    def undone(self) -> set[str]:
        """Return the commits whose undoing still stands."""
        return self._engine.history.read(Timeline.undone)

    def full_id(self, reference: str) -> str:
        """Return the id that starts or ends with `reference`, even if its record has been deleted."""
        return self._engine.history.read(lambda timeline: _record_id(timeline, reference))

    def operation(self, revision: str) -> Operation:
        commit = self._engine.repository.resolve(revision.strip())
        found = commit and self._operations(Criteria(commit=commit))
        if not found:
            raise NotFoundError(
                f"{quoted(revision)} is not a commit in this store's history.",
                "Take one from the log.",
                code="unknown_commit",
            )
        return found[0]

    def differences(self, changes: Sequence[Change]) -> list[Difference]:
        def difference(snapshot: Snapshot, change: Change) -> Difference:
            before, after = self._load(change.before), self._load(change.after)
            earlier = after and next((link.target_id for link in after.links if link.is_descent), None)
            if not earlier or change.action is Action.RETIRE:
                return Difference(change, before, after, None)
            return Difference(change, before, after, snapshot.at(Pointer(earlier)))

        return self._engine.read(lambda snapshot: [difference(snapshot, change) for change in changes])

    def texts(self, record_id: str) -> list[EarlierText]:
        """Return the texts that a record has had, oldest first, ending with the present one."""
        texts: list[EarlierText] = []
        for operation in reversed(self._operations(Criteria(record_ids=[record_id]))):
            change = next(change for change in operation.changes if change.record_id == record_id)
            record = self._load(change.after)
            if record and (not texts or record.digest != texts[-1].record.digest):
                texts.append(EarlierText(operation, record))
        return texts

    def signatures(self, operations: Sequence[Operation]) -> dict[str, Signature]:
        """Return the signatures by commit. An unsigned commit has no entry."""
        return self._engine.signatures([each.commit for each in operations])

    def signers_of_approvals(self) -> dict[str, int]:
        """Count the approving commits of each signer. The result is empty if none is signed."""
        # Votes that met in a sync are counted by a commit that is nobody's approval.
        approvals = [each for each in self._operations(Criteria(actions=[Action.APPROVE])) if each.role != ""]
        told = Counter(map(str, self.signatures(approvals).values()))
        return dict(told + Counter({"not signed": len(approvals) - told.total()})) if told else {}

    def agents(self) -> list[str]:
        """Return the name of every agent that has written to the store."""
        return self._engine.history.read(lambda timeline: timeline.actors("agent"))

    def rejection_reasons(self, limit: int) -> list[str]:
        """Return the reasons that people have lately given, the most used first."""
        recent = self._operations(Criteria(actions=[Action.REJECT]), 200)
        reasons = [each.reason for each in recent if each.reason and each.role == "operator"]
        return sorted(dict.fromkeys(reasons), key=reasons.count, reverse=True)[:limit]

    def verify(self, since: str | None = None) -> list[Finding]:
        """Check the store. With `since`, report only the faults of the commits after that one."""
        findings = verify.verify(self._engine)
        later = None
        if since is not None:
            start = self.operation(since).commit
            later = set(self._engine.repository.commits_between(start, self._engine.tip()))
            findings = [finding for finding in findings if finding.commit in later]
        return findings + [
            Finding(Fault.LOST, branch, loss.commit, loss.account)
            for branch, loss in checkpoint_check.losses(self._engine, later)
        ]

    def checkpoint_remarks(self) -> list[str]:
        """Say how much of history `verify` could check against the ledger."""
        return checkpoint_check.remarks(self._engine)

    def last_decision(self, name: str) -> Operation:
        """Return a person's newest verdict that has not been undone."""
        criteria = Criteria(actor=name, actions=_DECISIONS, changed_records=True)
        nothing = NotFoundError(
            f"{name} has made no decision that can be undone.",
            "To undo another action, give its commit from the log.",
            code="nothing_to_undo",
        )
        return self._engine.history.read(lambda timeline: _last_standing(timeline, criteria, nothing))

    def last_in_trail(self, trail: str, *, undone_too: bool = False) -> Operation:
        """Return a trail's newest action. Undos and what they undid are skipped, unless `undone_too`."""
        nothing = NotFoundError(
            f"No operation stands in {quoted(trail)}.", "Check the trail's name.", code="no_operation"
        )

        def ask(timeline: Timeline) -> Operation:
            criteria = Criteria(trails=trails.named(trail, timeline.trails()))
            newest = timeline.newest_first(criteria, 1) if undone_too else None
            return newest[0] if newest else _last_standing(timeline, criteria, nothing)

        return self._engine.history.read(ask)

    def _criteria(self, wanted: Filter, known_trails: Collection[str]) -> Criteria:
        since, until = self.period(*(next(iter(wanted.values(key)), None) for key in ("since", "until")))
        return Criteria(
            trails=wanted.trails(known_trails),
            actor_parts=wanted.values("agent"),
            actions=[Action(name) for name in wanted.starting_with("action", Action)],
            since=since,
            until=until,
            words=[*wanted.phrases, *wanted.words[:30]],
        )

    def _operations(self, criteria: Criteria, limit: int = -1) -> list[Operation]:
        return self._engine.history.read(lambda timeline: timeline.newest_first(criteria, limit))

    def _load(self, version: Version | None) -> Record | None:
        return self._engine.loader.reread(*version) if version else None


def _last_standing(timeline: Timeline, criteria: Criteria, nothing: NotFoundError) -> Operation:
    """Return the newest operation that has not been undone, so that repeated undos step back."""
    undone = timeline.undone()
    # Each undo passed over has itself undone at most one more.
    for operation in timeline.newest_first(criteria, 2 * timeline.count_undos() + 1):
        if operation.commit not in undone and operation.action is not Action.UNDO:
            return operation
    raise nothing


def _newest_first(
    timeline: Timeline, criteria: Criteria, excluded: Sequence[Criteria], limit: int | None
) -> list[Operation]:
    """Reads further back until enough is left after the exclusions."""
    size = -1 if limit is None else limit
    while True:
        found = timeline.newest_first(criteria, size)
        kept = [
            operation
            for operation in found
            if not any(timeline.newest_first(replace(each, commit=operation.commit)) for each in excluded)
        ]
        if limit is None or len(kept) >= limit or len(found) < size:
            return kept[:limit]
        size *= 4


def _record_id(timeline: Timeline, reference: str) -> str:
    ids = timeline.ids_like(reference.strip(), 5)
    if not ids:
        raise NotFoundError(
            f"No record has had the id {quoted(reference)}.", "Check the id by searching for it."
        )
    if len(ids) > 1:
        raise InvalidInputError(
            f"{quoted(reference)} fits more than one record.",
            "Give more of the id.",
            code="ambiguous_id",
            candidates=ids,
        )
    return ids[0]
