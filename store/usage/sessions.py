"""Questions about the sessions in the usage log, and what they were served."""

import json
from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from store.errors import UnavailableError
from store.usage.log import PACK, RECALL, UsageLog

_SERVED = "served JOIN servings ON servings.id = serving"


class UsageSession(NamedTuple):
    """One that crashed, or still runs, ends with its last event."""

    id: str
    project: Path
    started: datetime
    ended: datetime
    packed: frozenset[str]
    recalled: frozenset[str]


class Serving(NamedTuple):
    at: datetime
    via: str
    session: str
    agent: str
    rank: int
    form: str


class LastServed(NamedTuple):
    at: datetime
    ever_packed: bool


class Access(NamedTuple):
    times: int = 0
    last: float = 0


def sessions_until(usage: UsageLog, since: datetime) -> list[UsageSession]:
    """Those that lasted until `since` or longer."""
    recent = "coalesce(ended, last_event) >= ?"
    served: dict[tuple[str, bool], set[str]] = defaultdict(set)
    with usage.transaction() as db:
        query = f"SELECT id, project, started, coalesce(ended, last_event) FROM sessions WHERE {recent}"
        rows = db.execute(query, (since.timestamp(),)).fetchall()
        query = f"SELECT session, via, record_id FROM {_SERVED} JOIN sessions ON sessions.id = session"
        for session, via, record_id in db.execute(f"{query} WHERE {recent}", (since.timestamp(),)):
            served[session, via == PACK].add(record_id)
    return [
        UsageSession(
            session,
            Path(project),
            _moment(started),
            _moment(ended),
            packed=frozenset(served[session, True]),
            recalled=frozenset(served[session, False]),
        )
        for session, project, started, ended in rows
    ]


def servings_of(usage: UsageLog, record_id: str, limit: int | None) -> list[Serving]:
    """The newest ones, oldest first."""
    query = f"""
        SELECT at, via, session, agent, rank, form FROM {_SERVED} JOIN sessions ON sessions.id = session
        WHERE record_id = ? ORDER BY serving DESC LIMIT ?
    """
    with usage.transaction() as db:
        rows = db.execute(query, (record_id, limit or -1)).fetchall()
    return [Serving(_moment(at), *rest) for at, *rest in reversed(rows)]


def last_served(usage: UsageLog) -> dict[str, LastServed]:
    query = f"SELECT record_id, max(at), max(via = ?) FROM {_SERVED} GROUP BY record_id"
    with usage.transaction() as db:
        return {
            each: LastServed(_moment(at), bool(packed)) for each, at, packed in db.execute(query, (PACK,))
        }


def first_pack(usage: UsageLog) -> datetime | None:
    with usage.transaction() as db:
        (at,) = db.execute("SELECT min(at) FROM servings WHERE via = ?", (PACK,)).fetchone()
    return None if at is None else _moment(at)


def accesses(usage: UsageLog, ids: Collection[str]) -> dict[str, Access]:
    """How often, and when last, a search found each record. A log that cannot be read fails no search."""
    query = f"""
        SELECT record_id, count(*), max(at) FROM {_SERVED}
        WHERE record_id IN (SELECT value FROM json_each(?)) AND via = ? GROUP BY record_id
    """
    try:
        with usage.transaction() as db:
            rows = db.execute(query, (json.dumps(list(ids)), RECALL)).fetchall()
    except UnavailableError:
        return {}
    return {record_id: Access(times, last) for record_id, times, last in rows}


def start_of(usage: UsageLog, session: str) -> datetime | None:
    with usage.transaction() as db:
        row = db.execute("SELECT started FROM sessions WHERE id = ?", (session,)).fetchone()
    return _moment(row[0]) if row else None


def searches_in(usage: UsageLog, session: str) -> int:
    query = "SELECT count(*) FROM servings WHERE session = ? AND via = ?"
    with usage.transaction() as db:
        return int(db.execute(query, (session, RECALL)).fetchone()[0])


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
