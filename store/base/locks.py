"""A lock that the threads of one process, and all processes on a store, take turns on."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from store.errors import UnavailableError

_PATIENCE_SECONDS = 60


class LockBusyError(UnavailableError):
    """The lock stayed held for as long as the caller would wait."""


class SharedLock:
    """A re-entrant lock. The system releases it when its holder dies, so it is never stale."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # Threads queue here, so that only one of them polls the file.
        self._turn = threading.RLock()
        self._held = False

    @contextmanager
    def held(self, patience: float | None = None) -> Iterator[None]:
        """Hold the lock. Without `patience`, wait a minute for other processes and for ever for threads."""
        with ExitStack() as stack:
            if not self._turn.acquire(timeout=-1 if patience is None else patience):
                raise self._busy(patience or 0)
            stack.callback(self._turn.release)
            if not self._held:
                self._lock_file(stack, _PATIENCE_SECONDS if patience is None else patience)
            yield

    def _busy(self, seconds: float) -> LockBusyError:
        return LockBusyError(
            f"Another fava-tui process has held {self._path} for {seconds:g} seconds.",
            "Resume or end that process, then try again.",
            code="store_busy",
        )

    def _lock_file(self, stack: ExitStack, patience: float) -> None:
        import filelock  # Slow to load, and a command that only reads takes no lock.

        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self._path)
            stack.enter_context(lock.acquire(timeout=patience, poll_interval=0.002))
        except filelock.Timeout as error:
            raise self._busy(patience) from error
        self._held = True
        stack.callback(setattr, self, "_held", False)
