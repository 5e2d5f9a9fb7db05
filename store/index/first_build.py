"""Giving a large store's files their rows in steps, so that an interrupt loses one step at most.

The catch-up that follows adds what depends on other records and on history, and only then is the index used.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from itertools import islice
from typing import NamedTuple

from store.base.progress import Progress
from store.git.repository import Blob
from store.index import blocks, rows, text_index
from store.index.database import Connection, stamp
from store.index.loader import RecordLoader
from store.index.signature_check import Judge
from store.records.layout import Place

TASK = "Indexing records"
# Fewer files than this are indexed in the catch-up, and so in one step.
FEWEST_FILES = 2000
_CACHE_KIB = 100_000


class _State(NamedTuple):
    tip: str
    done: int
    total: int


class FirstBuild:
    def __init__(self, loader: RecordLoader, progress: Progress) -> None:
        self._loader = loader
        self._progress = progress
        self._reported_total = 0

    def run(
        self,
        db: Connection,
        tip: Callable[[], str],
        judge_at: Callable[[str], Judge | None],
        shown_alive: Callable[[], AbstractContextManager[None]],
    ) -> None:
        """While another process is at it, this reports how far that has come, and fails as busy."""
        while stamp(db) is None:
            self._report(_state(db))
            db.execute("BEGIN IMMEDIATE")
            with shown_alive():
                state = None if stamp(db) else _state(db) or self._begin(db, tip())
                if state is None or state.done == state.total or not self._loader.repository.has(state.tip):
                    db.rollback()
                    return
                self._steps(db, state, judge_at(state.tip))

    def end_report(self) -> None:
        if total := self._reported_total:
            self._reported_total = 0
            self._progress(TASK, total, total)

    def _begin(self, db: Connection, tip: str) -> _State | None:
        trails, total = set(), 0
        for place, _ in self._placed(tip):
            trails.add(place.trail)
            total += place.holds_record
        if total < FEWEST_FILES:
            return None
        repository, layout = self._loader.repository, self._loader.layout
        kept = [(each,) for each in trails if repository.exists_at(tip, layout.thoughts_folder(each))]
        db.executemany("INSERT OR IGNORE INTO trails VALUES (?)", kept)
        db.execute("INSERT INTO first_build VALUES (?, 0, ?)", (tip, total))
        return _State(tip, 0, total)

    def _steps(self, db: Connection, state: _State, judge: Judge | None) -> None:
        """Go on to the end, or until another process has taken a step in between."""
        from store.index import workers

        files = islice((each for each in self._placed(state.tip) if each[0].holds_record), state.done, None)
        # So that each step packs a block, and leaves only one row loose.
        first = -blocks.BlockWriter(db).next_row % blocks.BLOCK + 1
        batches = _batches(files, first)
        self._report(state)
        db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        with closing(workers.results_of(self._loader, batches, with_records=judge is not None)) as results:
            for found in results:
                texts = text_index.TextWriter(db)
                for each in found:
                    if isinstance(each, rows.Damaged):
                        rows.add_damaged(db, each)
                        continue
                    read, text = each
                    ready = read.judged(judge) if isinstance(read, rows.Indexed) else read
                    rows.add(db, texts.add(text), ready, is_new=True)
                texts.finish()
                state = state._replace(done=state.done + len(found))
                db.execute("UPDATE first_build SET done = ?", (state.done,))
                db.commit()
                db.execute("BEGIN IMMEDIATE")
                self._report(state)
                if _state(db) != state:
                    break
        db.rollback()
        db.execute("PRAGMA cache_size = -2000")

    def _placed(self, tip: str) -> Iterator[tuple[Place, Blob]]:
        layout = self._loader.layout
        for path, blob in self._loader.repository.files_under(tip, layout.trails_dir):
            if place := layout.place(path):
                yield place, blob

    def _report(self, state: _State | None) -> None:
        if state and state.done == state.total:
            self.end_report()
        elif state:
            self._reported_total = state.total
            self._progress(TASK, state.done, state.total)


def take_commit(db: Connection) -> str | None:
    """Return the commit whose files the steps have indexed, and forget the steps."""
    found = db.execute("DELETE FROM first_build RETURNING tip").fetchall()
    return found[0][0] if found else None


def _state(db: Connection) -> _State | None:
    found = db.execute("SELECT * FROM first_build").fetchall()
    return _State(*found[0]) if found else None


def _batches(files: Iterator[tuple[Place, Blob]], first: int) -> Iterator[list[tuple[Place, Blob]]]:
    size = first
    while batch := list(islice(files, size)):
        yield batch
        size = blocks.BLOCK
