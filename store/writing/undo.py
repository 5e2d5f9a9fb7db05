"""Going back. An undo or a rollback is a new commit that restores earlier files."""

from dataclasses import replace

from store.base.actors import Actor
from store.base.text import counted, one_line
from store.engine import Engine
from store.errors import ConflictError, NotFoundError
from store.index.history_index import Criteria, Timeline
from store.records import codec
from store.records.operation import Action, Change, Message, Operation
from store.records.record import MODEL, REPLACES, REVISES, Pointer, RelationshipType, State, Status, short_id
from store.records.reviews import as_advice
from store.rules import withdrawal
from store.writing import succession
from store.writing.transaction import Transaction

DECISIONS = (Action.APPROVE, Action.REJECT, Action.REPEAL, Action.DECLINE, Action.RESOLVE, Action.RESTORE)
_BUILDS_ON = (REPLACES, REVISES, RelationshipType.DEPENDS_ON)


def last_standing(timeline: Timeline, criteria: Criteria, nothing: NotFoundError) -> Operation:
    """The newest operation that has not been undone. Undoing again and again so steps back through them."""
    undone = timeline.undone()
    # Each undo passed over has itself undone at most one more.
    for operation in timeline.newest_first(criteria, 2 * timeline.count_undos() + 1):
        if operation.commit not in undone and operation.action is not Action.UNDO:
            return operation
    raise nothing


def last_decision(engine: Engine, actor: Actor) -> Operation:
    criteria = Criteria(actor=actor.require_name(), actions=DECISIONS, changed_records=True)
    nothing = NotFoundError(
        f"{actor.name} has made no decision that can be undone.",
        "To undo another action, give its commit from the log.",
        code="nothing_to_undo",
    )
    return engine.history.read(lambda timeline: last_standing(timeline, criteria, nothing))


def undo(transaction: Transaction, operation: Operation) -> None:
    transaction.actor.require_operator("Undo")
    refuse_if_built_on(transaction, operation)
    operation = _without_shared_retirements(transaction, operation)
    for change in operation.changes:
        if change.after:
            transaction.files[change.after.path] = None
    for change in operation.changes:
        if change.before:
            transaction.files[change.before.path] = transaction.engine.repository.read(change.before.blob)
    _keep_replaced_records_retired(transaction, operation)
    if (
        operation.action is Action.APPROVE
        and operation.decided_by == MODEL
        and (after := operation.changes[0].after)
    ):
        # Restored as it was, its author could simply have the model approve it again.
        advised = as_advice(transaction.engine.loader.reread(*after), "An operator undid this approval.")
        if before := operation.changes[0].before:
            transaction.files[before.path] = None
        transaction.files[after.path] = codec.encode(advised)
    transaction.message = Message(
        action=Action.UNDO,
        subject=f"Undo {operation.short_commit}: {operation.subject}",
        role=transaction.actor.role,
        record_ids=[change.record_id for change in operation.changes],
        undoes=operation.commit,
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
            transaction.files[version.path] = codec.encode(retired)


def rollback(transaction: Transaction, operation: Operation) -> None:
    """Put every record back as it was just after `operation`. Settings stay as they are."""
    transaction.actor.require_operator("Rollback")
    repository = transaction.engine.repository
    for path, _, wanted in repository.changes(transaction.snapshot.commit, operation.commit):
        if transaction.engine.layout.record_place(path) and (wanted is None or wanted.is_file):
            transaction.files[path] = repository.read(wanted.id) if wanted else None
    if not transaction.files:
        raise ConflictError(
            f"The records are already as they were at {operation.short_commit}.",
            "Choose an earlier operation.",
            code="no_change",
        )
    transaction.message = Message(
        action=Action.ROLLBACK,
        subject=f"Roll {counted(len(transaction.files), 'file')} back to {operation.short_commit}",
        role=transaction.actor.role,
        reason=f"Back to the state after {operation.commit}: {operation.subject}",
    )


def refuse_if_built_on(transaction: Transaction, operation: Operation) -> None:
    if operation.action is Action.MERGE:
        raise ConflictError("A merge cannot be undone.", "Undo the commits that it brought, one at a time.")
    if not operation.changes:
        raise ConflictError(
            f"{operation.short_commit} changed no record.",
            "Choose another commit from the log.",
            code="no_change",
        )
    operation = _without_shared_retirements(transaction, operation)
    since = Criteria(
        after_commit=operation.commit, record_ids=[change.record_id for change in operation.changes]
    )
    for change in operation.changes:
        if not _is_as_left(transaction, change):
            later = transaction.engine.history.read(lambda timeline: timeline.newest_first(since, 1))
            raise _changed_since(operation, change, later[0] if later else None)
    _refuse_if_linked_since(transaction, operation)
    _refuse_if_it_retired_more_since(transaction, operation)
    _refuse_if_topic_is_taken(transaction, operation)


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
    return ConflictError(
        f"Later work depends on {operation.short_commit}: "
        f"{short_id(change.record_id)} has changed since{by}.",
        "Undo that first, or supersede or repeal the record as it now stands.",
        code="built_on",
    )


def _refuse_if_linked_since(transaction: Transaction, operation: Operation) -> None:
    snapshot = transaction.snapshot
    changed = {change.record_id for change in operation.changes}
    decided = {
        change.record_id
        for change in operation.changes
        if change.action not in (Action.RETIRE, Action.DECLINE, Action.RESOLVE)
    }
    for link in snapshot.links_to(decided):
        if link.kind not in _BUILDS_ON or link.source_id in changed:
            continue
        source = snapshot.with_ids([link.source_id])[0]
        if source.state in (State.REJECTED, State.REPEALED):
            continue
        since = Criteria(after_commit=operation.commit, record_ids=[source.id])
        later = transaction.engine.history.read(lambda timeline: timeline.newest_first(since))  # noqa: B023
        if any(each.record_id == source.id and not each.before for done in later for each in done.changes):
            raise ConflictError(
                f"Later work depends on {operation.short_commit}: {source.short_id} by "
                f"{one_line(source.author)} {link.wording} {short_id(link.target_id)}.",
                f"{'Reject' if source.state.pending else 'Repeal'} {source.short_id} first, "
                "or supersede or repeal the record as it now stands.",
                code="built_on",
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
            raise ConflictError(
                f"Later work depends on {operation.short_commit}: {earlier.short_id} has since been retired "
                f"in favour of {short_id(link.source_id)}.",
                "Undo that first, or supersede or repeal the record as it now stands.",
                code="built_on",
            )


def _refuse_if_topic_is_taken(transaction: Transaction, operation: Operation) -> None:
    changed = {change.record_id for change in operation.changes}
    for restored in (
        transaction.engine.loader.reread(*change.before) for change in operation.changes if change.before
    ):
        comes_back = restored.state is State.APPROVED and restored.successor is None
        if (
            comes_back
            and (holder := succession.holder_of_topic(transaction, restored))
            and holder.id not in changed
        ):
            raise ConflictError(
                f"Later work depends on {operation.short_commit}: {holder.short_id} now holds the "
                f"topic of {restored.short_id}.",
                f"Repeal {holder.short_id} first, or supersede it.",
                code="built_on",
            )
