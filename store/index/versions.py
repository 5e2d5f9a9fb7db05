"""Each record as it was before and after some commits. A verdict moves files, so ids match them up."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

from store.git.repository import Blob, FileChange
from store.index.loader import RecordLoader
from store.records.header import MalformedError
from store.records.operation import Version
from store.records.record import Record


class Stored(NamedTuple):
    record: Record
    path: str
    blob: Blob

    @property
    def version(self) -> Version:
        return Version(self.path, self.blob.id)


class Pair(NamedTuple):
    before: Stored | None
    after: Stored | None

    @property
    def latest(self) -> Stored:
        return next(filter(None, (self.after, self.before)))

    @property
    def records(self) -> tuple[Record | None, Record | None]:
        return record_of(self.before), record_of(self.after)


def record_changes(loader: RecordLoader, old: str | None, new: str) -> list[FileChange]:
    return [each for each in loader.repository.changes(old, new) if loader.layout.record_place(each.path)]


def stored(loader: RecordLoader, path: str, blob: Blob | None) -> Stored | None:
    """Return `None` unless the file is a readable record."""
    place = loader.layout.record_place(path)
    try:
        return Stored(loader.read(place, blob), path, blob) if place and blob else None
    except MalformedError:
        return None


def pairs(loader: RecordLoader, changes: Iterable[FileChange]) -> list[Pair]:
    """An id that several files claim has a pair for each of them."""
    sides: dict[str, tuple[list[Stored], list[Stored]]] = defaultdict(lambda: ([], []))
    for path, old, new in changes:
        for side, blob in enumerate((old, new)):
            if found := stored(loader, path, blob):
                sides[found.record.id][side].append(found)
    return [Pair(*each) for before, after in sides.values() for each in zip_longest(before, after)]


def by_id(loader: RecordLoader, changes: Iterable[FileChange]) -> dict[str, Pair]:
    return {pair.latest.record.id: pair for pair in pairs(loader, changes)}


def record_of(found: Stored | None) -> Record | None:
    return found.record if found else None
