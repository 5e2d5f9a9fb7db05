"""Records by blob: the one place where a file in Git becomes a `Record`."""

from dataclasses import replace
from functools import lru_cache

from store.base import limits
from store.git.repository import Blob, Repository
from store.records import codec
from store.records.excerpt import Excerpt
from store.records.header import MalformedError
from store.records.layout import Layout, Place
from store.records.record import Pointer, Record, State

# Larger records are rare, and a cache of them would not stay small.
_LARGEST_CACHED_BYTES = 16 * limits.KIB


class RecordLoader:
    def __init__(self, repository: Repository, layout: Layout, *, most_kept: int = 2048) -> None:
        self.repository = repository
        self.layout = layout
        # By blob id, the files that a team's verdicts call for and that no commit holds.
        self.unwritten: dict[str, bytes] = {}
        self._cached = lru_cache(maxsize=most_kept)(self._decode)

    def read(self, place: Place, blob: Blob) -> Record:
        """Return the record in a blob, or raise `MalformedError` if it is not a readable record."""
        return self.read_with_size(place, blob)[0]

    def read_with_size(self, place: Place, blob: Blob) -> tuple[Record, int]:
        if not blob.is_file:
            raise MalformedError("a link or a submodule, not a file")
        if "\ufffd" in place.path:
            raise MalformedError("its name is not UTF-8")
        size = self.size(blob.id)
        if size > limits.RECORD_FILE.most:
            raise MalformedError(f"larger than the limit of {limits.RECORD_FILE}")
        return self.reread(place.path, blob.id, size), size

    def load(self, excerpt: Excerpt) -> Record:
        record = self.reread(excerpt.path, excerpt.blob, excerpt.size)
        if excerpt.state not in (State.SUPERSEDED, State.UNVERIFIED, State.REVIVED):
            return record
        return replace(
            record,
            successor=Pointer(excerpt.replaced_by) if excerpt.replaced_by else record.successor,
            superseded=excerpt.state is State.SUPERSEDED,
            unverified=excerpt.state is State.UNVERIFIED,
            revived=excerpt.state is State.REVIVED,
        )

    def read_if_sound(self, path: str, blob_id: str) -> Record | None:
        """Return the record in a blob, or `None` if the blob is missing or is not a readable record."""
        place = self.layout.record_place(path)
        try:
            return (
                self.read(place, Blob(blob_id, 0o100644)) if place and self.repository.has(blob_id) else None
            )
        except (MalformedError, ValueError):
            return None

    def reread(self, path: str, blob_id: str, size: int | None = None) -> Record:
        """Return a record that has been read before, and so needs no checks."""
        small = (self.size(blob_id) if size is None else size) <= _LARGEST_CACHED_BYTES
        return (self._cached if small else self._decode)(path, blob_id)

    def data(self, blob_id: str) -> bytes:
        return self.unwritten.get(blob_id) or self.repository.read(blob_id)

    def size(self, blob_id: str) -> int:
        return len(self.unwritten.get(blob_id, b"")) or self.repository.size(blob_id)

    def _decode(self, path: str, blob_id: str) -> Record:
        place = self.layout.place(path)
        assert place is not None
        return codec.decode(self.data(blob_id), place)
