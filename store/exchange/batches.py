"""Finding the batch of an earlier import, and undoing it."""

from store.base.progress import tracked
from store.errors import ConflictError
from store.exchange.import_keys import ImportKey, record_hash
from store.exchange.terms import Undone
from store.index.lookup import find_batch
from store.index.selection import Selection
from store.index.snapshot import Snapshot
from store.records.operation import Action
from store.records.record import Record, State
from store.rules.visibility import EVERYTHING
from store.writing.transaction import Transaction


def pending_in(snapshot: Snapshot, reference: str) -> list[str]:
    batch = find_batch(snapshot, reference)
    members = snapshot.oldest_first(Selection(EVERYTHING, batch=batch))
    if pending := [each.id for each in members if each.state.pending]:
        return pending
    raise ConflictError(
        f"Every record of batch {batch} has been decided.", "See what still waits with `fava-tui pending`."
    )


def undo(transaction: Transaction, reference: str) -> Undone:
    """Remove a batch's untouched records. They are not rejected, so a later import may bring them again."""
    snapshot = transaction.snapshot
    batch = find_batch(snapshot, reference)
    listed = snapshot.oldest_first(Selection(EVERYTHING, batch=batch))
    members = list(map(snapshot.load, tracked(listed, "Reading the batch", transaction.context.report)))
    going = {record.id: record for record in members if _is_untouched(record)}
    needed = [link.target_id for link in snapshot.links_to(going) if link.source_id not in going]
    while needed:
        if record := going.pop(needed.pop(), None):
            needed += [link.target_id for link in record.links]
    for record in going.values():
        transaction.remove(record)
    if going:
        transaction.describe(Action.DELETE, list(going.values()), f"Takes back the import {batch}.")
    return Undone(batch, list(going.values()), [record for record in members if record.id not in going])


def _is_untouched(record: Record) -> bool:
    is_unchanged = record.provenance and ImportKey.parse(record.provenance.key).imported == record_hash(
        record
    )
    was_decided = any(review.by_person for review in record.reviews)
    return bool(is_unchanged) and record.state is State.PROPOSED and not was_decided
