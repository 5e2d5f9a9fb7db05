"""Following code projects, and telling what became of the decisions that bind them."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from store.attribution import check, commit_hook
from store.attribution.chain import EventChain, chain
from store.attribution.check import Checked
from store.attribution.commit_hook import CommitHook, HookState
from store.attribution.decisions import followed
from store.attribution.figures import DEFAULT_DAYS, DEFAULT_GRACE_MINUTES, AttributionReport
from store.attribution.report import report
from store.attribution.scan import Scan, Scanned
from store.base import trails
from store.base.actors import Actor
from store.base.locks import SharedLock
from store.engine import Engine
from store.errors import InvalidInputError, NotFoundError, StoreError
from store.git.find_code import code_at
from store.index import lookup
from store.records.record import Record
from store.rules.permissions import Permission
from store.rules.visibility import EVERYTHING
from store.settings.projects import ENV_FILE, find_project, folder_for, repository_top, write_scope
from store.usage.commits import ProjectLog
from store.writing import violations
from store.writing.pipeline import WritePipeline

log = logging.getLogger(__name__)

_RUN_INIT = "Run `fava-tui init --trail TRAIL` in the code project."


class SetUp(NamedTuple):
    root: Path
    trail: str
    written: list[Path]
    # False for a folder that is not in a Git repository, and so has no commits to follow.
    followed: bool
    hook: CommitHook | None = None
    env_is_ignored: bool = True


class Attribution:
    """Methods act on the current project, or on the one around `start` where they take that folder."""

    def __init__(self, engine: Engine, writes: WritePipeline) -> None:
        self._engine = engine
        self._writes = writes
        self._scanning = SharedLock(engine.repository.local_dir / "scan.lock")

    def set_up(
        self,
        trail: str,
        *,
        write_env: bool = False,
        hook_command: Sequence[str] | None = None,
        remote: str | None = None,
    ) -> SetUp:
        """Give a project its trail, and follow its commits from now on. Doing it again keeps the epoch."""
        trail = trails.checked(trail)
        root = folder_for(trail)
        code = code_at(_top(root))
        if code and code.common_dir().resolve() == self._engine.repository.common_dir().resolve():
            raise InvalidInputError(f"{root} is the store itself.", _RUN_INIT)
        written = write_scope(root, trail, env_too=write_env, remote=remote)
        if code is None:
            return SetUp(root, trail, written, followed=False)
        projects, now = self._engine.projects, self._engine.clock().replace(microsecond=0)
        facts = projects.known().get(code.home, {})
        if root == code.root:
            facts = facts or self._from_before_a_move(code.home, trail)
            projects.remember(code.home, trail=trail, epoch=facts.get("epoch", now.isoformat()))
        elif not facts:
            return SetUp(root, trail, written, followed=False)
        hook = commit_hook.install(code, hook_command) if hook_command else None
        return SetUp(root, trail, written, followed=True, hook=hook, env_is_ignored=code.ignores(ENV_FILE))

    def hook_state(self) -> HookState | None:
        return commit_hook.examine(self._engine)

    def scan(self, *, start: Path | None = None, backfill: bool = False) -> Scanned:
        """Observe the commits not yet seen; with `backfill`, those from before `init` too."""
        root = _top(find_project(start).root)
        project = followed(self._engine.projects, root)
        if project is None:
            code_at(root)  # Raises the true cause, if it cannot be read.
            raise NotFoundError(f"This store does not follow {root}.", _RUN_INIT, code="no_project")
        with self._scanning.held(), project.code.reading():
            return Scan(self._engine, self._writes, project).run(backfill=backfill)

    def catch_up(self, start: Path | None = None) -> Scanned | None:
        """Scan in the background: do nothing outside a followed project, and only log a failure."""
        try:
            if not self._engine.read_only and followed(self._engine.projects, _top(start or Path.cwd())):
                return self.scan(start=start)
        except (StoreError, OSError) as error:
            log.warning("Cannot scan the project: %s", error)
        return None

    def check(self, revisions: str | None = None, *, trail: str | None = None) -> Checked:
        """Find forbidden texts added by `A..B`, by one commit, or by what the default branch lacks."""
        return check.check_change(lambda project: self.forbidding(str(project.trail)), revisions, trail)

    def forbidding(self, trail: str) -> list[Record]:
        """Return the decisions with forbidden texts that bind a trail's project now."""
        now = self._engine.clock()
        return self._engine.read(lambda snapshot: check.forbidding(snapshot, trail, now))

    def dismiss(self, actor: Actor, record_id: str, reason: str, *, commit: str | None = None) -> Record:
        """Close a record's open violations, or only that of one commit."""
        return self._writes.write(
            actor, Permission.DISMISS, lambda work: violations.dismiss(work, record_id, reason, commit)
        )

    def report(
        self,
        days: int = DEFAULT_DAYS,
        *,
        grace_minutes: int = DEFAULT_GRACE_MINUTES,
        decision: str | None = None,
    ) -> AttributionReport:
        """Report on every project that this machine follows."""
        only = None if decision is None else self._find(decision).id
        return report(self._engine, days, grace_minutes, only)

    def chain(self, record_id: str, *, most: int | None = 50) -> EventChain:
        """Return the events of one decision, with its latest `most` servings and as many commits."""
        return chain(self._engine.usage, self._find(record_id), most, self._engine.clock())

    def _from_before_a_move(self, home: Path, trail: str) -> dict[str, Any]:
        """Go on from this trail's project whose folder is gone, so that no commit since then is skipped."""
        for earlier, facts in reversed(self._engine.projects.known().items()):
            if facts.get("trail") == trail and not os.access(earlier, os.F_OK):
                ProjectLog(self._engine.usage, home).take_over(earlier)
                return facts
        return {}

    def _find(self, reference: str) -> Record:
        return self._engine.read(lambda snapshot: lookup.find_record(snapshot, EVERYTHING, reference))


def _top(folder: Path) -> Path:
    return repository_top(folder.resolve()) or folder
