"""Whether a person has ever taken a text out of use, which leaves its return to a person."""

from store.base.text import fingerprint
from store.index.selection import Selection
from store.index.snapshot import Snapshot
from store.records.record import Record
from store.rules import withdrawal
from store.rules.visibility import EVERYTHING


def was_withdrawn(snapshot: Snapshot, record: Record) -> bool:
    """In any trail, under any id and with any metadata."""
    text = fingerprint(record.content)
    copies = map(snapshot.load, snapshot.oldest_first(Selection(EVERYTHING, fingerprint=text)))
    # A commit may have dropped the verdict, or the whole file, that said so.
    lost = (snapshot.loader.reread(*each.lost) for each in snapshot.open_setbacks() if each.lost)
    return (
        snapshot.was_undone(record.content)
        or any(withdrawal.is_closed_by_a_person(each) or _was_reworded(snapshot, each) for each in copies)
        or any(fingerprint(each.content) == text or each.id == record.id for each in lost)
    )


def _was_reworded(snapshot: Snapshot, record: Record) -> bool:
    return record.successor is not None and withdrawal.is_reworded(record, snapshot.at(record.successor))
