"""The records and notes that apply in a code project, with just the columns that rank them."""

import json
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from store.index.selection import Selection, Where
from store.index.snapshot import Snapshot
from store.records.record import Record
from store.rules.visibility import Visibility

# On a note whose files have changed since it was written.
STALE_TAG = "fava-tui:stale"
# The provenance of a record that was made from a note is this and the note's id.
FROM_NOTE = "note:"
NOTE = "note"

_COLUMNS = f"""
    row, id, iif(status = 'note', '{NOTE}', coalesce(binding_kind, source_type)), topic_key,
    confidence, created, coalesce(decided, created), fingerprint, length(title)
"""
# A note that was rewritten after its promotion says something that the record does not.
_PROMOTED = f"""
    SELECT substr(made.import_key, {len(FROM_NOTE) + 1}) FROM records AS made INDEXED BY records_by_batch
    JOIN records AS source ON source.id = substr(made.import_key, {len(FROM_NOTE) + 1})
    WHERE made.batch = '' AND made.import_key LIKE '{FROM_NOTE}%'
      AND made.was_approved AND made.created >= source.created
"""


class Candidate(NamedTuple):
    files: tuple[str, ...]
    row: int
    id: str
    # `note`, a kind, or for a record without one its source type.
    type: str
    topic_key: str | None
    confidence: float
    created: float
    updated: float
    fingerprint: str
    title_length: int


class Scopes(NamedTuple):
    """Records' ids and files as two JSON lists, which are quick to fetch and to compare."""

    ids: str
    files: str

    def each(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        return zip(json.loads(self.ids), map(_parsed, json.loads(self.files)), strict=True)


class ScopeCache:
    """Finding scopes reads every row of a trail, so they are kept until the store changes."""

    def __init__(self) -> None:
        self._kept: tuple[object, dict[object, Scopes]] = (None, {})

    def scopes(self, snapshot: Snapshot, where: Where) -> Scopes:
        version, found = self._kept
        if version != snapshot.version:
            found = {}
            self._kept = (snapshot.version, found)
        key = (str(where), *where.parameters)
        if key not in found:
            query = f"SELECT json_group_array(id), json_group_array(files) FROM records WHERE {where}"
            found[key] = Scopes(*snapshot.db.execute(query, where.parameters).fetchone())
        return found[key]


class Pool(NamedTuple):
    """What is in sight in a trail, with its parents' conventions, less the expired, stale and promoted."""

    snapshot: Snapshot
    grants: Visibility
    trails: Sequence[str]
    parents: Sequence[str]
    now: datetime
    cache: ScopeCache

    @property
    def selection(self) -> Selection:
        """A wider choice, for searches whose results are then put through `with_ids`."""
        return Selection(self.grants, [*self.trails, *self.parents])

    def has_nothing_in_sight(self) -> bool:
        where = self._in_sight()
        query = f"SELECT 1 FROM records WHERE {where} LIMIT 1"
        return self.snapshot.db.execute(query, where.parameters).fetchone() is None

    def scopes(self) -> Scopes:
        """A wider choice too, of all that has files and each convention that has none."""
        where = self._in_sight().add("files IS NOT NULL OR binding_kind = 'convention'")
        return self.cache.scopes(self.snapshot, where)

    def with_ids(self, ids: Collection[str]) -> list[Candidate]:
        where = self._where().add_one_of("id", ids)
        query = f"SELECT files, {_COLUMNS} FROM records INDEXED BY records_by_id WHERE {where}"
        rows = self.snapshot.db.execute(query, where.parameters)
        return [Candidate(_parsed(files), *rest) for files, *rest in rows]

    def load(self, candidate: Candidate) -> Record:
        [excerpt] = self.snapshot.select(Where(Selection(self.grants)).add("row = ?", candidate.row), "row")
        return self.snapshot.load(excerpt)

    def _in_sight(self) -> Where:
        # With the statuses spelled out again, the index by trail skips the rows that have others.
        statuses = sorted({status.value for grant in self.grants for status in grant.statuses})
        return Where(self.selection).add_one_of("status", statuses)

    def _where(self) -> Where:
        return (
            Where(self.selection)
            .add(
                "binding_kind = 'convention' OR trail IN (SELECT value FROM json_each(?))",
                json.dumps(list(self.trails)),
            )
            .add("expires IS NULL OR expires >= ?", self.now.timestamp())
            .add(f"status != 'note' OR NOT (instr(tags, ?) OR id IN ({_PROMOTED}))", json.dumps(STALE_TAG))
        )


def promoted_notes(snapshot: Snapshot) -> set[str]:
    """The ids of the notes that an approved record has taken over from."""
    return {note_id for (note_id,) in snapshot.db.execute(_PROMOTED)}


@lru_cache(maxsize=32768)
def _parsed(files: str | None) -> tuple[str, ...]:
    return tuple(json.loads(files or "[]"))
