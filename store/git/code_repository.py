"""Reading the repository of a code project, which is never written to."""

import heapq
import os
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from graphlib import TopologicalSorter
from pathlib import Path

import pygit2

from store.errors import UnavailableError
from store.git.repository import Commit, FileChange, Repository

_DEFAULT_BRANCHES = (
    "refs/remotes/origin/HEAD",
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
)
_NEVER_SOURCE = (".git", "node_modules")
# A wrong clock can put an old date on a new commit, so a walk goes on past this many in a row.
_OLD_COMMITS_PASSED = 5


class CodeRepository(Repository):
    """A code project's repository. It is found by its path, whatever `GIT_*` variables a hook inherits."""

    def __init__(self, raw: pygit2.Repository, root: Path) -> None:
        super().__init__(raw)
        self.root = root

    @property
    def home(self) -> Path:
        """Return the main working tree, under which all linked ones count as one project."""
        common = self.common_dir().resolve()
        return common.parent if common.name == ".git" else self.root

    @property
    def branch(self) -> str | None:
        return None if self.raw.head_is_detached or self.raw.head_is_unborn else self.raw.head.shorthand

    @property
    def is_shallow(self) -> bool:
        return bool(self.raw.is_shallow)

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (pygit2.GitError, KeyError) as error:
            raise UnavailableError(
                f"Cannot read the history of {self.root}: {error}.",
                "If it is a partial clone, clone it again without --filter. Otherwise run `git fsck` there.",
            ) from error

    def default_tips(self) -> list[str]:
        """Return the tips of the default branch, as the remote has it and as it is here."""
        return list(dict.fromkeys(filter(None, map(self.resolve, _DEFAULT_BRANCHES))))

    def commits_since(self, tips: Iterable[str], since: datetime, known: Container[str] = ()) -> list[Commit]:
        """Return the commits since a time that are not `known`: oldest first, but parents before children."""
        found: dict[str, Commit] = {}
        waiting = [(tip, 0) for tip in tips]
        while waiting:
            commit_id, old_in_a_row = waiting.pop()
            if commit_id in found or commit_id in known or old_in_a_row > _OLD_COMMITS_PASSED:
                continue
            commit = found[commit_id] = self.commit(commit_id)
            waiting += [(parent, old_in_a_row + 1 if commit.at < since else 0) for parent in commit.parents]
        return [commit for commit in _parents_first(found) if commit.at >= since]

    def own_changes(self, commit: Commit) -> list[FileChange]:
        """Return what a commit changed. A rename is two changes, and a merge omits what its parents made."""
        if self.is_cut_off(commit):
            return []
        first, *others = commit.parents or (None,)
        return [
            change
            for change in self.changes(first, commit.id)
            if all(self.blob_at(parent, change.path) != change.new for parent in others)
        ]

    def is_cut_off(self, commit: Commit) -> bool:
        """Return whether a shallow clone lacks the commit's parents, so that its changes are unknown."""
        return not commit.parents and b"\nparent " in self.read(commit.id).partition(b"\n\n")[0]

    def patch_id(self, commit: Commit) -> str:
        """Return an id that is equal for a commit and its rebased or cherry-picked copies."""
        if len(commit.parents) != 1:
            return commit.id
        return str(self.raw.diff(commit.parents[0], commit.id).patchid)

    def is_on_a_branch(self, commit_id: str) -> bool:
        """Return whether a branch, a tag or the HEAD of any working tree contains the commit."""
        common = self.common_dir()
        heads = [file.read_text().strip() for file in (common / "HEAD", *common.glob("worktrees/*/HEAD"))]
        tips = filter(None, map(self.resolve, (*heads, *self.raw.references)))
        return any(self.contains(tip, commit_id) for tip in tips)

    def files_on_disk(self) -> list[str]:
        """Return the project's files, sorted. In an ignored folder, only tracked files count."""
        found: set[str] = set()
        for folder, folders, names in os.walk(self.root):
            prefix = f"{Path(folder).relative_to(self.root).as_posix()}/".removeprefix("./")
            folders[:] = [
                name for name in folders if name not in _NEVER_SOURCE and not self.ignores(f"{prefix}{name}/")
            ]
            found.update(prefix + name for name in names)
        tracked = {change.path for change in self.changes(None, self.head())}
        return sorted(found | {path for path in tracked - found if os.path.lexists(self.root / path)})

    def ignores(self, path: str) -> bool:
        return bool(self.raw.path_is_ignored(path.encode(errors="replace").decode()))


def _parents_first(commits: dict[str, Commit]) -> Iterator[Commit]:
    order = TopologicalSorter({each.id: commits.keys() & each.parents for each in commits.values()})
    order.prepare()
    ready: list[tuple[datetime, str]] = []
    while order.is_active():
        for commit_id in order.get_ready():
            heapq.heappush(ready, (commits[commit_id].at, commit_id))
        _, oldest = heapq.heappop(ready)
        yield commits[oldest]
        order.done(oldest)
