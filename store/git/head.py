"""Moving HEAD, or its branch, from the commit that a writer has read and from no other."""

import contextlib
import time
from functools import cached_property

import pygit2

from store.errors import UnavailableError
from store.git import reflog
from store.git.opening import open_raw
from store.git.repository import Repository

_PATIENCE_SECONDS = 3.0


class Head:
    """Every method needs the store's write lock."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def move(self, parent: str | None, commit: str, subject: str) -> bool:
        """Return whether HEAD now has the commit."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while (head := self._repository.head()) == parent:
            try:
                if parent is None:
                    self._raw.references.create(str(self._raw.references["HEAD"].target), commit)
                else:
                    self._replace(parent, commit, reflog.OUR_PREFIX + subject)
            except (pygit2.GitError, OSError, ValueError) as error:
                if time.monotonic() > deadline:
                    raise UnavailableError(
                        f"Git cannot move HEAD: {error}.",
                        "Let other Git commands finish. If none is running, delete the .lock file named.",
                        code="git_locked",
                    ) from error
                time.sleep(0.01)
        # Someone may already have committed on top of ours.
        return head is not None and self._repository.contains(head, commit)

    def remove_abandoned_lock(self, commit: str) -> None:
        ref = self._repository.head_file()
        lock = ref.with_name(f"{ref.name}.lock")
        with contextlib.suppress(FileNotFoundError):
            seen = lock.stat()
            # An empty one could be a live Git command's, which would be gone in a moment.
            time.sleep(0.2)
            if lock.stat() == seen and lock.read_text().strip() in ("", commit):
                lock.unlink()

    def _replace(self, parent: str, commit: str, message: str) -> None:
        """Unlike `Reference.set_target`, a transaction lets other threads run while it waits for the disk."""
        name = self._raw.head.name
        with self._raw.transaction() as transaction:
            transaction.lock_ref(name)
            if str(self._raw.references[name].target) == parent:
                transaction.set_target(name, commit, message=message)

    @cached_property
    def _raw(self) -> pygit2.Repository:
        """A handle of its own, since those threads read through the repository's."""
        return open_raw(self._repository.folder) or self._repository.raw
