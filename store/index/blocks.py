"""How the words of records are kept, and the writing of them.

FTS5 would hand over a word's records a row at a time, which is too slow for a word that 100,000 share. Here
a block of rows keeps each word's counts in one value. The newest block stays loose, one row a record, so
that indexing a record writes one row; it is packed when the next block begins.
"""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from store.index.database import Connection

SCHEMA = """
-- `terms` is ` term count` for each of a record's.
CREATE TABLE loose (
    row INTEGER PRIMARY KEY, length INTEGER NOT NULL, ulid TEXT NOT NULL, terms TEXT NOT NULL
);
-- `lengths` is a byte for each row, which is 0 if the row is gone. `total` is the sum that they stand for.
CREATE TABLE blocks (block INTEGER PRIMARY KEY, total INTEGER NOT NULL, lengths BLOB NOT NULL);
CREATE TABLE ulids (block INTEGER PRIMARY KEY, ulids BLOB NOT NULL);
-- For a common term `counts` is a byte for each row of the block; else two for each row that has it.
CREATE TABLE postings (
    block INTEGER, term TEXT, counts BLOB NOT NULL, PRIMARY KEY (block, term)
) WITHOUT ROWID;
-- Each packed term that has a word, and an index of the three-letter runs in those words.
CREATE TABLE vocabulary (number INTEGER PRIMARY KEY, term TEXT NOT NULL UNIQUE);
CREATE VIRTUAL TABLE trigrams USING fts5 (
    word, content = '', tokenize = 'trigram case_sensitive 1', detail = none, columnsize = 0
);
"""
# With a byte a row, the most that SQLite keeps without an overflow page.
BLOCK = 900
# Two bytes hold a row's place in its block, and its count in these bits.
COUNT_BITS = 6
MOST_COUNTED = 2**COUNT_BITS - 1
# The length that each byte stands for: exact for a short text, and within 7% for a long one.
LENGTHS = (*range(128), *(round(128 * 1.07**step) for step in range(128)))
ULID_WIDTH = 27
_RARE_UP_TO = 48


class Entry(NamedTuple):
    row: int
    length: int
    # In lower case, or empty if the record's id has another form.
    ulid: str
    counts: Mapping[str, int]


class BlockWriter:
    """Takes rows in ascending order, from `next_row` on. They are all written by `finish`."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._waiting: list[Entry] = []
        query = """
            SELECT (SELECT max(row) FROM loose), (SELECT (max(block) + 1) * ? FROM blocks)
        """
        last, packed_end = db.execute(query, (BLOCK,)).fetchone()
        # A packed row's number is never given again, since its counts stay behind.
        self.next_row: int = (packed_end or 1) if last is None else last + 1

    def add(self, length: int, ulid: str, counts: Mapping[str, int]) -> None:
        if self.next_row % BLOCK == 0 and (entries := [*self._loose(), *self._waiting]):
            _pack(self._db, entries)
            self._waiting = []
        self._waiting.append(Entry(self.next_row, bisect_right(LENGTHS, length) - 1, ulid, counts))
        self.next_row += 1

    def finish(self) -> None:
        rows = [
            (*rest, "".join([f" {term} {min(count, MOST_COUNTED)}" for term, count in counts.items()]))
            for *rest, counts in self._waiting
        ]
        self._db.executemany("INSERT INTO loose VALUES (?, ?, ?, ?)", rows)
        self._waiting = []

    def _loose(self) -> Iterator[Entry]:
        for row, length, ulid, terms in self._db.execute("SELECT * FROM loose").fetchall():
            parts = terms.split(" ")
            yield Entry(row, length, ulid, dict(zip(parts[1::2], map(int, parts[2::2]), strict=True)))


def remove(db: Connection, row: int) -> None:
    db.execute("DELETE FROM loose WHERE row = ?", (row,))
    block, place = divmod(row, BLOCK)
    for (packed,) in db.execute("SELECT lengths FROM blocks WHERE block = ?", (block,)).fetchall():
        lengths = bytearray(packed)
        lengths[place] = 0
        _write_lengths(db, block, lengths)
        if not any(lengths):
            for table in ("postings", "ulids"):
                db.execute(f"DELETE FROM {table} WHERE block = ?", (block,))


def empty(db: Connection) -> None:
    for table in ("loose", "blocks", "ulids", "postings", "vocabulary"):
        db.execute(f"DELETE FROM {table}")
    db.execute("INSERT INTO trigrams (trigrams) VALUES ('delete-all')")


def _pack(db: Connection, entries: list[Entry]) -> None:
    block, lengths, ulids = entries[0].row // BLOCK, bytearray(BLOCK), [""] * BLOCK
    uses: dict[str, array[int]] = defaultdict(partial(array, "H"))
    for row, length, ulid, counts in entries:
        lengths[row % BLOCK], ulids[row % BLOCK], place = length, ulid, row % BLOCK << COUNT_BITS
        for term, count in counts.items():
            uses[term].append(place | count if count < MOST_COUNTED else place | MOST_COUNTED)
    # Not `bytes`, for which the driver first looks for an adapter.
    packed = [
        (block, term, bytearray(each) if len(each := uses[term]) <= _RARE_UP_TO else _by_row(each))
        for term in sorted(uses)
    ]
    db.executemany("INSERT INTO postings VALUES (?, ?, ?)", packed)
    _write_lengths(db, block, lengths)
    padded = "".join([each.ljust(ULID_WIDTH) for each in ulids])
    db.execute("INSERT INTO ulids VALUES (?, ?)", (block, padded.encode()))
    [(known,)] = db.execute("SELECT coalesce(max(number), 0) FROM vocabulary")
    worded = "SELECT term FROM postings WHERE block = ? AND substr(term, -1) != ':'"
    db.execute(f"INSERT OR IGNORE INTO vocabulary (term) {worded}", (block,))
    new = "SELECT number, substr(term, instr(term, ':') + 1) FROM vocabulary WHERE number > ?"
    db.execute(f"INSERT INTO trigrams (rowid, word) {new}", (known,))
    db.execute("DELETE FROM loose")


def _by_row(uses: "array[int]") -> bytearray:
    counts = bytearray(BLOCK)
    for use in uses:
        counts[use >> COUNT_BITS] = use & MOST_COUNTED
    return counts


def _write_lengths(db: Connection, block: int, lengths: bytearray) -> None:
    total = sum(map(LENGTHS.__getitem__, lengths))
    db.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?)", (block, total, lengths))
