"""The files that people see. They follow each commit, except where a person has edited them."""

import contextlib
import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from store.base.text import one_line
from store.errors import ConflictError
from store.git.repository import Blob, FileChange, Repository


class WorkingFiles:
    def __init__(self, repository: Repository, root: Path) -> None:
        self._repository = repository
        self._root = root.resolve()

    def refuse_if_edited(self, changes: Collection[FileChange]) -> None:
        removed = {self._root / change.path for change in changes if change.new is None}
        for change in changes:
            if not (self._may_replace(change) or (change.old is None and self._makes_way(change, removed))):
                raise ConflictError(
                    f"{one_line(change.path)} has changes that are not committed.",
                    "Commit them, or discard them with `git restore`, then try again.",
                    code="uncommitted_edit",
                )

    def follow(self, changes: Iterable[FileChange]) -> None:
        """Bring each file to its new version. This is safe to repeat after a crash."""
        # Removals first, since a folder may be making way for a file.
        for change in sorted(changes, key=lambda change: change.new is not None):
            if not self._may_replace(change):
                continue
            if change.new is None:
                self._remove(self._root / change.path)
            elif change.new.is_file:
                self._write(self._root / change.path, change.new)

    def did_not_follow(self, change: FileChange) -> bool:
        """Return whether the file is as it was before the change, or is still there despite its removal."""
        file = self._root / change.path
        if not os.path.lexists(file):
            return change.old is None
        if file.is_symlink() or not file.is_file() or change.old is None:
            return False
        if change.new is None:
            return True
        found = file.read_bytes()
        return self._is_version(found, change.old) and not self._is_version(found, change.new)

    def _may_replace(self, change: FileChange) -> bool:
        file = self._root / change.path
        leaves_the_tree = file.resolve() != file or ".git" in change.path.lower().split("/")
        if leaves_the_tree:
            return False
        try:
            found = file.read_bytes()
        except FileNotFoundError:
            # A link in the store is never made here, so its absence is no edit.
            return change.old is None or change.new is None or not change.old.is_file
        except (IsADirectoryError, NotADirectoryError):
            return False
        return self._is_version(found, change.old) or self._is_version(found, change.new)

    def _makes_way(self, change: FileChange, removed: set[Path]) -> bool:
        """Return whether a new file is blocked only by a file or a folder that the same commit removes."""
        file = self._root / change.path
        if file.is_dir() and not file.is_symlink():
            return all(each in removed or each.is_dir() for each in file.rglob("*"))
        return not removed.isdisjoint(file.parents)

    def _is_version(self, found: bytes, blob: Blob | None) -> bool:
        if blob is None or not blob.is_file or not self._repository.has(blob.id):
            return False
        # With core.autocrlf, Git itself checks files out with other line ends.
        return found.replace(b"\r\n", b"\n") == self._repository.read(blob.id).replace(b"\r\n", b"\n")

    def _write(self, file: Path, blob: Blob) -> None:
        # Made outside the working tree, so that a crash leaves no half-written or stray file there.
        scratch = self._repository.local_dir / "checkout"
        scratch.unlink(missing_ok=True)
        scratch.touch(blob.mode & 0o777 | 0o666)
        scratch.write_bytes(self._repository.read(blob.id))
        file.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(scratch, file)

    def _remove(self, file: Path) -> None:
        file.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            for folder in file.relative_to(self._root).parents[:-1]:
                (self._root / folder).rmdir()
