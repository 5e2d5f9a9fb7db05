"""Calling a hook's function with a time limit that holds even if it blocks or never ends."""

import asyncio
import inspect
import threading
import time
import weakref
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from store.hooks.entries import HookError

T = TypeVar("T")

# Python cannot stop a thread, so a hook that keeps hanging is cut off before it uses them all.
_MOST_STUCK_THREADS = 8
_CANCELLATION_SECONDS = 0.1


class TimedOutError(HookError):
    pass


def in_background(work: Callable[[], T]) -> Future[T]:
    """Runs `work` on a daemon thread, since an executor's thread would keep the process from ending."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(_ordinary(error))

    threading.Thread(target=run, name="hook", daemon=True).start()
    return future


class Runner:
    """One hook's calls share an event loop, so its clients and tasks live on from one call to the next."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loop: _Loop | None = None
        self._stuck: list[Future[Any]] = []

    def run(self, function: Callable[[], Any], seconds: float) -> Any:
        deadline = time.monotonic() + seconds
        with self._lock:
            self._stuck = [each for each in self._stuck if not each.done()]
            if len(self._stuck) >= _MOST_STUCK_THREADS:
                raise TimedOutError("its earlier calls have still not returned")
        call = in_background(function)
        if wait([call], seconds).done:
            if not inspect.isawaitable(answer := call.result()):
                return answer
            with self._lock:
                loop = self._loop = self._loop or _Loop()
            awaited = loop.submit(answer)
            if wait([awaited], max(deadline - time.monotonic(), 0)).done:
                return awaited.result()
            awaited.cancel()
            self._leave_if_blocked(loop)
        else:
            with self._lock:
                self._stuck.append(call)
        raise TimedOutError(f"it did not answer within {seconds:g} s")

    def _leave_if_blocked(self, loop: "_Loop") -> None:
        if not loop.responds():
            with self._lock:
                if self._loop is loop:
                    self._loop = None
                    self._stuck.append(loop.ended)


class _Loop:
    """Runs until nothing refers to it, and then cancels what the hook left running."""

    def __init__(self) -> None:
        self._loop = loop = asyncio.new_event_loop()
        self.ended = in_background(lambda: _serve(loop))
        weakref.finalize(self, loop.call_soon_threadsafe, loop.stop).atexit = False

    def submit(self, awaitable: Awaitable[T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(_guarded(awaitable), self._loop)

    def responds(self) -> bool:
        reached = threading.Event()
        self._loop.call_soon_threadsafe(reached.set)
        return reached.wait(_CANCELLATION_SECONDS)


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()


async def _guarded(awaitable: Awaitable[T]) -> T:
    try:
        return await awaitable
    except (SystemExit, KeyboardInterrupt) as error:
        raise _ordinary(error) from error


def _ordinary(error: BaseException) -> Exception:
    """`sys.exit()` in a hook ends neither its loop nor the caller."""
    return error if isinstance(error, Exception) else HookError(f"it raised {type(error).__name__}")
