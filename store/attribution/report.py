"""Joining what sessions were served with what was committed meanwhile."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from store.attribution.decisions import FollowedProject, all_followed
from store.attribution.figures import AttributionReport, Coverage, DecisionRow, Episode, Rate
from store.base.progress import tracked
from store.engine import Engine
from store.errors import InvalidInputError
from store.index import health_facts
from store.index.snapshot import Snapshot
from store.records.excerpt import Excerpt
from store.records.record import Record
from store.usage import commits as usage_commits, sessions as usage_sessions
from store.usage.commits import CommitMatch, ProjectLog
from store.usage.log import UsageLog
from store.usage.sessions import UsageSession
from store.writing.violations import Outcome

_MOST_DAYS = 36_500
_MOST_GRACE_MINUTES = 7 * 24 * 60


def report(engine: Engine, days: int, grace_minutes: int, only: str | None) -> AttributionReport:
    """With `only`, a full id, every figure except `observed` is about that one decision."""
    if not (1 <= days <= _MOST_DAYS and 0 <= grace_minutes <= _MOST_GRACE_MINUTES):
        raise InvalidInputError(
            "The period or the grace is out of range.",
            f"Give 1 to {_MOST_DAYS:,} days, and 0 to {_MOST_GRACE_MINUTES:,} minutes.",
        )
    now, projects = engine.clock(), all_followed(engine.projects)
    since, grace = now - timedelta(days=days), timedelta(minutes=grace_minutes)
    join = _SessionsAndCommits(engine.usage, engine.projects.known(), since, grace, only)
    ids = {only} if only else {*join.matches, *join.packed}
    found = engine.read(lambda snapshot: _decisions(snapshot, ids, violated_too=not only))
    loaded = map(engine.loader.load, tracked(found, "Reading decisions", engine.report))
    records = [record for record in loaded if record.was_approved]
    episodes = {record.id: join.episodes(record) for record in records}
    rows = [join.row(record, episodes[record.id]) for record in records]
    rows.sort(key=lambda row: (-row.open, -row.violate, -row.undone, -row.attributed, -row.sessions_packed))
    listed = sorted((each for own in episodes.values() for each in own), key=lambda each: each.violation.at)
    return AttributionReport(
        since=since,
        until=now,
        days=days,
        grace_minutes=grace_minutes,
        projects=tuple(project.code.home for project in projects),
        coverage=join.coverage(),
        follow_through=Rate(sum(row.conform for row in rows), sum(row.attributed for row in rows)),
        undone=Rate(sum(row.undone for row in rows), len(listed)),
        observed=_observed(engine.usage, projects),
        rows=tuple(rows),
        episodes=tuple(reversed(listed)),
    )


class _SessionsAndCommits:
    def __init__(
        self, usage: UsageLog, roots: Collection[Path], since: datetime, grace: timedelta, only: str | None
    ) -> None:
        self._since = since
        self.matches: dict[str, list[CommitMatch]] = defaultdict(list)
        self._backfilled: set[str] = set()
        for match in usage_commits.matches_since(usage, since):
            if match.commit.backfill:
                self._backfilled.add(match.commit.id)
            elif only in (None, match.record_id):
                self.matches[match.record_id].append(match)
        self._grace = grace
        self._roots = roots
        self._sessions = usage_sessions.sessions_since(usage, since - grace)
        self._started = [session for session in self._sessions if session.started >= since]
        self.packed: dict[str, list[UsageSession]] = defaultdict(list)
        for session in self._sessions:
            for record_id in session.packed:
                self.packed[record_id].append(session)

    def coverage(self) -> Coverage:
        packed = {each.id for each in self._started if self._has_a_commit(each, each.packed)}
        recalled = {each.id for each in self._started if self._has_a_commit(each, each.recalled)}
        return Coverage(
            *(Rate(len(ids), len(self._started)) for ids in (packed | recalled, packed, recalled))
        )

    def episodes(self, record: Record) -> list[Episode]:
        return [
            Episode(record.id, each, Outcome.within(record, each))
            for each in record.violations
            if each in record.open_violations
            or (each.at >= self._since and each.commit not in self._backfilled)
        ]

    def row(self, record: Record, episodes: Sequence[Episode]) -> DecisionRow:
        sessions, matches = self.packed.get(record.id, []), self.matches.get(record.id, [])
        attributed = [match for match in matches if any(self._was_during(each, match) for each in sessions)]
        violate = _changes([match for match in attributed if match.violates])
        return DecisionRow(
            record_id=record.id,
            trail=record.trail,
            title=record.title,
            state=record.state,
            sessions_packed=len(sessions),
            matched=_changes(matches),
            attributed=_changes(attributed),
            conform=_changes(attributed) - violate,
            violate=violate,
            open=len(record.open_violations),
            undone=sum(each.outcome is Outcome.UNDONE for each in episodes),
        )

    def _has_a_commit(self, session: UsageSession, served: frozenset[str]) -> bool:
        return any(
            self._was_during(session, match) for each in served for match in self.matches.get(each, ())
        )

    def _was_during(self, session: UsageSession, match: CommitMatch) -> bool:
        """A session that ran in one followed project gets no credit for a commit in another."""
        in_window = session.started.replace(microsecond=0) <= match.commit.at <= session.ended + self._grace
        return in_window and (session.project == match.project or session.project not in self._roots)


def _changes(matches: Sequence[CommitMatch]) -> int:
    return len({match.commit.patch_id or match.commit.id for match in matches})


def _decisions(snapshot: Snapshot, ids: set[str], *, violated_too: bool) -> list[Excerpt]:
    found = snapshot.with_ids(ids) + (health_facts.violated(snapshot) if violated_too else [])
    return sorted({each.id: each for each in reversed(found)}.values(), key=lambda each: each.id)


def _observed(usage: UsageLog, projects: Sequence[FollowedProject]) -> Rate:
    seen = total = 0
    for code, _, epoch in projects:
        with code.reading():
            tips = code.default_tips() or filter(None, [code.head()])
            commits = {commit.id for commit in code.commits_since(tips, epoch)}
        seen += len(commits & ProjectLog(usage, code.home).observed())
        total += len(commits)
    return Rate(seen, total)
