"""Holding records, and the ways out of a hold."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from store.base.progress import tracked
from store.errors import ConflictError
from store.incidents.spread import Spread
from store.records import holds
from store.records.excerpt import Excerpt
from store.records.layout import DRAFTS, NOTES
from store.records.operation import Action
from store.records.record import HELD_AS, HELD_FOR, Record, State, Status, Verdict
from store.rules import intake
from store.writing import authoring, succession, verdicts
from store.writing.authoring import Amendment
from store.writing.transaction import Transaction
from store.writing.verdicts import Grounds

# Another machine may be serving the last two.
_SERVED = (State.APPROVED, State.NOTE, State.UNVERIFIED, State.REVIVED)
_RESTORED_AS = {status.value: status for status in (Status.NOTE, Status.DRAFT, Status.PROPOSED, Status.ERROR)}


class Quarantine(NamedTuple):
    spread: Spread
    # The roots that are served or waiting, and the descendants that are served.
    held: tuple[Excerpt, ...]
    # Descendants that wait for a verdict. They go on waiting, and cannot be approved unnoticed.
    flagged: tuple[Excerpt, ...]
    # Roots that are out of use already. They are only marked, so that what descends from them is flagged.
    marked: tuple[Excerpt, ...]


def plan(work: Transaction, spread: Spread) -> Quarantine:
    later, exposed = [each.record for each in spread.descendants], work.snapshot.exposed()
    held = [each for each in spread.roots if each.state in _SERVED or each.state.pending]
    held += [each for each in later if each.state in _SERVED]
    marked = [
        each
        for each in spread.roots
        if each.state in (State.REPEALED, State.SUPERSEDED) and exposed.get(each.id) != each.id
    ]
    if not (held or marked):
        raise ConflictError(
            "There is nothing to hold: none of it is served, and it is quarantined already or was rejected.",
            "See `fava-tui trace`.",
            code="no_change",
        )
    return Quarantine(spread, tuple(held), tuple(each for each in later if each.state.pending), tuple(marked))


def hold(work: Transaction, planned: Quarantine, reason: str) -> None:
    reason, done = intake.reason(reason), []
    origins = {each.id: {HELD_FOR: each.id} for each in planned.spread.roots}
    for later, source, link in planned.spread.descendants:
        origins[later.id] = {**origins[source], holds.LINK: link.value}
    for excerpt in tracked((*planned.held, *planned.marked), "Holding", work.context.report):
        record, details = work.latest(work.snapshot.load(excerpt)), origins[excerpt.id]
        if record.status.value in _RESTORED_AS:
            # A note is told by its folder, so it has to leave that.
            details = {**details, HELD_AS: record.status.value}
            record = replace(record, namespace=DRAFTS) if record.status is Status.NOTE else record
        done.append(verdicts.hold(work, record, reason, details))
    work.describe(Action.REPEAL, done, reason, verb="Quarantine")


def can_release(record: Record | Excerpt, exposed: Container[str]) -> bool:
    return record.state is State.HELD or (record.state is State.APPROVED and record.id in exposed)


def release(work: Transaction, records: Sequence[Record], note: str | None) -> list[Record]:
    """Serve held records again, or clear current ones that descend from a quarantined record."""
    exposed = work.snapshot.exposed()
    for record in records:
        if not can_release(record, exposed):
            raise ConflictError(
                f"{record.short_id} is {record.state}, and not held.",
                "If it is sound, approve it with --despite-hold."
                if record.state.pending
                else "See `fava-tui held`.",
                code="not_held",
            )
    note = intake.reason(note) if note else ""
    if to_approve := [each for each in records if each.state is State.HELD and each.was_approved]:
        verdicts.approve(work, to_approve, Grounds(note=note, despite_hold=True))
    for record in records:
        if record.state is State.APPROVED:
            verdicts.confirm(work, record, note, {holds.DESPITE_HOLD: True})
        elif not record.was_approved:
            _restore(work, record)
    released = list(map(work.latest, records))
    work.describe(Action.APPROVE, released, note, verb="Release")
    return released


def put_back(work: Transaction, record: Record, reason: str) -> list[Record]:
    """Approve, as new records, the texts that a held one replaced. The first supersedes it.

    Where a team's policy bars one from approving one's own work, they are only proposed.
    """
    if record.state is not State.HELD:
        raise ConflictError(
            f"{record.short_id} is {record.state}, and not held.", "Quarantine it first.", code="not_held"
        )
    if not (earlier := list(_last_sound(work, record))):
        raise ConflictError(
            f"{record.short_id} replaced no approved record that is not quarantined itself.",
            "Supersede it with a text of your own, or repeal it.",
            code="no_change",
        )
    drafts: list[Record] = []
    for each in earlier:
        draft = replace(
            authoring.new_successor(work, record, Amendment(), reason, each.trail, may_repeat=True),
            **{name: getattr(each, name) for name in authoring.INHERITED},
            content=each.content,
            evidence=each.evidence,
            predecessors=() if drafts else (succession.pointer_to(record),),
        )
        drafts.append(work.put(draft))
    team = work.snapshot.team
    if team and any(work.name in team.tally(each).requirement.barred for each in drafts):
        action, done = Action.PROPOSE, [authoring.propose(work, each, hooked=each) for each in drafts]
    else:
        action, done = Action.APPROVE, verdicts.approve(work, drafts, Grounds(force=True, despite_hold=True))
    work.describe(action, done, done[0].reason, verb="Put back")
    return done


def _last_sound(work: Transaction, record: Record) -> Iterator[Record]:
    """Go back through the versions, past any that is quarantined or descends from one that is."""
    exposed, waiting, passed = work.snapshot.exposed(), [record], {record.id}
    while waiting:
        for each in filter(None, map(work.follow, waiting.pop(0).predecessors)):
            if each.id not in passed and each.was_approved:
                passed.add(each.id)
                if each.id in exposed:
                    waiting.append(each)
                else:
                    yield each


def _restore(work: Transaction, record: Record) -> None:
    review = holds.hold_of(record)
    status = _RESTORED_AS.get(str(review and review.details.get(HELD_AS)), Status.DRAFT)
    kept = tuple(each for each in record.reviews if each.verdict is not Verdict.REPEAL)
    namespace = NOTES if status is Status.NOTE else record.namespace
    work.put(replace(record, status=status, namespace=namespace, reviews=kept))
