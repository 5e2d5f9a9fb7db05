"""The state that all screens share, and the methods that run store calls off the event loop."""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast

from rich.text import Text
from textual.dom import DOMNode
from textual.message import Message

from fava_tui.ui.actions import QUEUE
from fava_tui.ui.preferences import Preferences
from fava_tui.ui.server_child import ServerState
from fava_tui.ui.store_status import StoreStatus
from fava_tui.ui.themes import FAVA, renderer_for
from fava_tui.ui.type_ahead import TypeAhead
from fava_tui.ui.wording import advice
from store import Actor, Store, StoreError
from store.api import paced
from store.base.text import visible

log = logging.getLogger(__name__)

T = TypeVar("T")
OnError = Callable[[StoreError], object] | None

_ANSWER_SECONDS = 0.15
_FIRST_PAGE_SECONDS = 1.0
# A key that takes longer is waiting for something else, such as another writer.
_LONGEST_ANSWER_SECONDS = 1.0
_GLANCE_SECONDS = 0.01
_FRAME_SECONDS = 0.03
# A slow reload starts so much later, and lets the message that a write is done be drawn first.
RELOAD_AFTER_SECONDS = 0.03
_WRITES_THREAD = "fava-tui-writes"


@dataclass
class ActionRequested(Message):
    """Asks the app to carry out an action, as if its key had been pressed."""

    name: str


class _GivenUpError(Exception):
    """Ends a read in a thread, which cannot be cancelled from outside."""


class Origin(NamedTuple):
    """Where a trace or a quarantine starts: some records, or all that an agent wrote."""

    name: str
    record_ids: Sequence[str] = ()
    agent: str | None = None
    since: str | None = None


class AppSession:
    def __init__(self, store: Store, actor: Actor, preferences: Preferences, past: Store | None) -> None:
        self.live = store
        self.past = past
        self.actor = actor
        self.preferences = preferences
        self.keys = preferences.keymap
        self.renderer = renderer_for(FAVA)
        self.server: ServerState | None = None
        self.store_status = StoreStatus()
        self.message = Text()
        self.first_page_drawn = asyncio.Event()
        # Whether the summary since the last visit has something in it, and has not been opened.
        self.has_news = False
        # The record that the Lineage tab opens on, and the tab that it returns to.
        self.record_id: str | None = None
        self.came_from = QUEUE
        self.type_ahead = TypeAhead()
        self.previous_action: str | None = None
        # When the current action's key was pressed, which may be well before it is carried out.
        self.pressed_at = 0.0
        self.is_performing = False
        # A reason that was typed for a verdict which was then refused.
        self.unsent_reason = ""
        self.last_typed_reason = ""
        self._frame_due = 0.0
        # One thread, so that verdicts are written in the order of the keys and none is ever cancelled.
        self._writes = ThreadPoolExecutor(1, _WRITES_THREAD)

    def behind_keys(self, work: Callable[[], T], is_wanted: Callable[[], bool] = lambda: True) -> T:
        """Run work of a thread that no key waits for. It rests while the app answers a key.

        Once it is no longer wanted it is given up, and its `fetch` delivers nothing.
        """

        def rest() -> None:
            while time.monotonic() < self.pressed_at + _ANSWER_SECONDS or self._is_answering:
                time.sleep(_GLANCE_SECONDS)
            if not is_wanted():
                raise _GivenUpError

        return paced(rest, work)

    @property
    def _is_answering(self) -> bool:
        """An answer needs the interpreter back after each call to Git, so a busy thread slows it a lot."""
        is_recent = time.monotonic() < self.pressed_at + _LONGEST_ANSWER_SECONDS
        return is_recent and (self.is_performing or self.type_ahead.unwritten_verdicts > 0)

    @contextmanager
    def in_one_frame(self) -> Iterator[None]:
        """Wait a moment for the reads that start here. Those that are quick are then drawn with the key."""
        self._frame_due = time.monotonic() + _FRAME_SECONDS
        try:
            yield
        finally:
            self._frame_due = 0.0

    def hurry(self, job: Callable[[], T]) -> Future[T] | None:
        """Within `in_one_frame`, start a read in a thread and wait for it while there is time."""
        if (left := self._frame_due - time.monotonic()) <= 0:
            return None
        outcome: Future[T] = Future()
        asyncio.get_running_loop().run_in_executor(None, _run_into, outcome, job)
        wait([outcome], left)
        return outcome

    async def pause(self, seconds: float) -> None:
        """Wait so long, counted from when the first page is drawn and the latest key is answered."""
        if seconds and not self.first_page_drawn.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self.first_page_drawn.wait(), _FIRST_PAGE_SECONDS)
        while seconds and self._is_answering:  # noqa: ASYNC110 - it also ends with time, which sets no event
            await asyncio.sleep(_GLANCE_SECONDS)
        await asyncio.sleep(seconds)

    @property
    def store(self) -> Store:
        return self.past or self.live

    @property
    def is_in_a_write(self) -> bool:
        return threading.current_thread().name.startswith(_WRITES_THREAD)

    def write(self, job: Callable[[], T]) -> Awaitable[T]:
        return asyncio.shield(asyncio.wrap_future(self._writes.submit(job)))

    def finish_writes(self) -> None:
        self._writes.shutdown()


class UsesSession(DOMNode):
    """Gives a screen or widget the session. List it second, because styles come from the first base."""

    @property
    def session(self) -> AppSession:
        return cast("UsesSession", self.app).session

    def fetch(
        self,
        group: str,
        job: Callable[[], T],
        then: Callable[[T], object],
        failed: OnError = None,
        after: float = 0,
    ) -> None:
        """Run a read in a thread, `after` some seconds. A newer fetch in the same group drops this one."""

        async def read() -> T:
            if started:
                return await asyncio.wrap_future(started)
            await self.session.pause(after)
            return await asyncio.to_thread(job)

        started = None if after else self.session.hurry(job)
        if started and started.done() and started.exception() is None:
            self.app.workers.cancel_group(self, group)
            then(started.result())
            return
        work: Callable[[], Any] = partial(self._deliver, read, then, failed)
        self.run_worker(work, group=group, exclusive=True, exit_on_error=False)

    def keep_busy(self, group: str, work: Callable[[], Awaitable[object]], after: float = 0) -> None:
        """Run a coroutine in the background. Newer work in the same group cancels it."""

        async def start() -> None:
            await self.session.pause(after)
            await work()

        deliver: Callable[[], Any] = partial(self._deliver, start, lambda _: None, None)
        self.run_worker(deliver, group=group, exclusive=True, exit_on_error=False)

    def write(self, job: Callable[[], T], then: Callable[[T], object], failed: OnError = None) -> None:
        """Queue a write now, and handle its outcome when it has been made."""
        queued = self.session.write(job)
        work: Callable[[], Any] = partial(self._deliver, lambda: queued, then, failed)
        self.app.run_worker(work, group="writes", exit_on_error=False)

    def run_slow(self, job: Callable[[], T], then: Callable[[T], object], failed: OnError = None) -> None:
        """Run a network or model call in its own thread. Neither verdicts nor quitting wait for it."""
        outcome: Future[T] = Future()
        threading.Thread(target=_run_into, args=(outcome, job), daemon=True).start()
        work: Callable[[], Any] = partial(self._deliver, lambda: asyncio.wrap_future(outcome), then, failed)
        self.app.run_worker(work, group="slow", exit_on_error=False)

    def show_error(self, error: StoreError) -> None:
        self.app.notify(
            visible(f"{error.message}\n{advice(error)}"), severity="error", timeout=10, markup=False
        )

    async def _deliver(
        self, start: Callable[[], Awaitable[T]], then: Callable[[T], object], failed: OnError
    ) -> None:
        try:
            outcome = await start()
        except _GivenUpError:
            pass
        except StoreError as error:
            (failed or self.show_error)(error)
        except Exception as error:
            log.exception("Unexpected failure")
            (failed or self.show_error)(
                StoreError(f"Unexpected {type(error).__name__}: {error}.", "Please report it.")
            )
        else:
            then(outcome)


def _run_into(outcome: Future[T], job: Callable[[], T]) -> None:
    if outcome.set_running_or_notify_cancel():
        try:
            outcome.set_result(job())
        except Exception as error:
            outcome.set_exception(error)
