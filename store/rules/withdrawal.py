"""Withdrawn stays withdrawn: when one version of a record may follow another.

These functions see a record as its file has it, and `None` where there is no readable file. Sync uses them to
choose between two machines' versions, and the index to judge every commit that is not one of our actions.
"""

from enum import StrEnum

from store.base.text import fingerprint
from store.records.operation import Source
from store.records.record import Record, Status

_CLOSED = (Status.REJECTED, Status.TOMBSTONED)


class Setback(StrEnum):
    """How a commit went against a verdict."""

    # The record no longer has a verdict that it had.
    DROPPED = "dropped"
    # The record again has an approval that an operator undid, or a text that a person replaced.
    REDONE = "redone"
    # Another record now has the text that a person withdrew.
    COPIED = "copied"
    # A model approved the record on a clone that did not know of a person's verdict or policy.
    OVERRULED = "overruled"


def is_current(record: Record | None) -> bool:
    return record is not None and record.status is Status.APPROVED and record.successor is None


def was_approved(record: Record | None) -> bool:
    return record is not None and record.was_approved


def loses_approval(before: Record | None, after: Record | None) -> bool:
    return was_approved(before) and not was_approved(after)


def is_closed_by_a_person(record: Record | None) -> bool:
    """Whether a person rejected or repealed the record, or repealed its successor."""
    return record is not None and record.status in _CLOSED and not record.decided_by_model


def is_reworded(record: Record, successor: Record | None) -> bool:
    """Whether a person replaced the record's text. A successor that only moves it keeps the text in use."""
    return (
        successor is not None
        and successor.was_approved
        and not successor.decided_by_model
        and fingerprint(successor.content) != fingerprint(record.content)
    )


def has_new_decision(record: Record | None, *earlier: Record | None) -> bool:
    """Whether the verdict that decided `record` is one that none of the earlier versions had."""
    decision = record.decision if record else None
    return decision is not None and not any(each and decision in each.reviews for each in earlier)


def has_new_decision_by_a_person(record: Record | None, *earlier: Record | None) -> bool:
    return record is not None and not record.decided_by_model and has_new_decision(record, *earlier)


def was_decided_again(base: Record, side: Record) -> bool:
    """Whether the side's outcome rests on a verdict that the base lacks, even one that a merge brought in."""
    outcome = side.decision and side.decision.verdict
    return any(
        each.verdict is outcome and not each.is_advice and each not in base.reviews for each in side.reviews
    )


def has_moved_on(base: Record | None, side: Record | None) -> bool:
    """Whether a verdict was given or undone between two versions, as opposed to an edit or a request."""
    if base is None or side is None:
        return base is not side
    return (base.status, base.successor) != (side.status, side.successor) or was_decided_again(base, side)


def drops_a_verdict(before: Record | None, after: Record | None) -> bool:
    if before is None or not (before.status in (Status.APPROVED, *_CLOSED) or before.successor):
        return False
    if after is None or loses_approval(before, after):
        return True
    is_reopened = before.status in _CLOSED or (before.successor is not None and after.successor is None)
    return is_reopened and after.status not in _CLOSED


def setback_in_commit(source: Source, before: Record | None, after: Record | None) -> Setback | None:
    """Judge one record in a commit that is not ours as we wrote it. Only a program records new verdicts."""
    builds_on_it = source is Source.FAVA_TRAILS or not has_new_decision(before, after)
    if source is not Source.HAND and builds_on_it and has_new_decision_by_a_person(after, before):
        return None
    if source is Source.FAVA_TRAILS:
        # It reviews rejected drafts again, and its rollbacks remove records. Both are its own business.
        is_withdrawn = is_closed_by_a_person(before) or (before is not None and bool(before.successor))
        return Setback.DROPPED if is_withdrawn and is_current(after) else None
    return Setback.DROPPED if drops_a_verdict(before, after) else None


def setback_by_text(
    source: Source,
    before: Record | None,
    after: Record,
    gone: list[Record],
    has_twin: bool,
    needs_a_person: bool,
) -> Setback | None:
    """Judge a record whose text such a commit makes current.

    `gone` are that text's withdrawn versions which no file shows. A twin is one that a file does show.
    """
    if source is not Source.HAND and after.decided_by_model:
        return Setback.OVERRULED if gone or has_twin or needs_a_person else None
    if source is not Source.HAND:
        # A program records a person's new approval truly, but an old one can be played again.
        return Setback.REDONE if any(each.approval == after.approval for each in gone) else None
    if gone or (has_twin and was_approved(before)):
        return Setback.REDONE
    return Setback.COPIED if has_twin else None


def setback_in_merge(
    source: Source, base: Record | None, side: Record | None, other: Record | None, merged: Record | None
) -> Setback | None:
    """Judge what a merge did to the verdicts that one of its sides had given on a record."""
    other_moved_on = has_moved_on(base, other)
    if other_moved_on and not has_moved_on(base, side):
        return None
    if loses_approval(base, side):
        is_back = merged is not None and merged.status is Status.APPROVED
        if is_back and not has_new_decision_by_a_person(merged, base):
            return Setback.REDONE
    if source is Source.FAVA_TUI:
        # A sync overrules models and reopens forks on purpose, and marks the verdicts that clash.
        is_revived = merged is not None and is_current(merged) and merged.dispute is None
        return Setback.DROPPED if is_revived and is_closed_by_a_person(side) else None
    if base is None and side is not None and merged is None:
        return Setback.DROPPED  # Even a draft is a write that was acknowledged.
    if other_moved_on and side is not None and side.decided_by_model and not side.successor:
        return None
    return Setback.DROPPED if drops_a_verdict(side, merged) else None


def has_withdrawn(base: Record | None, side: Record | None) -> bool:
    """Whether a person rejected or repealed the record, or undid its approval, between two versions."""
    return has_moved_on(base, side) and (is_closed_by_a_person(side) or loses_approval(base, side))
