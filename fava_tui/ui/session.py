"""What all screens share: the store in view, who is at the keys, and the way work leaves the event loop."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from textual import events, on
from textual.dom import DOMNode

from fava_tui.ui.preferences import Preferences
from fava_tui.ui.server_child import ServerState
from fava_tui.ui.themes import FAVA, ink_for
from store import Actor, Store, StoreError
from store.base.text import visible

if TYPE_CHECKING:
    from fava_tui.ui.app import FavaApp

log = logging.getLogger(__name__)

T = TypeVar("T")

_WRITES_THREAD = "fava-tui-writes"
# The first draft is drawn before the settings are checked.
_CHECK_AFTER_SECONDS = 0.2


class Session:
    def __init__(self, store: Store, actor: Actor, preferences: Preferences, past: Store | None) -> None:
        self.live = store
        self.past = past
        self.actor = actor
        self.preferences = preferences
        self.keys = preferences.keymap
        self.ink = ink_for(FAVA)
        self.server: ServerState | None = None
        # The record that the Lineage tab opens on.
        self.record_id: str | None = None
        # A reason that was typed for a verdict which was then refused.
        self.unsent_reason = ""
        # One thread, so that verdicts land in the order of the keys and none is ever cancelled.
        self._writes = ThreadPoolExecutor(1, _WRITES_THREAD)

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


class InSession(DOMNode):
    """For screens and widgets that use the session. List it second: styles come from the first base."""

    @property
    def fava(self) -> "FavaApp":
        return cast("FavaApp", self.app)

    @property
    def session(self) -> Session:
        return self.fava.session

    @on(events.Mount)
    def _check_settings_at_start(self) -> None:
        if self is self.fava:
            self.fetch("settings", self.session.live.setting_problems, self._warn, after=_CHECK_AFTER_SECONDS)

    def _warn(self, problems: list[str]) -> None:
        if problems:
            more = ["Run `fava-tui doctor` for the rest."] if problems[3:] else []
            self.app.notify("\n".join([*problems[:3], *more]), severity="warning", timeout=30, markup=False)

    def fetch(
        self,
        group: str,
        job: Callable[[], T],
        then: Callable[[T], object],
        failed: Callable[[StoreError], object] | None = None,
        after: float = 0,
    ) -> None:
        """Read in a thread, `after` some seconds. A newer fetch in the same group drops this one."""

        async def read() -> T:
            await asyncio.sleep(after)
            return await asyncio.to_thread(job)

        work: Callable[[], Any] = partial(self._settle, read, then, failed)
        self.run_worker(work, group=group, exclusive=True, exit_on_error=False)

    def write(
        self,
        job: Callable[[], T],
        then: Callable[[T], object],
        failed: Callable[[StoreError], object] | None = None,
    ) -> None:
        """Queue a write now, and handle its outcome when it has been made."""
        queued = self.session.write(job)
        work: Callable[[], Any] = partial(self._settle, lambda: queued, then, failed)
        self.app.run_worker(work, group="writes", exit_on_error=False)

    def await_slow(
        self,
        job: Callable[[], T],
        then: Callable[[T], object],
        failed: Callable[[StoreError], object] | None = None,
    ) -> None:
        """For the network and models: never in a verdict's way, and not waited for on quit."""
        outcome: Future[T] = Future()

        def run() -> None:
            outcome.set_running_or_notify_cancel()
            try:
                outcome.set_result(job())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        work: Callable[[], Any] = partial(self._settle, lambda: asyncio.wrap_future(outcome), then, failed)
        self.app.run_worker(work, group="slow", exit_on_error=False)

    def complain(self, error: StoreError) -> None:
        self.app.notify(
            visible(f"{error.message}\n{error.next_step}"), severity="error", timeout=10, markup=False
        )

    async def _settle(
        self,
        start: Callable[[], Awaitable[T]],
        then: Callable[[T], object],
        failed: Callable[[StoreError], object] | None,
    ) -> None:
        try:
            outcome = await start()
        except StoreError as error:
            (failed or self.complain)(error)
        except Exception as error:
            log.exception("Unexpected failure")
            (failed or self.complain)(
                StoreError(f"Unexpected {type(error).__name__}: {error}.", "Please report it.")
            )
        else:
            then(outcome)
