"""One configured hook: loaded, configured and started when it is first needed."""

import contextlib
import logging
import threading
import time
import traceback
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from store.base.secrets import redacted
from store.errors import StoreError
from store.git.repository import Repository
from store.hooks import importer
from store.hooks.actions import Action, StartupFail, StartupWarn, actions_in
from store.hooks.entries import HookEntry, HookError, Point
from store.hooks.events import OnStartupEvent
from store.hooks.feedback import fit_to_send
from store.hooks.protocols.ace import Ace
from store.hooks.protocols.rlm import Rlm
from store.hooks.protocols.secom import Secom
from store.hooks.runner import Runner
from store.hooks.sources import Sources
from store.records.layout import Layout

log = logging.getLogger(__name__)

SECONDS = {
    **dict.fromkeys(Point, 5.0),
    Point.ON_RECALL: 2.0,
    Point.ON_RECALL_MIX: 2.0,
    Point.ON_STARTUP: 10.0,
}
RETRY_SECONDS = 30.0
BUILT_IN = {kind.name: kind for kind in (Ace, Rlm, Secom)}


class Hook:
    def __init__(self, repository: Repository, layout: Layout, entry: HookEntry, sources: Sources) -> None:
        self.entry = entry
        self._repository = repository
        self._trails_dir = repository.folder / layout.trails_dir
        self._sources = sources
        self._runner = Runner()
        self._starting = threading.Lock()
        self._code: object = None
        self._warnings: list[str] = []
        self._failure: tuple[float, str] | None = None

    def start(self) -> list[str]:
        """Returns its warnings. A failure is remembered for a while, so that not every call waits for it."""
        with self._starting:
            if self._code is None:
                if self._failure and time.monotonic() - self._failure[0] < RETRY_SECONDS:
                    raise HookError(self._failure[1])
                try:
                    self._code = self._started()
                except Exception as error:
                    self._failure = (time.monotonic(), self.explained(error, "loading"))
                    raise HookError(self._failure[1]) from None
            return self._warnings

    def listens_at(self, point: Point) -> bool:
        with contextlib.suppress(HookError):
            self.start()
        return point in (self.entry.points or Point) and (self._code is None or hasattr(self._code, point))

    def call(self, point: Point, event: Callable[[], object]) -> list[Action]:
        self.start()
        return self._ask(self._code, point, event)

    def explained(self, error: Exception, when: str) -> str:
        """Log a failure, and word it for the caller. The hook's own words may quote a secret setting."""
        if isinstance(error, HookError | StoreError):
            detail = cause = error.message.rstrip(".") if isinstance(error, StoreError) else str(error)
        else:
            cause = f"it raised {type(error).__name__}"
            detail = "".join(traceback.format_exception(error))
        log.warning("Hook %s failed in %s: %s", self.entry.name, when, redacted(detail))
        return cause

    def _started(self) -> object:
        if self.entry.problem:
            raise HookError(self.entry.problem)
        config, seconds = self.entry.filled_config(), SECONDS[Point.ON_STARTUP]
        if protocol := self.entry.protocol:
            return BUILT_IN[protocol.name](config)
        code = self._runner.run(self._import, seconds)
        if configure := getattr(code, "configure", None):
            self._runner.run(lambda: configure(deepcopy(config)), seconds)
        missing = [point for point in self.entry.points if not hasattr(code, point)]
        self._warnings = [f"it has no function named {point}" for point in missing]
        if Point.ON_STARTUP in (self.entry.points or Point) and Point.ON_STARTUP not in missing:
            self._announce_start(code, config)
        return code

    def _import(self) -> object:
        if self.entry.path:
            return importer.import_committed(self._repository, self.entry.path, self._sources, self)
        return importer.import_installed(self._repository, str(self.entry.module))

    def _announce_start(self, code: object, config: dict[str, Any]) -> None:
        event = OnStartupEvent(trails_dir=self._trails_dir, config=config)
        for action in self._ask(code, Point.ON_STARTUP, lambda: event):
            if isinstance(action, StartupFail):
                raise HookError(fit_to_send(action.message).rstrip(".") or "it refused to start")
            if isinstance(action, StartupWarn):
                self._warnings.append(fit_to_send(action.message).rstrip("."))

    def _ask(self, code: object, point: Point, event: Callable[[], object]) -> list[Action]:
        if (function := getattr(code, point, None)) is None:
            if self.entry.points and not self.entry.protocol:
                raise HookError(f"it has no function named {point}")
            return []
        told = event()
        return actions_in(self._runner.run(lambda: function(told), SECONDS[point]))
