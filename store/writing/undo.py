"""Going back. An undo or a rollback is a new commit that restores earlier files."""

from dataclasses import replace

from store.audit.history import History
from store.base.actors import Actor
from store.base.text import counted, one_line
from store.engine import Engine
from store.errors import ConflictError
from store.index.history_index import Criteria, Timeline
from store.records import codec
from store.records.operation import BEYOND_RECORDS, Action, Change, Operation
from store.records.record import MODEL, REPLACES, REVISES, Pointer, RelationshipType, State, Status, short_id
from store.records.reviews import as_advice
from store.rules import intake, permissions, withdrawal
from store.rules.permissions import Permission
from store.settings.rename_files import is_rename_file
from store.writing import rename_undo, succession
from store.writing.pipeline import WritePipeline
from store.writing.transaction import Transaction

_BUILDS_ON = (REPLACES, REVISES, RelationshipType.DEPENDS_ON)
_UNDO_THAT_FIRST = "Undo that first, or supersede or repeal the record as it now stands."


class UndoableHistory(History):
    """The store's history, with an operator's ways back through it."""

    def __init__(self, engine: Engine, writes: WritePipeline) -> None:
        super().__init__(engine)
        self._writes = writes

    def to_undo(self, actor: Actor, revision: str | None = None) -> Operation:
        """Return what `undo` would take back: that commit, or the actor's last decision."""
        permissions.require(actor, Permission.UNDO)
        operation = (
            self.operation(revision)
            if revision
            else self.last_decision(self._engine.as_key_owner(actor).require_name())
        )
        self._writes.rehearse(actor, Permission.UNDO, lambda work: refuse_if_built_on(work, operation))
        return operation

    def undo(self, actor: Actor, revision: str | None = None, reason: str | None = None) -> Operation:
        """Take back one operation with a new commit, and return that operation."""
        operation = self.to_undo(actor, revision)
        self._writes.write(actor, Permission.UNDO, lambda work: undo(work, operation, reason))
        return operation

    def rollback(self, actor: Actor, revision: str) -> Operation:
        """Restore all records to their state just after an operation, with a new commit."""
        permissions.require(actor, Permission.UNDO)
        operation = self.operation(revision)
        self._writes.write(actor, Permission.UNDO, lambda work: rollback(work, operation))
        return operation


def undo(transaction: Transaction, operation: Operation, reason: str | None = None) -> None:
    refuse_if_built_on(transaction, operation)
    operation = _without_shared_retirements(transaction, operation)
    for change in operation.changes:
        if change.after:
            transaction.put_file(change.after.path, None)
    for change in operation.changes:
        if change.before:
            transaction.put_file(change.before.path, transaction.repository.read(change.before.blob))
    _keep_replaced_records_retired(transaction, operation)
    rename_undo.restore_files(transaction, operation)
    if (
        operation.action is Action.APPROVE
        and operation.decided_by == MODEL
        and (after := operation.changes[0].after)
    ):
        # Restored as it was, its author could simply have the model approve it again.
        advised = as_advice(transaction.snapshot.loader.reread(*after), "An operator undid this approval.")
        if before := operation.changes[0].before:
            transaction.put_file(before.path, None)
        transaction.put_file(after.path, codec.encode(advised))
    transaction.describe_as(
        Action.UNDO,
        f"Undo {operation.short_commit}: {operation.subject}",
        record_ids=[change.record_id for change in operation.changes],
        undoes=operation.commit,
        reason=reason and intake.reason(reason),
    )


def _keep_replaced_records_retired(transaction: Transaction, operation: Operation) -> None:
    """Another machine may have approved a successor of its own for a record that this undo restores."""
    changed = {change.record_id for change in operation.changes}
    for version in filter(None, (change.before for change in operation.changes)):
        record = transaction.snapshot.loader.reread(*version)
        later = [
            each for each in transaction.snapshot.approved_successors_of(record.id) if each.id not in changed
        ]
        if later and withdrawal.is_current(record):
            retired = replace(record, successor=Pointer(later[0].id, later[0].trail))
            transaction.put_file(version.path, codec.encode(retired))


def rollback(transaction: Transaction, operation: Operation) -> None:
    """Put every record back as it was just after `operation`. Renames go back too, but no setting."""
    repository = transaction.repository
    for path, _, wanted in repository.changes(transaction.snapshot.commit, operation.commit):
        if (transaction.layout.record_place(path) or is_rename_file(path)) and (
            wanted is None or wanted.is_file
        ):
            transaction.put_file(path, repository.read(wanted.id) if wanted else None)
    if not transaction.files:
        raise ConflictError(
            f"The records are already as they were at {operation.short_commit}.",
            "Choose an earlier operation.",
            code="no_change",
        )
    transaction.describe_as(
        Action.ROLLBACK,
        f"Roll {counted(len(transaction.files), 'file')} back to {operation.short_commit}",
        reason=f"Back to the state after {operation.commit}: {operation.subject}",
    )


def refuse_if_built_on(transaction: Transaction, operation: Operation) -> None:
    if operation.action is Action.MERGE:
        raise ConflictError("A merge cannot be undone.", "Undo the commits that it brought, one at a time.")
    rename_undo.refuse_if_renamed_since(transaction, operation)
    if not (operation.changes or operation.is_answer or operation.action in BEYOND_RECORDS):
        raise ConflictError(
            f"{operation.short_commit} changed no record.",
            "Choose another commit from the log.",
            code="no_change",
        )
    if not operation.changes:
        _refuse_if_undone(transaction, operation)
    operation = _without_shared_retirements(transaction, operation)
    since = Criteria(
        after_commit=operation.commit, record_ids=[change.record_id for change in operation.changes]
    )
    for change in operation.changes:
        if not _is_as_left(transaction, change):
            _refuse_if_undone(transaction, operation)
            later = transaction.context.history.read(lambda timeline: timeline.newest_first(since, 1))
            raise _changed_since(operation, change, later[0] if later else None)
    _refuse_if_linked_since(transaction, operation)
    _refuse_if_it_retired_more_since(transaction, operation)
    _refuse_if_topic_is_taken(transaction, operation)


def _refuse_if_undone(transaction: Transaction, operation: Operation) -> None:
    if operation.commit in transaction.context.history.read(Timeline.undone):
        raise ConflictError(
            f"{operation.short_commit} has already been undone.", "See the log.", code="already_undone"
        )


def _without_shared_retirements(transaction: Transaction, operation: Operation) -> Operation:
    """A record that a merge has given another machine's successor stays retired, and is left as it is."""
    changed = {change.record_id for change in operation.changes}

    def is_shared(change: Change) -> bool:
        record = transaction.snapshot.at(Pointer(change.record_id))
        return bool(record and record.superseded and record.successor and record.successor.id not in changed)

    own = [
        change
        for change in operation.changes
        if not (change.action is Action.RETIRE and not _is_as_left(transaction, change) and is_shared(change))
    ]
    return replace(operation, changes=tuple(own)) if own else operation


def _built_on(operation: Operation, how: str, next_step: str = _UNDO_THAT_FIRST) -> ConflictError:
    return ConflictError(
        f"Later work depends on {operation.short_commit}: {how}.", next_step, code="built_on"
    )


def _is_as_left(transaction: Transaction, change: Change) -> bool:
    present = [(each.path, each.blob) for each in transaction.snapshot.with_ids([change.record_id])]
    return change.after in present if change.after else not present


def _changed_since(operation: Operation, change: Change, later: Operation | None) -> ConflictError:
    if later and later.undoes == operation.commit:
        return ConflictError(
            f"{operation.short_commit} has already been undone, by {one_line(later.actor)}.",
            f"To bring it back, undo {later.short_commit}.",
            code="already_undone",
        )
    by = f" ({later.action} by {one_line(later.actor)}, commit {later.short_commit})" if later else ""
    return _built_on(operation, f"{short_id(change.record_id)} has changed since{by}")


def _refuse_if_linked_since(transaction: Transaction, operation: Operation) -> None:
    snapshot = transaction.snapshot
    changed = {change.record_id for change in operation.changes}
    decided = {
        change.record_id
        for change in operation.changes
        if change.action not in (Action.RETIRE, Action.DECLINE, Action.RESOLVE, Action.QUARANTINE)
    }
    for link in snapshot.links_to(decided):
        if link.kind not in _BUILDS_ON or link.source_id in changed:
            continue
        source = snapshot.with_ids([link.source_id])[0]
        if source.state in (State.REJECTED, State.REPEALED, State.HELD):
            continue
        since = Criteria(after_commit=operation.commit, record_ids=[source.id])
        later = transaction.context.history.read(lambda timeline: timeline.newest_first(since))  # noqa: B023
        if any(each.record_id == source.id and not each.before for done in later for each in done.changes):
            raise _built_on(
                operation,
                f"{source.short_id} by {one_line(source.author)} {link.wording} {short_id(link.target_id)}",
                f"{'Reject' if source.state.pending else 'Repeal'} {source.short_id} first, "
                "or supersede or repeal the record as it now stands.",
            )


def _refuse_if_it_retired_more_since(transaction: Transaction, operation: Operation) -> None:
    """Without its approved successor, a record that a later verdict retired would be served again."""
    snapshot, changed = transaction.snapshot, {change.record_id for change in operation.changes}
    unapproved = [
        change.record_id
        for change in operation.changes
        if not (change.before and snapshot.loader.reread(*change.before).was_approved)
    ]
    for link in snapshot.retirements(unapproved):
        earlier = snapshot.at(Pointer(link.target_id))
        if earlier and earlier.id not in changed and earlier.superseded and earlier.status is Status.APPROVED:
            raise _built_on(
                operation,
                f"{earlier.short_id} has since been retired in favour of {short_id(link.source_id)}",
            )


def _refuse_if_topic_is_taken(transaction: Transaction, operation: Operation) -> None:
    changed = {change.record_id for change in operation.changes}
    for restored in (
        transaction.snapshot.loader.reread(*change.before) for change in operation.changes if change.before
    ):
        comes_back = restored.state is State.APPROVED and restored.successor is None
        if (
            comes_back
            and (holder := succession.holder_of_topic(transaction, restored))
            and holder.id not in changed
        ):
            raise _built_on(
                operation,
                f"{holder.short_id} now holds the topic of {restored.short_id}",
                f"Repeal {holder.short_id} first, or supersede it.",
            )
