"""Publishing a commit: one compare-and-swap of the ref, after which the working tree follows.

The steps, and what the next process does if this one dies after each:

1. Claim Git's lock on the staging area: release it.
2. Write the objects: nothing, they are unreachable.
3. Note the lag in the journal, and move the ref: remove the ref's lock file if it was left.
4. Write the working files: write those that still hold their old version.
5. Rewrite the staging area and release the lock: do that.
"""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import pygit2

from store.base.locks import LockBusyError, SharedLock
from store.base.progress import Progress
from store.errors import ConflictError, StoreError, UnavailableError
from store.git import reflog
from store.git.commits import Authorship, Files, build_commit
from store.git.detours import branch_left
from store.git.head import Head
from store.git.journal import Journal, Lag
from store.git.repository import Blob, FileChange, Repository
from store.git.staging import StagingArea
from store.git.stale_commits import StaleCommits
from store.git.working_files import WorkingFiles

log = logging.getLogger(__name__)

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
# A large staging area is rewritten once writes have stopped for so long, so that a burst shares one rewrite.
_STAGING_DELAY_SECONDS = 0.1
_LONGEST_BURST_SECONDS = 2.0
# How long a catch-up waits for a lock, whose holder will otherwise do that work.
_BRIEFLY_SECONDS = 0.2
# A background catch-up that shows no progress for so long is in a process that has been stopped.
_STALLED_SECONDS = 5.0


class _Background(NamedTuple):
    thread: threading.Thread
    stop: threading.Event


class Writer:
    def __init__(
        self, repository: Repository, progress: Progress | None = None, stale: StaleCommits | None = None
    ) -> None:
        self._repository = repository
        self._progress = progress
        self._stale = stale
        self._lock = SharedLock(repository.local_dir / "write.lock")
        self._background_lock = SharedLock(repository.local_dir / "staging.lock")
        self._journal = Journal(repository.local_dir / "journal")
        self._head = Head(repository)
        self._staging = StagingArea(repository)
        self._files = WorkingFiles(repository, repository.work_dir) if repository.work_dir else None
        # Set until the staging area has caught up, so that a stream of writes shares one thread.
        self._background: _Background | None = None
        # An item for each thread that waits for a turn.
        self._in_line: list[None] = []

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """Hold the write lock, with whatever an earlier writer left undone mended first.

        Git's lock is kept from one attempt at a commit to the next, so a person cannot win every time.
        """
        with contextlib.ExitStack() as waiting:
            self._in_line.append(None)
            waiting.callback(self._in_line.pop)
            with self._locked():
                waiting.close()
                try:
                    yield
                finally:
                    # The last in line catches up for all.
                    if not self._in_line:
                        with _left_for_the_next_writer():
                            self._catch_up_staging_soon()

    def commit(
        self, parent: str | None, files: Files, by: Authorship, merging: str | None = None
    ) -> str | None:
        """Commit on `parent` and return the id, or `None` if HEAD has moved on. Call it in a `turn`."""
        changes = [self._change(parent, path, data) for path, data in files.items()]
        build = partial(build_commit, self._repository, parent, files, by, merging, self._progress)
        return self._advance(parent, changes, build, by.message.partition("\n")[0])

    def fast_forward(self, parent: str, commit: str) -> str | None:
        """Move HEAD to a commit that already exists, in the same way as `commit`."""
        assert commit != parent
        return self._advance(parent, self._repository.changes(parent, commit), lambda: commit, "Fast-forward")

    def publish_restoration(self) -> None:
        """If HEAD has dropped writes, move it to the commit that puts them back, as any write does first."""
        while (head := self._repository.head()) and (restored := self._restored(head)) not in (None, head):
            with self.turn():
                self._claim()
                if self._repository.head() == head:
                    self._reach(restored)

    def settle(self) -> None:
        """Bring the working tree level with HEAD now, if it is not."""
        self._stop_background()
        if self._is_behind():
            with _left_for_the_next_writer():
                self._catch_up_staging_now()

    def finish(self) -> None:
        """Finish the catch-up that this writer began, or leave it to a writer that is still at work."""
        if self._stop_background():
            with _left_for_the_next_writer(), contextlib.suppress(LockBusyError):
                self._catch_up_staging_now(_BRIEFLY_SECONDS)
        else:
            self.recover()

    def recover(self) -> None:
        """Finish what a dead writer left undone, without waiting for a live one or doing its work."""
        if self._is_behind():
            with _left_for_the_next_writer(), contextlib.suppress(LockBusyError):
                stalled = self._journal.seconds_unchanged() > _STALLED_SECONDS
                with contextlib.nullcontext() if stalled else self._background_lock.held(0):
                    self._catch_up_staging_now(0)

    def _advance(
        self, parent: str | None, changes: list[FileChange], build: Callable[[], str], subject: str
    ) -> str | None:
        self._claim()
        if self._restored(self._repository.head()) != parent:
            return None
        changes = [change for change in changes if change.old != change.new]
        if self._files:
            self._files.refuse_if_edited(changes)
        commit = build()
        return commit if self._reach(parent) and self._publish(parent, commit, changes, subject) else None

    def _claim(self) -> None:
        self._refuse_during_git_operation()
        if self._files:
            if self._staging.pauses.is_due():
                self._catch_up_staging_now()
                self._staging.pauses.wait()
            self._staging.claim()

    def _restored(self, head: str | None) -> str | None:
        return self._stale.restored(head) if self._stale and head else head

    def _reach(self, commit: str | None) -> bool:
        """Return whether HEAD is at `commit`, after publishing it if it is the restoration of HEAD."""
        head = self._repository.head()
        if commit is None or self._restored(head) != commit:
            return head == commit
        # The working files already hold what it puts back.
        return head == commit or self._publish(head, commit, [], "Restore")

    @contextlib.contextmanager
    def _locked(self, patience: float | None = None) -> Iterator[None]:
        with _disk_errors(), self._lock.held(patience):
            self._mend()
            yield

    def _change(self, parent: str | None, path: str, data: bytes | Blob | None) -> FileChange:
        new = Blob(str(pygit2.hash(data)), 0o100644) if isinstance(data, bytes) else data
        return FileChange(path, self._repository.blob_at(parent, path), new)

    def _publish(self, parent: str | None, commit: str, changes: list[FileChange], subject: str) -> bool:
        earlier = self._journal.read()
        staged_at = earlier.staged_at if earlier else parent
        self._journal.write(Lag(staged_at, parent, publishing=commit))
        if not self._head.move(parent, commit, subject):
            self._journal.write(earlier) if earlier else self._journal.clear()
            return False
        # The write has succeeded, so nothing from here on may report that it failed.
        with _left_for_the_next_writer():
            if self._files:
                self._files.follow(changes)
            self._journal.write(Lag(staged_at, commit))
            if self._files:
                reflog.note_write(self._repository, parent, commit, subject)
        return True

    def _mend(self) -> None:
        lag = self._journal.read()
        head = self._repository.head()
        if lag is None or (lag.checked_out_at == head and not lag.publishing):
            return
        if lag.publishing:
            self._head.remove_abandoned_lock(lag.publishing)
        if self._files:
            # Not to a stale commit, which would remove the files that it dropped.
            wanted = self._restored(head)
            self._files.follow(self._repository.changes(self._if_present(lag.checked_out_at), wanted))
        self._journal.write(Lag(lag.staged_at, head))

    def _is_behind(self) -> bool:
        return self._journal.exists() or self._staging.is_claimed

    def _catch_up_staging_soon(self) -> None:
        """Catch up at once if that is quick, and otherwise in a thread, so that the caller need not wait."""
        if self._journal.read() is None or self._staging.is_quick_to_rewrite:
            self._catch_up_staging_now()
        elif self._background is None or not self._background.thread.is_alive():
            stop = threading.Event()
            # Not a daemon, so that the process does not exit while it holds Git's lock.
            thread = threading.Thread(target=self._catch_up_staging_until, args=[stop], daemon=False)
            self._background = _Background(thread, stop)
            thread.start()

    def _catch_up_staging_now(self, patience: float | None = None) -> None:
        with self._locked(patience):
            while not self._catch_up_staging("staging-inline", patience):
                pass
            self._release()

    def _catch_up_staging_until(self, stop: threading.Event) -> None:
        with _left_for_the_next_writer():
            while not stop.is_set():
                try:
                    with self._background_lock.held(_BRIEFLY_SECONDS):
                        delay = _STAGING_DELAY_SECONDS
                        while not self._wait_for_a_lull(stop, delay):
                            began = time.monotonic()
                            level = self._catch_up_staging("staging-background", _BRIEFLY_SECONDS)
                            # Git's lock is kept for about as long as a Git command that has just read the
                            # old staging area needs to reach it, so that the command fails instead.
                            delay = time.monotonic() - began if level else _STAGING_DELAY_SECONDS
                except LockBusyError:
                    if not threading.main_thread().is_alive():
                        return

    def _wait_for_a_lull(self, stop: threading.Event, delay: float) -> bool:
        """Return whether the catch-up was stopped meanwhile."""
        deadline = time.monotonic() + _LONGEST_BURST_SECONDS
        while not stop.wait(delay):
            delay = min(
                _STAGING_DELAY_SECONDS - self._journal.seconds_unchanged(), deadline - time.monotonic()
            )
            if delay <= 0:
                return False
        return True

    def _catch_up_staging(self, scratch_name: str, patience: float | None) -> bool:
        """Do one round, the slow part without the write lock. Return whether the staging area is level.

        A round that finds nothing to do releases Git's lock.
        """
        with self._locked(patience):
            lag, head = self._journal.read(), self._repository.head()
            if lag is None or head is None or self._files is None:
                self._release()
                return True
            self._staging.claim(wait=patience != 0)
        prepared = self._staging.prepare(self._if_present(lag.staged_at), head, self._files, scratch_name)
        with self._locked(patience):
            latest = self._journal.read()
            if latest is None or latest.staged_at != lag.staged_at:
                return False
            self._staging.install(prepared)
            if self._repository.head() != head:
                self._journal.write(latest._replace(staged_at=head))
                return False
            self._journal.clear()
            return True

    def _stop_background(self) -> bool:
        """Stop the background catch-up, and return whether there was one."""
        background, self._background = self._background, None
        if background:
            background.stop.set()
            background.thread.join()
        return background is not None

    def _release(self) -> None:
        background, self._background = self._background, None
        if background:
            background.stop.set()
        self._journal.clear()
        self._staging.release()

    def _if_present(self, commit: str | None) -> str | None:
        return commit if commit and self._repository.has(commit) else None

    def _refuse_during_git_operation(self) -> None:
        # Aborting one of these resets HEAD, which would drop a write that we had acknowledged.
        for name, operation in _UNFINISHED.items():
            if (self._repository.git_dir / name).exists():
                raise ConflictError(
                    f"A `git {operation}` is unfinished in the store.",
                    "Finish or abort it, then try again.",
                    code="git_operation_unfinished",
                )
        if branch_left(self._repository):
            raise ConflictError(
                "An earlier commit is checked out in the store, and a write there would be lost.",
                "Go back with `git switch -`, or make it a branch with `git switch -c NAME`.",
                code="git_operation_unfinished",
            )


@contextlib.contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except (OSError, pygit2.GitError) as error:
        raise UnavailableError(
            f"Cannot write to the store: {error}.",
            "Check its free space and permissions, then try again.",
            code="write_failed",
        ) from error


@contextlib.contextmanager
def _left_for_the_next_writer() -> Iterator[None]:
    try:
        yield
    except (OSError, pygit2.GitError, StoreError) as error:
        log.warning("The working tree trails HEAD until the next write: %s", error)
