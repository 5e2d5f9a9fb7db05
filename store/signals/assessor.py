"""Every signal of whole records. The neighbours are the slow part, so they are kept from commit to commit."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import islice

from store.base.pacing import unpaced
from store.engine import Engine
from store.index.snapshot import Snapshot
from store.records.excerpt import Excerpt
from store.records.record import Record, State
from store.signals import distinct, lexicon, of_record
from store.signals.checkouts import Checkouts
from store.signals.kinds import Neighbour, Signal, worst_first
from store.signals.neighbours import NeighbourSearch
from store.signals.saved import Compared, Saved, SignalsFile
from store.signals.statements import read

# Each batch is a read of its own, so that none stays open for long, and progress can be shown.
_BATCH = 20
_MOST_KEPT = 20_000
# After more changes than this, it is quicker to start again than to see what each one touches.
_MOST_CHANGES_FOLLOWED = 200
_LEAST_SHARED = 0.2
_CHECKOUT_SECONDS = 10


class Assessor:
    """For operators: it compares with all records, whoever wrote them. Safe to share between threads."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lock = threading.Lock()
        self._version: tuple[str, object] | None = None
        self._kept: dict[str, Compared] = {}
        self._own: dict[str, tuple[Signal, ...]] = {}
        self._exposed: tuple[object, dict[str, str]] = (None, {})
        self._checkouts = lru_cache(maxsize=1)(lambda _: Checkouts(engine))

    @property
    def checkouts(self) -> Checkouts:
        return self._checkouts(time.monotonic() // _CHECKOUT_SECONDS)

    def of_records(
        self, subjects: Iterable[Record | Excerpt | str], *, neighbours: bool = True
    ) -> dict[str, tuple[Signal, ...]]:
        """Return the signals by id. An id that names no record is left out, since it may just have gone."""
        found: dict[str, tuple[Signal, ...]] = {}
        waiting, checkouts = iter(subjects), self.checkouts
        while batch := list(islice(waiting, _BATCH)):
            found |= self._engine.read(partial(self._batch, batch, checkouts, neighbours))
        return found

    def of_record(
        self, snapshot: Snapshot, record: Record, *, neighbours: bool = True
    ) -> tuple[tuple[Signal, ...], tuple[Neighbour, ...]]:
        """Return one record's signals and neighbours, from a new search."""
        close: list[Neighbour] = []
        if neighbours and _is_live(record):
            self._follow(snapshot)
            close = self._search(snapshot).of_record(record)
            self._keep(snapshot, record, close)
        signals = self._batch([record], self.checkouts, False, snapshot)[record.id]
        return worst_first([*signals, *of_record.of_neighbours(record, close)]), tuple(close)

    @contextmanager
    def between_commands(self) -> Iterator[None]:
        """Start from what earlier commands found, and keep what is found here, even after an interrupt."""
        engine = self._engine
        index, meaning = engine.records.database.path, engine.semantic.fingerprint
        # For a day at most, since neighbours expire and words grow common.
        file = SignalsFile(index.parent, f"{index.name} {meaning} {engine.clock().date()}")
        saved, variant = file.read(), engine.read(lambda snapshot: snapshot.version[1])
        with self._lock:
            if saved and self._version is None:
                self._version = (saved.commit, variant)
                self._kept, self._own = dict(saved.compared), dict(saved.own)
        try:
            yield
        finally:
            with self._lock:
                found = self._version and Saved(self._version[0], dict(self._kept), dict(self._own))
            # The commit is gone after a purge, and a signal can quote a text.
            if (
                found
                and found != saved
                and not engine.semantic.notice
                and engine.repository.has(found.commit)
            ):
                file.write(found)

    def forget_neighbours(self) -> None:
        """For when the search has changed, though the records have not."""
        with self._lock:
            self._kept = {}

    def _batch(
        self,
        subjects: Sequence[Record | Excerpt | str],
        checkouts: Checkouts,
        neighbours: bool,
        snapshot: Snapshot,
    ) -> dict[str, tuple[Signal, ...]]:
        search = lru_cache(maxsize=1)(lambda: self._search(snapshot))
        of_trail = lru_cache(maxsize=None)(lambda trail: tuple(of_record.of_trail(trail, snapshot)))
        is_followed = neighbours and self._follow(snapshot)
        found, exposed = {}, self._exposed_in(snapshot)
        for record in _loaded(snapshot, subjects):
            digest = record.digest
            signals = list(self._of_fields(record, digest))
            if _is_live(record):
                signals += of_record.of_code(record, checkouts)
                signals += of_record.of_origins(record, snapshot, exposed)
            if record.state.undecided:
                signals += of_trail(record.trail)
                signals += of_record.of_rivals(record, snapshot)
            if _is_live(record) and neighbours:
                kept = self._kept.get(record.id) if is_followed else None
                if not kept or kept.digest != f"{record.state} {digest}":
                    kept = self._keep(snapshot, record, search().of_record(record))
                signals += kept.signals
            found[record.id] = worst_first(signals)
        return found

    def _exposed_in(self, snapshot: Snapshot) -> dict[str, str]:
        version, exposed = self._exposed
        if version != snapshot.version:
            self._exposed = (snapshot.version, exposed := snapshot.exposed())
        return exposed

    def _search(self, snapshot: Snapshot) -> NeighbourSearch:
        return NeighbourSearch(snapshot, semantic=self._engine.semantic, now=self._engine.clock())

    def _of_fields(self, record: Record, digest: str) -> tuple[Signal, ...]:
        if (signals := self._own.get(digest)) is None:
            if len(self._own) >= _MOST_KEPT:
                self._own.clear()
            signals = self._own[digest] = tuple(of_record.of_fields(record))
        return signals

    def _keep(self, snapshot: Snapshot, record: Record, close: list[Neighbour]) -> Compared:
        ids = frozenset({record.id, *(each.record.id for each in close)})
        signals = tuple(of_record.of_neighbours(record, close))
        kept = Compared(f"{record.state} {record.digest}", _meanings(record), ids, signals)
        with self._lock:
            if self._version == snapshot.version and len(self._kept) < _MOST_KEPT:
                self._kept[record.id] = kept
        return kept

    def _follow(self, snapshot: Snapshot) -> bool:
        """Forget what the commits since the last call may have changed. False if it is all forgotten."""
        with self._lock:
            if (before := self._version) == snapshot.version:
                return True
            changed = _changed(snapshot, before) if before and self._kept else None
            if changed is None:
                self._kept, self._version = {}, snapshot.version
                return False
            ids, texts = {each.id for each in changed}, unpaced(lambda: set(map(_meanings, changed)))
            self._kept = {
                key: kept
                for key, kept in self._kept.items()
                if ids.isdisjoint(kept.ids) and not any(_may_be_close(kept.meanings, each) for each in texts)
            }
            self._version = snapshot.version
            return True


def _changed(snapshot: Snapshot, before: tuple[str, object]) -> list[Record] | None:
    """Return both versions of each changed record, or None if that does not tell what has changed."""
    loader = snapshot.loader
    if before[1] != snapshot.version[1] or not loader.repository.has(before[0]):
        return None
    changes = loader.repository.changes(before[0], snapshot.commit)
    if len(changes) > _MOST_CHANGES_FOLLOWED or any(
        each.path.startswith(distinct.FOLDER) for each in changes
    ):
        return None
    versions = (
        loader.read_if_sound(path, blob.id) for path, old, new in changes for blob in (old, new) if blob
    )
    return list(filter(None, versions))


def _loaded(snapshot: Snapshot, subjects: Sequence[Record | Excerpt | str]) -> Iterator[Record]:
    ids = [each for each in subjects if isinstance(each, str)]
    by_id = {each.id: each for each in reversed(snapshot.with_ids(ids) if ids else [])}
    for subject in filter(None, (by_id.get(each) if isinstance(each, str) else each for each in subjects)):
        yield subject if isinstance(subject, Record) else snapshot.load(subject)


def _is_live(record: Record) -> bool:
    return record.state.undecided or record.state is State.APPROVED


def _meanings(record: Record) -> frozenset[str]:
    return frozenset(read(record.content).whole.by_meaning) - lexicon.COMMON


def _may_be_close(first: frozenset[str], second: frozenset[str]) -> bool:
    return len(first & second) >= _LEAST_SHARED * min(len(first), len(second))
