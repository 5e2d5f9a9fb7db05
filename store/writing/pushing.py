"""When a write is pushed, in a store whose `push_strategy` is `immediate`."""

import logging
import threading
from collections.abc import Callable
from functools import partial

from store.base.actors import Actor
from store.errors import StoreError

log = logging.getLogger(__name__)

_RETRY_SECONDS = 60


class Pusher:
    """A push that fails is tried again by the next write, or after a minute if this process still runs."""

    def __init__(self, push: Callable[[Actor], None]) -> None:
        self._push = push
        self.warn: Callable[[str], object] = partial(log.warning, "%s")
        # While this is set no write waits for its push, and it is called after each one.
        self.after_background_push: Callable[[], object] | None = None
        self._timer: threading.Timer | None = None
        self._timing = threading.Lock()
        self._pushing = threading.Lock()

    def push(self, actor: Actor) -> str | None:
        """Return a warning if the push has failed."""
        if self.after_background_push is None:
            return self._attempt(actor)
        self._schedule(actor, 0)
        return None

    def close(self) -> None:
        """Let a push that has begun, or is about to, come to its end."""
        if (timer := self._timer) and not timer.interval:
            timer.join()
        with self._pushing:
            self._schedule(None, 0)

    def _attempt(self, actor: Actor) -> str | None:
        warning = None
        with self._pushing:
            try:
                self._push(actor)
            except StoreError as error:
                warning = f"Saved here, but not pushed. {error.message} The next write or sync tries again."
                self._schedule(actor, _RETRY_SECONDS)
        if warning:
            self.warn(warning)
        if self.after_background_push:
            self.after_background_push()
        return warning

    def _schedule(self, actor: Actor | None, seconds: float) -> None:
        with self._timing:
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(seconds, self._attempt, [actor]) if actor else None
            if self._timer:
                self._timer.daemon = True
                self._timer.start()
