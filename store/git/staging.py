"""Git's own index file, `.git/index`, here called the staging area to tell it from our search index.

While it lags HEAD, a person's `git commit` would delete our newest records. So we hold Git's lock on
it from before the ref moves until it has caught up. A Git command that read it before that can still
write its stale copy back, which the next catch-up corrects, or commit it, which `stale_commits` corrects.
"""

import contextlib
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import pygit2

from store.errors import UnavailableError
from store.git import reflog
from store.git.pauses import Pauses
from store.git.repository import FileChange, Repository
from store.git.staged_entries import ByProgram, Entries, InMemory
from store.git.working_files import WorkingFiles

_OUR_MARK = b"Held by fava-tui. Do not delete it: any fava-tui command finishes the work and releases it.\n"
_PATIENCE_SECONDS = 3.0
# About 2,000 files, or 4 ms to rewrite.
_QUICK_BYTES = 256 * 1024
# About 200,000 files.
_HUGE_BYTES = 24 * 2**20


class StagingArea:
    """Every method but `prepare` needs the store's write lock."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._file = repository.git_dir / "index"
        self._lock = repository.git_dir / "index.lock"
        self.pauses = Pauses(repository.local_dir / "pauses", self._file)

    @property
    def is_quick_to_rewrite(self) -> bool:
        return self._size <= _QUICK_BYTES

    @property
    def is_claimed(self) -> bool:
        try:
            with self._lock.open("rb") as lock:
                return lock.read(len(_OUR_MARK)) == _OUR_MARK
        except FileNotFoundError:
            return False

    def claim(self, *, wait: bool = True) -> None:
        """Take Git's lock, or share it with the process of ours that has it."""
        if self.is_claimed:
            return
        deadline = time.monotonic() + (_PATIENCE_SECONDS if wait else 0)
        while not self._create_lock():
            if time.monotonic() >= deadline:
                raise UnavailableError(
                    f"A Git command holds {self._lock}.",
                    "Let it finish. If none is running, delete that file.",
                    code="git_locked",
                )
            time.sleep(0.001)
        self.pauses.claimed()

    def release(self) -> None:
        if self.is_claimed:
            self._lock.unlink()
            self.pauses.released()

    def prepare(self, base: str | None, tip: str, files: WorkingFiles, name: str) -> Path:
        """Write a copy that has the changes from `base` to `tip`, and whatever else a person staged."""
        copy = self._repository.local_dir / name
        if self._size > _HUGE_BYTES:
            # Without Git, or if it finds the file damaged, libgit2 has a try.
            with contextlib.suppress(FileNotFoundError, UnavailableError):
                self._update(ByProgram(self._repository, self._copied_to(copy)), base, tip, files)
                return copy
        try:
            entries = InMemory(self._copied_to(copy))
        except (FileNotFoundError, pygit2.GitError):
            # Missing, or in a form that libgit2 cannot read: list the whole commit afresh.
            copy.unlink(missing_ok=True)
            entries, base = InMemory(copy), None
        self._update(entries, base, tip, files)
        return copy

    def install(self, prepared: Path) -> None:
        prepared.replace(self._file)

    @property
    def _size(self) -> int:
        return self._file.stat().st_size if self._file.exists() else 0

    def _copied_to(self, copy: Path) -> Path:
        copy.unlink(missing_ok=True)
        copy.with_name(f"{copy.name}.lock").unlink(missing_ok=True)
        return shutil.copyfile(self._file, copy)

    def _update(self, entries: Entries, base: str | None, tip: str, files: WorkingFiles) -> None:
        stale = list(self._stale(entries, base, tip, files)) if base else []
        entries.write((*self._repository.changes(base, tip), *stale))

    def _stale(self, entries: Entries, base: str, tip: str, files: WorkingFiles) -> Iterator[FileChange]:
        """Yield what the entries lack of our writes up to `base`, back to the last write that they have."""
        repository = self._repository
        for move in reflog.recent_writes(repository, base):
            if not all(map(repository.has, filter(None, (move.old, move.new)))):
                return
            changes = repository.changes(move.old, move.new)
            staged = entries.staged([change.path for change in changes])
            if any(new and staged.get(path) == new for path, _, new in changes):
                return
            for path, old, _ in changes:
                wanted = repository.blob_at(tip, path)
                if staged.get(path) == old != wanted and files.did_not_follow(FileChange(path, wanted, old)):
                    yield FileChange(path, old, wanted)

    def _create_lock(self) -> bool:
        mark = self._repository.local_dir / "lock-mark"
        if not mark.exists() or mark.read_bytes() != _OUR_MARK:
            mark.write_bytes(_OUR_MARK)
        try:
            try:
                # A link appears with its content, so no crash leaves a lock that we cannot tell is ours.
                os.link(mark, self._lock)
            except (PermissionError, NotImplementedError):
                with self._lock.open("xb") as lock:  # A file system without hard links.
                    lock.write(_OUR_MARK)
        except FileExistsError:
            return False
        return True
