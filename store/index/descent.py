"""Which records descend from which, and which rest on one that was quarantined or withdrawn."""

import json
from collections.abc import Collection, Iterator
from enum import StrEnum
from typing import NamedTuple

from store.index.database import Connection
from store.records.binding import FROM_NOTE
from store.records.record import REPLACES, REVISES, Record, RelationshipType

SCHEMA = """
CREATE TABLE descent (
    source TEXT NOT NULL COLLATE NOCASE, row INTEGER NOT NULL, link TEXT NOT NULL, PRIMARY KEY (source, row)
) WITHOUT ROWID;
CREATE INDEX descent_by_row ON descent (row);
-- What each record's author had been served. A full-text table takes a hundred ids in one write.
CREATE VIRTUAL TABLE readings USING fts5 (
    ids, session UNINDEXED, tokenize = ascii, detail = none, columnsize = 0
);
"""
TABLES = ("descent", "readings")
_DECLARED = (REPLACES, REVISES, RelationshipType.DEPENDS_ON, RelationshipType.SUPERSEDES)
_NO_READING = ("", "")
_HAVING_READ = """
    FROM json_each(?) AS given CROSS JOIN readings ON readings MATCH given.value
    CROSS JOIN records ON records.row = readings.rowid
"""


class Strength(StrEnum):
    """How a record is linked to an earlier one, the strongest first."""

    DECLARED = "declared"
    ECHO = "echo"
    SERVED = "served"


class Hop(NamedTuple):
    source: str
    record_id: str
    link: Strength


class Rows(NamedTuple):
    """What one record has in the two tables."""

    sources: list[tuple[str, str]]
    reading: tuple[str, str]


class Author(NamedTuple):
    """A session that had been served a record by the time that it first wrote one."""

    session: str
    name: str
    served: str
    at: float


def hops_to(record: Record) -> list[Hop]:
    """Return the links that a quarantine follows."""
    declared = [link.target_id for link in record.links if link.kind in _DECLARED]
    if record.provenance and record.provenance.key.startswith(FROM_NOTE):
        declared.append(record.provenance.key.removeprefix(FROM_NOTE))
    return [
        *(Hop(each, record.id, Strength.DECLARED) for each in declared),
        *(Hop(each, record.id, Strength.ECHO) for each in (record.reading.echoed if record.reading else ())),
    ]


def rows_of(record: Record) -> Rows:
    sources, reading = [(each.source, each.link.value) for each in hops_to(record)], record.reading
    return Rows(sources, (" ".join(map(_token, reading.served)), reading.session) if reading else _NO_READING)


def add(db: Connection, row: int, rows: Rows, *, is_new: bool) -> None:
    if rows.sources:
        db.executemany(
            "INSERT OR IGNORE INTO descent VALUES (?, ?, ?)",
            [(each, row, link) for each, link in rows.sources],
        )
    before = None if is_new else db.execute("SELECT * FROM readings WHERE rowid = ?", (row,)).fetchone()
    if (before or _NO_READING) != rows.reading:
        db.execute(
            "INSERT OR REPLACE INTO readings (rowid, ids, session) VALUES (?, ?, ?)", (row, *rows.reading)
        )


def vacate(db: Connection, row: int) -> None:
    db.execute("DELETE FROM descent WHERE row = ?", (row,))


def remove(db: Connection, row: int) -> None:
    db.execute("DELETE FROM readings WHERE rowid = ?", (row,))


def descendants(db: Connection, roots: Collection[str], *, past_cleared: bool = True) -> Iterator[Hop]:
    """Yield the last hop of a shortest path to each descendant, the nearest first."""
    query = f"""
        SELECT given.value, records.id, link FROM json_each(?) AS given
        CROSS JOIN descent ON source = given.value CROSS JOIN records USING (row)
        {"" if past_cleared else "WHERE NOT cleared"} ORDER BY link, records.id
    """
    seen, frontier = set(roots), list(roots)
    while frontier:
        rows, frontier = db.execute(query, (json.dumps(frontier),)).fetchall(), []
        for source, record_id, link in rows:
            if record_id not in seen:
                seen.add(record_id)
                frontier.append(record_id)
                yield Hop(source, record_id, Strength(link))


def written_after_reading(db: Connection, ids: Collection[str]) -> list[Hop]:
    """Return one hop to each record whose author had been served any of these, from the first if several."""
    listed = list(ids)
    rows = db.execute(f"SELECT min(given.key), records.id {_HAVING_READ} GROUP BY records.id", _asked(listed))
    return [Hop(listed[at], each, Strength.SERVED) for at, each in rows]


def authors_served(db: Connection, ids: Collection[str]) -> list[Author]:
    query = f"SELECT session, author, given.key, min(created) {_HAVING_READ} GROUP BY session, given.key"
    listed = list(ids)
    return [
        Author(session, name, listed[at], when)
        for session, name, at, when in db.execute(query, _asked(listed))
    ]


def exposed(db: Connection) -> dict[str, str]:
    """Map each quarantined record to itself, and each descendant that nobody has cleared to one of those."""
    found = {each: each for (each,) in db.execute("SELECT id FROM records WHERE quarantined")}
    for hop in descendants(db, list(found), past_cleared=False):
        found[hop.record_id] = found[hop.source]
    return found


def depending_on_closed(db: Connection) -> list[Hop]:
    """Return the current records that depend on one whose file says repealed or held."""
    query = """
        SELECT needed.id, later.id FROM records AS needed INDEXED BY records_by_status
        CROSS JOIN links ON target_id = needed.id AND kind = ?
        CROSS JOIN records AS later ON later.row = links.row
        WHERE needed.status IN ('tombstoned', 'held') AND +later.status = 'approved' AND NOT later.superseded
    """
    rows = db.execute(query, (RelationshipType.DEPENDS_ON.value,))
    return [Hop(needed, later, Strength.DECLARED) for needed, later in rows]


def _asked(ids: list[str]) -> tuple[str]:
    return (json.dumps([f'"{_token(each)}"' for each in ids]),)


def _token(record_id: str) -> str:
    is_one_word = record_id.isascii() and record_id.isalnum()
    return record_id if is_one_word else record_id.lower().encode(errors="replace").hex()
