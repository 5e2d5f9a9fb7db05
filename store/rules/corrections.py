"""Changes to different records that are each sound on one machine, and wrong once they meet."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from store.base.text import fingerprint
from store.records.binding import Dispute
from store.records.record import Pointer, Record, Status
from store.records.reviews import as_advice, kept_instead
from store.rules import withdrawal

# A record before and after.
RecordChange = tuple[Record | None, Record | None]


class MachineWork(NamedTuple):
    """What one machine did after the two parted."""

    changes: Mapping[str, RecordChange]
    # The records whose approval it undid, even if it had given that approval itself.
    undone: Collection[Record]
    # Whether it changed the review policy so that a person must review this record.
    now_needs_a_person: Callable[[Record], bool]


def corrections(merged: Mapping[str, Record], ours: MachineWork, theirs: MachineWork) -> list[Record]:
    """Return the `merged` records that must be changed, whichever side is ours."""
    records = dict(merged)
    both_ways = ((ours, theirs), (theirs, ours))
    for one, other in both_ways:
        _reopen_opposite_resolutions(records, one, other)
    held = sorted(each for one, other in both_ways for each in approvals_for_a_person(records, one, other))
    for record_id, why in dict(held).items():
        records[record_id] = as_advice(records[record_id], why)
        for earlier in _predecessors(records, records[record_id]):
            if earlier.successor and earlier.successor.id == record_id:
                records[earlier.id] = replace(earlier, successor=None)
    for record_id in [each for one, other in both_ways for each in approvals_in_dispute(records, one, other)]:
        records[record_id] = replace(records[record_id], dispute=Dispute())
    _retire_what_is_replaced(records)
    return [record for record_id, record in records.items() if record != merged[record_id]]


def _reopen_opposite_resolutions(records: dict[str, Record], one: MachineWork, other: MachineWork) -> None:
    """Two operators ended one conflict in opposite ways. It is open again, or both sides would be gone."""
    for record_id, change in one.changes.items():
        winner = _gave_way_to(change)
        if winner and record_id in records and _gave_way_to(other.changes.get(winner)) == record_id:
            before, after = change
            assert before is not None
            assert after is not None
            records[record_id] = (
                replace(records[record_id], successor=None)
                if after.successor
                else replace(records[record_id], status=before.status, dispute=before.dispute)
            )


def _gave_way_to(change: RecordChange | None) -> str | None:
    before, after = change or (None, None)
    if before is None or after is None:
        return None
    if after.successor and not before.successor:
        return after.successor.id
    return kept_instead(after.review) if after.status is Status.REJECTED and after.review else None


def approvals_for_a_person(
    records: Mapping[str, Record], one: MachineWork, other: MachineWork
) -> Iterator[tuple[str, str]]:
    """Yield each approval that a model could not have given had it known of the other machine, with why."""
    withdrawn = {fingerprint(record.content) for record in other.undone} | {
        fingerprint(after.content)
        for before, after in other.changes.values()
        if after and (withdrawal.has_withdrawn(before, after) or _was_reworded(records, before, after))
    }
    for record_id, (before, after) in one.changes.items():
        record = records.get(record_id)
        if not (record and withdrawal.is_current(record) and record.decided_by_model):
            continue
        if not (after and after.decision == record.decision and withdrawal.has_new_decision(after, before)):
            continue
        decided = [each.id for each in record.predecessors if _a_person_had_a_say(other.changes.get(each.id))]
        if decided or fingerprint(record.content) in withdrawn:
            yield record_id, "A person decided on this matter meanwhile, on another machine."
        elif other.now_needs_a_person(record):
            yield record_id, "The review policy changed meanwhile, on another machine."


def approvals_in_dispute(
    records: Mapping[str, Record], one: MachineWork, other: MachineWork
) -> Iterator[str]:
    """Yield each record that one person approved while another turned down its text under another id."""
    theirs = [(before, after) for before, after in other.changes.values() if after]
    in_use = {fingerprint(after.content) for _, after in theirs if withdrawal.is_current(after)}
    closed = {
        fingerprint(after.content)
        for before, after in theirs
        if withdrawal.is_closed_by_a_person(after) and withdrawal.has_new_decision(after, before)
    }
    closed -= in_use
    for record_id, (before, after) in one.changes.items():
        record = records.get(record_id)
        if record is None or fingerprint(record.content) not in closed:
            continue
        # The merge of one record, and a move of it, have rules of their own.
        is_related = record_id in other.changes or any(
            each.id in other.changes for each in record.predecessors
        )
        if (
            withdrawal.is_current(record)
            and withdrawal.has_new_decision_by_a_person(after, before)
            and not is_related
        ):
            yield record_id


def _was_reworded(records: Mapping[str, Record], before: Record | None, after: Record) -> bool:
    if after.successor is None or (before and before.successor):
        return False
    return withdrawal.is_reworded(after, records.get(after.successor.id))


def _a_person_had_a_say(change: RecordChange | None) -> bool:
    return change is not None and withdrawal.has_new_decision_by_a_person(change[1], change[0])


def _retire_what_is_replaced(records: dict[str, Record]) -> None:
    """One machine's undo must not bring back what the other machine's approval replaces."""
    for _, record in sorted(records.items()):
        for earlier in _predecessors(records, record) if record.was_approved else ():
            if earlier.status is Status.APPROVED and not _has_approved_successor(records, earlier):
                records[earlier.id] = replace(earlier, successor=Pointer(record.id, record.trail))


def _has_approved_successor(records: Mapping[str, Record], record: Record) -> bool:
    # A successor that neither machine changed is as it was when it was named, which is approved.
    successor = record.successor
    return successor is not None and (successor.id not in records or records[successor.id].was_approved)


def _predecessors(records: Mapping[str, Record], record: Record) -> list[Record]:
    return [records[each.id] for each in record.predecessors if each.id in records and each.id != record.id]
