"""Which records use each word, and how often.

FTS5 would hand these over a row at a time, which is too slow for a word that 100,000 records share. Here
a block of rows keeps each word's counts in one value. The newest block stays loose, one row a record, so
that indexing a record writes one row; it is packed when the next block begins.
"""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import partial

from store.index.database import Connection
from store.index.rowset import RowSet, as_lanes, by_row
from store.index.words import STOP_WORDS, stems_of, words_of

SCHEMA = """
-- A term is `stem:word`, or `stem:word:` in a label. `terms` is ` term count` for each of a record's.
CREATE TABLE loose (row INTEGER PRIMARY KEY, length INTEGER NOT NULL, terms TEXT NOT NULL);
-- The length of each record in the block, and the same capped to a byte; 0 for a row that is gone.
CREATE TABLE blocks (block INTEGER PRIMARY KEY, lengths BLOB NOT NULL, capped BLOB NOT NULL);
-- For a common term `counts` is a byte for each row of the block; else two for each row that has it.
CREATE TABLE postings (
    block INTEGER, term TEXT, common INTEGER NOT NULL, counts BLOB NOT NULL, PRIMARY KEY (block, term)
) WITHOUT ROWID;
CREATE INDEX common_terms ON postings (block, term, common) WHERE common;
"""
# With a byte a row, the most that SQLite keeps without an overflow page.
BLOCK = 900
# Two bytes hold a row's place in its block, and its count in these bits.
_COUNT_BITS = 6
_MOST_COUNTED = 2**_COUNT_BITS - 1
_CAPPED_COUNT = bytes(min(count, _MOST_COUNTED) for count in range(256))
_RARE_UP_TO = 48
_BLOCKS_SAMPLED = 3
_STEMS_KEPT = 32
_LABEL = ":"


class Postings:
    """The postings as one query reads them. Each array is indexed by row."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._forms: dict[str, dict[str, bytearray]] = {}
        self._loose = db.execute("SELECT row, length, terms FROM loose ORDER BY row").fetchall()
        blocks = db.execute(
            "SELECT block * ?, lengths, capped FROM blocks ORDER BY block", (BLOCK,)
        ).fetchall()
        self.end: int = self._loose[-1][0] + 1 if self._loose else blocks[-1][0] + BLOCK if blocks else 0
        self.lengths, self.capped_lengths = array("I", bytes(4 * self.end)), bytearray(self.end)
        for start, lengths, capped in blocks:
            self.lengths[start : start + BLOCK] = array("I", lengths)
            self.capped_lengths[start : start + BLOCK] = capped
        for row, length, _ in self._loose:
            self.lengths[row], self.capped_lengths[row] = length, min(length, 255)
        # The packed counts of a row that is gone stay behind.
        self.present = RowSet.nonzero(self.capped_lengths)

    def counts(self, stem: str) -> bytes:
        """Return how often each row uses the stem in any form, or no bytes if none does."""
        forms = [counts for word, counts in self._forms_of(stem).items() if not word.endswith(_LABEL)]
        total = bytes(forms.pop()) if forms else b""
        for counts in forms:
            total = by_row(as_lanes(total) + as_lanes(counts), self.end).translate(_CAPPED_COUNT)
        return total

    def users(self, stem: str) -> RowSet:
        return RowSet.nonzero(self.counts(stem)) & self.present

    def surely_holding(self, part: str) -> RowSet:
        """Return the rows with `part` in a word of its stem, or in a common word. Others may have it too."""
        if words_of(part) != [part]:
            return RowSet()
        query = """
            SELECT block, counts FROM (
                SELECT block, term FROM postings INDEXED BY common_terms
                WHERE common AND instr(term, :part) AND instr(substr(term, instr(term, ':')), :part)
            ) CROSS JOIN postings USING (block, term)
        """
        by_block = [0] * (self.end // BLOCK)
        for block, counts in self._db.execute(query, {"part": part}):
            by_block[block] |= as_lanes(counts)
        rows = RowSet.nonzero(b"".join(by_row(lanes, BLOCK) for lanes in by_block))
        for word, counts in self._forms_of(*stems_of([part])).items():
            if part in word:
                rows |= RowSet.nonzero(counts)
        return rows & self.present

    def rarest(self, stems: Collection[str], most: int) -> list[str]:
        """Return the rarest stems. Only the newest blocks count, so the store's size does not matter."""
        query = f"""
            SELECT value FROM json_each(?) ORDER BY (
                SELECT total(length(counts)) FROM postings
                WHERE block IN (SELECT block FROM blocks ORDER BY block DESC LIMIT {_BLOCKS_SAMPLED})
                  AND term > value || ':' AND term < value || ';'
            ), length(value) DESC, value LIMIT ?
        """
        return [stem for (stem,) in self._db.execute(query, (json.dumps(list(stems)), most))]

    def _forms_of(self, stem: str) -> dict[str, bytearray]:
        if stem in self._forms:
            return self._forms[stem]
        if len(self._forms) >= _STEMS_KEPT:
            self._forms.clear()
        forms = self._forms[stem] = defaultdict(partial(bytearray, self.end))
        query = """
            SELECT block * :size, substr(term, length(:stem) + 2), counts
            FROM blocks CROSS JOIN postings USING (block) WHERE term > :stem || ':' AND term < :stem || ';'
        """
        for start, word, packed in self._db.execute(query, {"size": BLOCK, "stem": stem}):
            counts = forms[word]
            if len(packed) == BLOCK:
                counts[start : start + BLOCK] = packed
            else:
                for use in array("H", packed):
                    counts[start + (use >> _COUNT_BITS)] = use & _MOST_COUNTED
        marker = f" {stem}:"
        for row, _, terms in self._loose:
            for rest in terms.split(marker)[1:] if marker in terms else ():
                word, count = rest.split(" ", 2)[:2]
                forms[word][row] = int(count)
        return forms


def add(db: Connection, row: int, text: str, labels: str) -> None:
    """Index a row that is past all others, in a block that is not packed. `labels` are found, not ranked."""
    [(oldest,)] = db.execute("SELECT min(row) FROM loose")
    if oldest is not None and oldest // BLOCK < row // BLOCK:
        _pack(db, oldest // BLOCK)
    counts, labelled = Counter(words_of(text)), words_of(labels)
    length = counts.total() - sum(counts[word] for word in STOP_WORDS.intersection(counts))
    terms = [
        f" {stem}:{word} {min(_MOST_COUNTED, count)}"
        for stem, (word, count) in zip(stems_of(counts), counts.items(), strict=True)
    ]
    terms += [f" {stem}:{word}{_LABEL} 1" for stem, word in zip(stems_of(labelled), labelled, strict=True)]
    db.execute("INSERT INTO loose VALUES (?, ?, ?)", (row, max(length, 1), "".join(dict.fromkeys(terms))))


def remove(db: Connection, row: int) -> None:
    db.execute("DELETE FROM loose WHERE row = ?", (row,))
    block, place = divmod(row, BLOCK)
    for (packed,) in db.execute("SELECT lengths FROM blocks WHERE block = ?", (block,)).fetchall():
        lengths = array("I", packed)
        lengths[place] = 0
        if any(lengths):
            _write_lengths(db, block, lengths)
        else:
            _drop(db, block)


def make_room(db: Connection, row: int) -> int | None:
    """Drop the packed block of a row that SQLite has reused, and return the first row to add again."""
    block = row // BLOCK
    if not db.execute("SELECT 1 FROM blocks WHERE block = ?", (block,)).fetchone():
        return None
    _drop(db, block)
    return block * BLOCK


def empty(db: Connection) -> None:
    for table in ("loose", "blocks", "postings"):
        db.execute(f"DELETE FROM {table}")


def _pack(db: Connection, block: int) -> None:
    lengths = array("I", [0] * BLOCK)
    uses: dict[str, array[int]] = defaultdict(lambda: array("H"))
    for row, length, terms in db.execute("SELECT row % ?, length, terms FROM loose", (BLOCK,)):
        lengths[row], place, parts = length, row << _COUNT_BITS, terms.split(" ")
        for term, count in zip(parts[1::2], map(int, parts[2::2]), strict=True):
            uses[term].append(place | count)
    packed = [(block, term, *_packed(uses[term])) for term in sorted(uses)]
    db.executemany("INSERT INTO postings VALUES (?, ?, ?, ?)", packed)
    _write_lengths(db, block, lengths)
    db.execute("DELETE FROM loose")


def _packed(uses: "array[int]") -> tuple[int, bytearray]:
    # Not `bool` or `bytes`, for which the driver first looks for an adapter.
    if len(uses) <= _RARE_UP_TO:
        return 0, bytearray(uses)
    counts = bytearray(BLOCK)
    for use in uses:
        counts[use >> _COUNT_BITS] = use & _MOST_COUNTED
    return 1, counts


def _write_lengths(db: Connection, block: int, lengths: "array[int]") -> None:
    capped = bytes([min(255, length) for length in lengths])
    db.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?)", (block, lengths, capped))


def _drop(db: Connection, block: int) -> None:
    for table in ("blocks", "postings"):
        db.execute(f"DELETE FROM {table} WHERE block = ?", (block,))
