"""The code commits that this machine has observed, and how each stood to the decisions that it touched."""

import json
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from store.usage.log import UsageLog


class ObservedCommit(NamedTuple):
    """`patch_id` is worked out only for a commit that has a verdict."""

    id: str
    at: datetime
    author: str
    subject: str
    branch: str | None
    patch_id: str | None
    files: tuple[str, ...]
    reverts: tuple[str, ...]
    backfill: bool


class CommitMatch(NamedTuple):
    record_id: str
    violates: bool
    project: Path
    commit: ObservedCommit


class ProjectLog:
    def __init__(self, usage: UsageLog, project: Path) -> None:
        self._usage = usage
        self._project = str(project)

    def observed(self, before: datetime | None = None) -> set[str]:
        limit = before.timestamp() if before else float("inf")
        return set(self._column("SELECT id FROM commits WHERE project = ? AND at < ?", limit))

    def add(self, commit: ObservedCommit, violates: Mapping[str, bool]) -> None:
        values = commit._asdict() | {
            "project": self._project,
            "at": commit.at.timestamp(),
            "files": json.dumps(commit.files),
            "reverts": json.dumps(commit.reverts),
        }
        statement = f"""
            INSERT INTO commits ({", ".join(values)}) VALUES ({", ".join("?" * len(values))})
            ON CONFLICT DO UPDATE SET patch_id = coalesce(excluded.patch_id, patch_id) RETURNING row
        """
        with self._usage.transaction() as db:
            [(row,)] = db.execute(statement, tuple(values.values())).fetchall()
            db.executemany(
                "INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?)",
                [(row, *each) for each in violates.items()],
            )

    def conformed_to(self, commit_id: str) -> list[str]:
        """Return the decisions that a commit was judged to conform to."""
        query = "SELECT record_id FROM commits JOIN verdicts USING (row) WHERE project = ? AND id = ?"
        return self._column(f"{query} AND NOT violates", commit_id)

    def violated_by(self, commit_id: str) -> list[str]:
        query = "SELECT record_id FROM commits JOIN verdicts USING (row) WHERE project = ? AND id = ?"
        return self._column(f"{query} AND violates", commit_id)

    def reverted_by(self, commit_id: str) -> list[str]:
        lists = self._column("SELECT reverts FROM commits WHERE project = ? AND id = ?", commit_id)
        return [target for each in lists for target in json.loads(each)]

    def with_patch(self, patch_id: str) -> list[str]:
        return self._column("SELECT id FROM commits WHERE project = ? AND patch_id = ?", patch_id)

    def copies(self, commit_id: str) -> list[str]:
        """Return the commits that make the same change, this one included, if it was judged here."""
        query = """
            SELECT copy.id FROM commits AS original JOIN commits AS copy USING (project, patch_id)
            WHERE project = ? AND original.id = ?
        """
        return self._column(query, commit_id)

    def judged(self) -> set[str]:
        """Return the decisions that every observed commit has been judged against."""
        return set(self._column("SELECT record_id FROM judged WHERE project = ?"))

    def mark_judged(self, record_ids: Collection[str]) -> None:
        with self._usage.transaction() as db:
            db.execute("DELETE FROM judged WHERE project = ?", (self._project,))
            db.executemany("INSERT INTO judged VALUES (?, ?)", [(self._project, each) for each in record_ids])

    def take_over(self, earlier: Path) -> None:
        """Make what was logged of the project at its earlier path its own."""
        paths = {"new": self._project, "old": str(earlier)}
        inside = "project = :old OR substr(project, 1, length(:old) + 1) = :old || '/'"
        with self._usage.transaction() as db:
            for table in ("commits", "judged"):
                db.execute(f"UPDATE OR IGNORE {table} SET project = :new WHERE project = :old", paths)
            db.execute(
                f"UPDATE sessions SET project = :new || substr(project, length(:old) + 1) WHERE {inside}",
                paths,
            )

    def _column(self, query: str, *parameters: object) -> list[str]:
        return [value for (value,) in self._usage.rows(query, self._project, *parameters)]


def matches_since(usage: UsageLog, since: datetime) -> list[CommitMatch]:
    return _matches(usage, "at >= ?", since.timestamp(), None)


def matches_of(usage: UsageLog, record_id: str, limit: int | None) -> list[CommitMatch]:
    return _matches(usage, "record_id = ?", record_id, limit)


def _matches(usage: UsageLog, condition: str, value: object, limit: int | None) -> list[CommitMatch]:
    """Return the latest `limit` matches that meet the condition, oldest first."""
    query = f"""
        SELECT record_id, violates, project, row FROM verdicts JOIN commits USING (row)
        WHERE {condition} ORDER BY at DESC, row DESC LIMIT ?
    """
    found = usage.rows(query, value, limit or -1)
    columns = ", ".join(ObservedCommit._fields)
    query = f"SELECT row, {columns} FROM commits WHERE row IN (SELECT value FROM json_each(?))"
    rows = usage.rows(query, json.dumps([each[-1] for each in found]))
    commits = {row: _observed(values) for row, *values in rows}
    return [
        CommitMatch(record_id, bool(violates), Path(project), commits[row])
        for record_id, violates, project, row in reversed(found)
    ]


def _observed(values: list[Any]) -> ObservedCommit:
    commit_id, at, author, subject, branch, patch_id, files, reverts, backfill = values
    paths, targets = tuple(json.loads(files)), tuple(json.loads(reverts))
    moment = datetime.fromtimestamp(at, UTC)
    return ObservedCommit(
        commit_id, moment, author, subject, branch, patch_id, paths, targets, bool(backfill)
    )
