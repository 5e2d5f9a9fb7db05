"""Which commit did what to which record. Built only when someone asks, so agents never pay for it."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from store.base.progress import Progress, tracked
from store.index.database import Connection, Database, read_at_tip
from store.index.describe import describe
from store.index.loader import RecordLoader
from store.index.schema import REVISION
from store.index.versions import Pair
from store.records.operation import BEYOND_RECORDS, Action, Change, Operation, Source, Version
from store.records.record import Record, Status, Verdict

T = TypeVar("T")

_SCHEMA = f"""
-- revision {REVISION}
CREATE TABLE operations (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, at REAL NOT NULL, actor TEXT NOT NULL, role TEXT,
    action TEXT NOT NULL, source TEXT NOT NULL, subject TEXT NOT NULL, reason TEXT, decided_by TEXT,
    label TEXT, undoes TEXT, via TEXT, is_answer INTEGER NOT NULL
);
CREATE INDEX operations_by_actor ON operations (actor);
CREATE INDEX operations_by_undone ON operations (undoes) WHERE undoes IS NOT NULL;
CREATE TABLE changes (
    seq INTEGER NOT NULL, position INTEGER NOT NULL, record_id TEXT NOT NULL COLLATE NOCASE,
    trail TEXT NOT NULL, action TEXT NOT NULL, title TEXT NOT NULL,
    old_path TEXT, old_blob TEXT, new_path TEXT, new_blob TEXT, old_facts TEXT, new_facts TEXT,
    PRIMARY KEY (seq, position)
) WITHOUT ROWID;
CREATE INDEX changes_by_record ON changes (record_id);
CREATE INDEX changes_by_trail ON changes (trail);
-- The facts of a version name its approval.
"""
_CHANGE_COLUMNS = "record_id, trail, changes.action, title, old_path, old_blob, new_path, new_blob"


class Facts(NamedTuple):
    """What an audit needs to know of one version, so that a replay reads no file."""

    status: Status
    digest: str
    verdict: Verdict | None
    reviewed_digest: str | None
    successor_id: str | None
    # Who approved it, how and when.
    approval: str | None


class Replayed(NamedTuple):
    commit: str
    source: Source
    role: str | None
    action: Action
    change: Change
    before: Facts | None
    after: Facts | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Criteria:
    """All conditions must hold; an empty one holds always."""

    trails: Collection[str] | None = None
    record_ids: Collection[str] = ()
    actor: str | None = None
    actor_parts: Collection[str] = ()
    actions: Collection[Action] = ()
    since: datetime | None = None
    until: datetime | None = None
    after_commit: str | None = None
    commit: str | None = None
    words: Collection[str] = ()
    changed_records: bool = False


class Timeline:
    """Questions about history, all answered as of one commit."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def newest_first(self, criteria: Criteria, limit: int = -1) -> list[Operation]:
        conditions = list(_conditions(criteria))
        where = " AND ".join(f"({clause})" for clause, _ in conditions) or "1"
        parameters = [value for _, values in conditions for value in values]
        query = f"SELECT * FROM operations WHERE {where} ORDER BY seq DESC LIMIT ?"
        return [self._operation(row) for row in self._db.execute(query, (*parameters, limit)).fetchall()]

    def undone(self) -> set[str]:
        """The commits whose undoing still stands."""
        undone: set[str] = set()
        query = "SELECT id, undoes FROM operations WHERE undoes IS NOT NULL ORDER BY seq DESC"
        for commit, target in self._db.execute(query):
            if commit not in undone:
                undone.add(target)
        return undone

    def count_undos(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM operations WHERE undoes IS NOT NULL").fetchone()[0])

    def trails(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT DISTINCT trail FROM changes")]

    def ids_like(self, part: str, limit: int) -> list[str]:
        """Ids that start or end with `part`, those of deleted records too."""
        query = """
            SELECT DISTINCT record_id FROM changes
            WHERE substr(record_id, 1, length(:part)) = :part COLLATE NOCASE
               OR substr(record_id, -length(:part)) = :part COLLATE NOCASE LIMIT :limit
        """
        return [found for (found,) in self._db.execute(query, {"part": part, "limit": limit})]

    def actors(self, role: str) -> list[str]:
        query = "SELECT DISTINCT actor FROM operations WHERE role = ? ORDER BY actor"
        return [name for (name,) in self._db.execute(query, (role,))]

    def ids_changed_by(self, commits: Collection[str]) -> set[str]:
        query = (
            "SELECT record_id FROM operations JOIN changes USING (seq) WHERE id IN (SELECT value FROM "
            "json_each(?))"
        )
        return {record_id for (record_id,) in self._db.execute(query, (json.dumps(list(commits)),))}

    def replay(self, record_ids: Collection[str] | None = None) -> Iterator[Replayed]:
        only = "" if record_ids is None else "WHERE record_id IN (SELECT value FROM json_each(?))"
        query = f"""
            SELECT id, source, role, operations.action, old_facts, new_facts, {_CHANGE_COLUMNS}
            FROM changes JOIN operations USING (seq) {only} ORDER BY seq, position
        """
        for commit, source, role, action, old, new, *change in self._db.execute(
            query, [json.dumps(list(record_ids or ()))] * bool(only)
        ):
            yield Replayed(
                commit, Source(source), role, Action(action), _change(change), _facts(old), _facts(new)
            )

    def _operation(self, row: tuple[Any, ...]) -> Operation:
        seq, commit, at, actor, role, action, source, subject, reason, decided_by, label, undoes, *rest = row
        changes = self._db.execute(
            f"SELECT {_CHANGE_COLUMNS} FROM changes WHERE seq = ? ORDER BY position", (seq,)
        )
        return Operation(
            commit=commit,
            at=datetime.fromtimestamp(at, UTC),
            actor=actor,
            role=role,
            action=Action(action),
            source=Source(source),
            subject=subject,
            reason=reason,
            decided_by=decided_by,
            label=label,
            undoes=undoes,
            via=rest[0],
            is_answer=bool(rest[1]),
            changes=tuple(map(_change, changes)),
        )


class HistoryIndex:
    def __init__(
        self, folder: Path, loader: RecordLoader, tip: Callable[[], str], progress: Progress | None
    ) -> None:
        self.database = Database(folder, "history", _SCHEMA, loader.layout.trails_dir)
        self._loader = loader
        self._tip = tip
        self._progress = progress

    def read(self, ask: Callable[[Timeline], T]) -> T:
        def at_tip(db: Connection) -> T:
            read_at_tip(db, self._tip, self._advance)
            return ask(Timeline(db))

        return self.database.use(at_tip)

    def _advance(self, db: Connection, old: str | None, new: str) -> None:
        repository = self._loader.repository
        if old and not repository.has(old):
            db.execute("DELETE FROM operations")
            db.execute("DELETE FROM changes")
            old = None
        # After a reset, or for a view of the past, some of what is indexed is not history.
        for commit in repository.commits_between(new, old) if old else ():
            db.execute("DELETE FROM changes WHERE seq = (SELECT seq FROM operations WHERE id = ?)", (commit,))
            db.execute("DELETE FROM operations WHERE id = ?", (commit,))
        for commit in tracked(repository.commits_between(old, new), "Indexing history", self._progress):
            _insert(db, *describe(self._loader, repository.commit(commit), self._progress))


def _insert(db: Connection, operation: Operation, steps: list[tuple[Change, Pair]]) -> None:
    seq = db.execute(
        "INSERT INTO operations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(operation.commit, operation.at.timestamp(), operation.actor, operation.role, operation.action),
            *(operation.source, operation.subject, operation.reason, operation.decided_by),
            *(operation.label, operation.undoes, operation.via, operation.is_answer),
        ),
    ).lastrowid
    db.executemany(
        "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (
                *(seq, position, change.record_id, change.trail, change.action, change.title),
                *(change.before or (None, None)),
                *(change.after or (None, None)),
                *map(_stored_facts, pair.records),
            )
            for position, (change, pair) in enumerate(steps)
        ],
    )


def _conditions(criteria: Criteria) -> Iterator[tuple[str, tuple[object, ...]]]:
    listed = "IN (SELECT value FROM json_each(?))"
    if criteria.trails is not None:
        yield f"seq IN (SELECT seq FROM changes WHERE trail {listed})", (json.dumps(list(criteria.trails)),)
    if ids := criteria.record_ids:
        yield f"seq IN (SELECT seq FROM changes WHERE record_id {listed})", (json.dumps(list(ids)),)
    if criteria.actions:
        yield f"action {listed}", (json.dumps(list(criteria.actions)),)
    if parts := criteria.actor_parts:
        yield " OR ".join(["instr(lower(actor), lower(?))"] * len(parts)), tuple(parts)
    simple = {
        "actor = ?": criteria.actor,
        "id = ?": criteria.commit,
        "at >= ?": criteria.since and criteria.since.timestamp(),
        "at <= ?": criteria.until and criteria.until.timestamp(),
        "seq > (SELECT seq FROM operations WHERE id = ?)": criteria.after_commit,
    }
    yield from ((clause, (value,)) for clause, value in simple.items() if value)
    changes = "SELECT 1 FROM changes WHERE changes.seq = operations.seq"
    if criteria.changed_records:
        # The rename of a trail that holds only retired records changes none of them.
        yield f"is_answer OR action {listed} OR EXISTS ({changes})", (json.dumps(BEYOND_RECORDS),)
    told = "id || ' ' || action || ' ' || actor || ' ' || coalesce(reason, '') || ' ' || coalesce(label, '')"
    for word in criteria.words:
        about = f"{changes} AND instr(lower(record_id || ' ' || title), lower(?))"
        yield f"instr(lower({told}), lower(?)) OR EXISTS ({about})", (word, word)


def _change(row: Any) -> Change:
    record_id, trail, action, title, old_path, old_blob, new_path, new_blob = row
    before = Version(old_path, old_blob) if old_path else None
    return Change(
        record_id, trail, Action(action), title, before, Version(new_path, new_blob) if new_path else None
    )


def _stored_facts(record: Record | None) -> str | None:
    if record is None:
        return None
    verdict, reviewed = (
        (record.review.verdict, record.review.digest)
        if record.review and not record.review.is_advice
        else (None, None)
    )
    approval = f"{given.reviewer} {given.kind} {given.at}" if (given := record.approval) else None
    successor_id = record.successor.id if record.successor else None
    return json.dumps(Facts(record.status, record.digest, verdict, reviewed, successor_id, approval))


def _facts(stored: str | None) -> Facts | None:
    if stored is None:
        return None
    status, digest, verdict, *rest = json.loads(stored)
    return Facts(Status(status), digest, verdict and Verdict(verdict), *rest)
