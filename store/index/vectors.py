"""One embedder's vectors, kept by the text that they stand for, so that a rebuilt index needs none anew."""

from collections.abc import Mapping
from pathlib import Path

from store.index.database import Connection, Database
from store.index.selection import Selection, Where
from store.index.snapshot import EXCERPT_COLUMNS, Snapshot, excerpts
from store.records.excerpt import Excerpt

_SCHEMA = """
CREATE TABLE vectors (number INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL UNIQUE, vector BLOB NOT NULL);
"""


class VectorFile:
    def __init__(self, folder: Path, embedder: str) -> None:
        self.database = Database(folder, "vectors", _SCHEMA, embedder)

    def after(self, number: int, limit: int) -> list[tuple[int, str, bytes]]:
        query = "SELECT * FROM vectors WHERE number > ? ORDER BY number LIMIT ?"
        return self.database.use(lambda db: db.execute(query, (number, limit)).fetchall())

    def add(self, vectors: Mapping[str, bytes]) -> None:
        def insert(db: Connection) -> None:
            db.execute("BEGIN IMMEDIATE")
            db.executemany("INSERT OR IGNORE INTO vectors VALUES (NULL, ?, ?)", vectors.items())
            db.commit()

        self.database.use(insert)


def fingerprints(snapshot: Snapshot, selection: Selection) -> list[tuple[int, str]]:
    """Return each selected row with the fingerprint that its vector is kept under."""
    return snapshot.rows("row, fingerprint", Where(selection))


def with_fingerprints(snapshot: Snapshot, wanted: list[str]) -> dict[str, Excerpt]:
    """Return one record for each of the texts that the store still has."""
    marks = ", ".join("?" * len(wanted))
    query = f"SELECT {EXCERPT_COLUMNS}, fingerprint FROM records WHERE fingerprint IN ({marks})"
    rows = snapshot.db.execute(query, wanted).fetchall()
    return dict(zip((row[-1] for row in rows), excerpts(rows), strict=True))
