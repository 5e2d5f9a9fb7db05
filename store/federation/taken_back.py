"""A commit that went against verdicts, and an operator's two answers: restore them, or accept the commit."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from store.base.text import counted
from store.index.setbacks import Entry
from store.index.snapshot import Snapshot
from store.records.operation import Action
from store.records.record import Pointer, Record, State, Status
from store.records.reviews import as_advice
from store.rules.withdrawal import Setback
from store.writing import verdicts
from store.writing.transaction import Transaction


class Loss(NamedTuple):
    """What a commit did to one record, which is shown as it is now or else as it last was."""

    entry: Entry
    record: Record
    account: str


def open_losses(snapshot: Snapshot) -> dict[str, list[Loss]]:
    """By commit, oldest first."""
    losses = defaultdict(list)
    for entry in snapshot.open_setbacks():
        lost = snapshot.loader.reread(*entry.lost) if entry.lost else None
        present = snapshot.at(Pointer(entry.holder_id))
        if record := present or lost:
            losses[entry.commit].append(Loss(entry, record, _account(entry.kind, lost, present)))
    return losses


def restore(transaction: Transaction, commit: str, losses: Sequence[Loss]) -> None:
    """Put each record back as its verdict left it. A text that another record now has is repealed."""
    snapshot = transaction.snapshot
    for entry, record, _ in losses:
        if entry.kind is Setback.OVERRULED and entry.holder_id == entry.record_id:
            transaction.put(as_advice(replace(record, revived=False), "A person must decide on this one."))
            verdicts.restore_predecessors(transaction, record)
            continue
        if entry.kind is Setback.COPIED or entry.holder_id != entry.record_id:
            if transaction.latest(record).state in (State.APPROVED, State.REVIVED):
                verdicts.repeal(transaction, [record], "A person had withdrawn this text.")
            continue
        if entry.kind is Setback.REDONE and not (
            entry.lost and snapshot.loader.reread(*entry.lost).was_approved
        ):
            verdicts.restore_predecessors(transaction, record)
        for present in snapshot.with_ids([entry.record_id]):
            transaction.put_file(present.path, None)
        if entry.lost:
            transaction.put_file(entry.lost.path, snapshot.loader.repository.read(entry.lost.blob))
    _describe(transaction, Action.RESTORE, "Restore the verdicts that {} went against", commit, losses)


def accept(transaction: Transaction, commit: str, losses: Sequence[Loss]) -> None:
    """Leave the files as they are. What is to be served again gets this operator's approval."""
    for record in {loss.record.id: loss.record for loss in losses}.values():
        if record.state in (State.REVIVED, State.UNVERIFIED):
            # A pointer that leads to no approved successor is left over from the verdict that was dropped.
            verdicts.confirm(transaction, replace(record, successor=None), f"Accepted commit {commit[:8]}.")
    _describe(transaction, Action.RESOLVE, "Accept {}, which went against verdicts", commit, losses)


def _describe(
    transaction: Transaction, action: Action, subject: str, commit: str, losses: Sequence[Loss]
) -> None:
    transaction.describe_as(
        action,
        subject.format(commit[:8]),
        record_ids=[loss.record.id for loss in losses],
        reason=f"It concerned {counted(len(losses), 'record')}.",
        settles=[commit],
    )


def _account(kind: Setback, lost: Record | None, present: Record | None) -> str:
    if kind is Setback.REDONE:
        was = "A person had withdrawn this text"
    elif kind is Setback.OVERRULED:
        was = "A model approved it, though a person's verdict or policy had ruled that out"
    elif kind is Setback.COPIED:
        was = "A person had withdrawn the same text" + (f", as {lost.short_id}" if lost else "")
    else:
        assert lost is not None
        is_superseded = lost.successor is not None and lost.status is not Status.TOMBSTONED
        was = f"It had been {State.of(lost.status, is_superseded)}"
    if present is None:
        return f"{was}, and its file is gone or cannot be read."
    if present.state is State.REVIVED:
        return f"{was}, and its file now says approved. Agents are not served it unless you accept."
    if present.state is State.SUPERSEDED:
        return f"{was}. Its file no longer says so, but its successor keeps it retired."
    return f"{was}, and is now {present.state}."
