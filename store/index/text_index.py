"""The searchable text of each record: its tables, how they are filled, and the substring condition."""

import json

from store.index import postings
from store.index.database import Connection
from store.index.words import searchable
from store.records.record import Record

SCHEMA = f"""
-- Apart from `records`, so that a list reads no text. `searched` starts with the part that is ranked.
CREATE TABLE texts (row INTEGER PRIMARY KEY, ranked_end INTEGER NOT NULL, searched TEXT NOT NULL);
-- Narrows a substring search to the records that have each of its three-letter runs.
CREATE VIRTUAL TABLE trigrams USING fts5 (
    searched, content = texts, content_rowid = row,
    tokenize = 'trigram case_sensitive 1', detail = none, columnsize = 0
);
-- The order of matches that are equally good.
CREATE INDEX records_by_standing ON records (confidence DESC, created DESC);
{postings.SCHEMA}
"""
# Past this many, a word's other trigrams cost more than they narrow.
_TRIGRAMS_A_WORD = 6
_WORDS_NARROWED_BY = 12

Condition = tuple[str, list[object]]


def add(db: Connection, row: int, record: Record) -> None:
    ranked_end, searched = _text_of(record)
    if (again := postings.make_room(db, row)) is not None:
        query = "SELECT * FROM texts WHERE row >= ? ORDER BY row"
        for earlier in db.execute(query, (again,)).fetchall():
            _add_words(db, *earlier)
    db.execute("INSERT INTO texts VALUES (?, ?, ?)", (row, ranked_end, searched))
    db.execute("INSERT INTO trigrams (rowid, searched) VALUES (?, ?)", (row, searched))
    _add_words(db, row, ranked_end, searched)


def is_unchanged(db: Connection, row: int, record: Record) -> bool:
    [held] = db.execute("SELECT ranked_end, searched FROM texts WHERE row = ?", (row,)).fetchall()
    return bool(held == _text_of(record))


def remove(db: Connection, row: int) -> None:
    [(searched,)] = db.execute("DELETE FROM texts WHERE row = ? RETURNING searched", (row,)).fetchall()
    db.execute("INSERT INTO trigrams (trigrams, rowid, searched) VALUES ('delete', ?, ?)", (row, searched))
    postings.remove(db, row)


def empty(db: Connection) -> None:
    db.execute("DELETE FROM texts")
    db.execute("INSERT INTO trigrams (trigrams) VALUES ('delete-all')")
    postings.empty(db)


def holding_all(substrings: list[str], by_trigrams: bool) -> list[Condition]:
    """Return conditions over `records` that hold where each of the words is a substring."""
    words = [searchable(word) for word in substrings]
    conditions: list[Condition] = []
    if by_trigrams and (expression := trigram_expression(words)):
        conditions.append(
            ("records.row IN (SELECT rowid FROM trigrams WHERE trigrams MATCH ?)", [expression])
        )
    in_text = "SELECT {} FROM texts WHERE texts.row = records.row"
    if len(words) > _WORDS_NARROWED_BY:
        # Slower, but SQLite limits how long a chain of ANDs may be.
        none_missing = "NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT instr(searched, value))"
        conditions.append((in_text.format(none_missing), [json.dumps(words)]))
    elif words:
        conditions.append((in_text.format(" AND ".join(["instr(searched, ?)"] * len(words))), [*words]))
    return conditions


def trigram_expression(words: list[str]) -> str:
    """Return an FTS5 query for the words' trigrams. Each is quoted, so nothing in it is an operator."""
    longest = sorted(words, key=len, reverse=True)[:_WORDS_NARROWED_BY]
    return " ".join('"' + run.replace('"', '""') + '"' for word in longest for run in _trigrams(word))


def _text_of(record: Record) -> tuple[int, str]:
    ranked = searchable("\n".join((record.content, *record.tags)))
    labels = (record.source_type, record.author, record.project, record.branch, record.id)
    return len(ranked), "\n".join((ranked, *map(searchable, filter(None, labels))))


def _add_words(db: Connection, row: int, ranked_end: int, searched: str) -> None:
    # The last line is the id, which no other record shares.
    postings.add(db, row, searched[:ranked_end], searched[ranked_end:].rpartition("\n")[0])


def _trigrams(word: str) -> list[str]:
    runs = [word[start : start + 3] for start in range(len(word) - 2)]
    return runs[:: -(-len(runs) // _TRIGRAMS_A_WORD) or 1]
