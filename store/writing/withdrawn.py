"""Whether a person has ever taken a text out of use, which leaves its return to a person."""

from typing import Final
from unicodedata import normalize

from store.base.text import fingerprint, without_hidden
from store.index.selection import Selection
from store.index.snapshot import Snapshot
from store.records.record import Record
from store.rules import withdrawal
from store.rules.visibility import EVERYTHING

_FORMS: Final = ("NFC", "NFD", "NFKC")


def was_withdrawn(snapshot: Snapshot, record: Record) -> bool:
    """Look for the record's text in any trail, under any id or metadata, and in any Unicode form."""
    texts = {record.content, *(normalize(form, without_hidden(record.content)) for form in _FORMS)}
    marks = set(map(fingerprint, texts))
    found = (
        each for mark in marks for each in snapshot.oldest_first(Selection(EVERYTHING, fingerprint=mark))
    )
    # A commit may have dropped the verdict that said so.
    lost = (snapshot.loader.reread(*each.lost) for each in snapshot.open_setbacks() if each.lost)
    return (
        any(map(snapshot.was_undone, texts))
        or any(
            withdrawal.is_closed_by_a_person(each) or _was_reworded(snapshot, each)
            for each in map(snapshot.load, found)
        )
        or any(fingerprint(each.content) in marks or each.id == record.id for each in lost)
    )


def _was_reworded(snapshot: Snapshot, record: Record) -> bool:
    return record.successor is not None and withdrawal.is_reworded(record, snapshot.at(record.successor))
