"""Putting back the writes that a person's `git commit` dropped by accident.

Git reads its staging area before it locks it, so a commit can pair our newest commit, as its parent,
with a staging area from before that write. No lock of ours can prevent that. Such a commit takes files
back to what they were before our recent writes, while the working files still hold what we wrote.
A deliberate `git rm`, `git revert` or edit changes the working files too.
"""

import logging
from typing import NamedTuple

import pygit2

from store.git import reflog
from store.git.commits import Authorship, build_commit
from store.git.repository import Blob, Repository
from store.git.working_files import WorkingFiles

log = logging.getLogger(__name__)


class Messages(NamedTuple):
    restore: str
    # For the merge that takes in the commit which an amend replaced.
    merge: str


class _SinceWrite(NamedTuple):
    # Where our last write left HEAD.
    written: str
    # A person's moves after that, newest first.
    moves: list[reflog.HeadMove]


class StaleCommits:
    def __init__(self, repository: Repository, messages: Messages) -> None:
        self._repository = repository
        self._messages = messages
        self._files = WorkingFiles(repository, repository.work_dir) if repository.work_dir else None
        self._latest = ("", "")

    def tip(self) -> str | None:
        """Return HEAD with dropped writes restored, or our last write if this user cannot write here."""
        if (head := self._repository.head()) is None:
            return None
        try:
            return self.restored(head)
        except (OSError, pygit2.GitError) as error:
            log.info("Cannot restore what %s dropped: %s", head, error)
            return self._last_written(head)

    def restored(self, head: str) -> str:
        """Return `head`, or a commit on top of it that puts back what was dropped.

        It takes no lock and moves no ref, and every process builds the same commit.
        """
        asked, answer = self._latest
        if asked == head and (answer == head or self._repository.has(answer)):
            return answer
        answer = head
        if since := self._since_write(head):
            dropped = self._dropped(since.written, head)
            # If a writer has gone on meanwhile, the working files were those of a later commit.
            if (now := self._repository.head()) and self._last_written(now) != since.written:
                return self.restored(now)
            if dropped:
                answer = self._restoring(head, since, dropped)
        self._latest = (head, answer)
        return answer

    def _last_written(self, head: str) -> str:
        return next((move.new for move in reflog.recent_writes(self._repository, head)), head)

    def _since_write(self, head: str) -> _SinceWrite | None:
        """Return `None` unless a person has committed since our last write, and has not reset past it."""
        moves: list[reflog.HeadMove] = []
        for move in reflog.moves_up_to(self._repository, head):
            if move.is_ours:
                break
            moves.append(move)
        else:
            return None
        written = move.new
        if not any(each.command.startswith("commit") for each in moves) or not self._repository.has(written):
            return None
        jumps = (each.new for each in moves if each.command in ("reset", "checkout") and each.old != each.new)
        jump = next(jumps, written)
        if not (self._repository.has(jump) and self._repository.contains(jump, written)):
            return None
        return _SinceWrite(written, moves)

    def _dropped(self, written: str, head: str) -> dict[str, Blob | None]:
        repository = self._repository
        suspects = {
            change.path: change
            for change in repository.changes(written, head)
            if self._files and self._files.did_not_follow(change)
        }
        dropped = {}
        for move in reflog.recent_writes(repository, head):
            if not suspects or not all(map(repository.has, filter(None, (move.old, move.new)))):
                break
            for path, before, _ in repository.changes(move.old, move.new):
                if path in suspects and suspects[path].new == before:
                    dropped[path] = suspects.pop(path).old
        return dropped

    def _restoring(self, head: str, since: _SinceWrite, dropped: dict[str, Blob | None]) -> str:
        repository = self._repository
        by = Authorship("fava-tui", repository.commit(head).at, self._messages.restore)
        restored = build_commit(repository, head, dropped, by)
        amended = any(move.command == "commit (amend)" for move in since.moves)
        if not amended or repository.contains(head, since.written):
            return restored
        # An amend also drops our commit itself, with its author, its reason and its signature.
        by = by._replace(message=self._messages.merge)
        return build_commit(repository, restored, {}, by, merging=since.written)
