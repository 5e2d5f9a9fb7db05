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
from pygit2.enums import FileMode

from store.errors import UnavailableError
from store.git import reflog
from store.git.pauses import Pauses
from store.git.repository import Blob, FileChange, Repository
from store.git.working_files import WorkingFiles

_OUR_MARK = b"Held by fava-tui. Do not delete it: any fava-tui command finishes the work and releases it.\n"
_PATIENCE_SECONDS = 3.0
# About 2,000 files, or 4 ms to rewrite.
_QUICK_BYTES = 256 * 1024


class StagingArea:
    """Every method but `prepare` needs the store's write lock."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._file = repository.git_dir / "index"
        self._lock = repository.git_dir / "index.lock"
        self.pauses = Pauses(repository.local_dir / "pauses", self._file)

    @property
    def is_quick_to_rewrite(self) -> bool:
        return not self._file.exists() or self._file.stat().st_size <= _QUICK_BYTES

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
        copy.unlink(missing_ok=True)
        copy.with_name(f"{name}.lock").unlink(missing_ok=True)
        try:
            shutil.copyfile(self._file, copy)
            entries = pygit2.Index(str(copy))
        except (FileNotFoundError, pygit2.GitError):
            # Missing, or in a form that libgit2 cannot read: list the whole commit afresh.
            copy.unlink(missing_ok=True)
            entries, base = pygit2.Index(str(copy)), None
        stale = list(self._stale(entries, base, tip, files)) if base else []
        for path, _, new in (*self._repository.changes(base, tip), *stale):
            if new:
                entries.add(pygit2.IndexEntry(path, pygit2.Oid(hex=new.id), FileMode(new.mode)))
            elif path in entries:
                entries.remove(path)
        entries.write()
        return copy

    def install(self, prepared: Path) -> None:
        prepared.replace(self._file)

    def _stale(self, entries: pygit2.Index, base: str, tip: str, files: WorkingFiles) -> Iterator[FileChange]:
        """Yield what the entries lack of our writes up to `base`, back to the last write that they have."""
        repository = self._repository
        for move in reflog.recent_writes(repository, base):
            if not all(map(repository.has, filter(None, (move.old, move.new)))):
                return
            changes = repository.changes(move.old, move.new)
            if any(new and _staged(entries, path) == new for path, _, new in changes):
                return
            for path, old, _ in changes:
                wanted = repository.blob_at(tip, path)
                if _staged(entries, path) == old != wanted and files.did_not_follow(
                    FileChange(path, wanted, old)
                ):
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


def _staged(entries: pygit2.Index, path: str) -> Blob | None:
    with contextlib.suppress(KeyError):
        entry = entries[path]
        return Blob(str(entry.id), entry.mode)
    return None
