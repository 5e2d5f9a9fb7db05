"""What the HTTP server keeps for each of its clients from one request to the next."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from fava_tui.server.toolkit import Connection
from store import Actor, Store

_LIFETIME_SECONDS = 3600


class _TimedConnection(NamedTuple):
    connection: Connection
    until: float


class Connections:
    """Keeps a connection for each identity and MCP session. They time out, as a client may just vanish.

    The newest protocol has no sessions; there, an identity's connection lasts an hour from its first call.
    """

    def __init__(self, store: Store, clock: Callable[[], float] = time.monotonic) -> None:
        self._store = store
        self._clock = clock
        self._open: dict[tuple[Actor, str | None], _TimedConnection] = {}
        self._lock = threading.Lock()

    def of(self, actor: Actor, session: str | None) -> Connection:
        key, until = (actor, session), self._clock() + _LIFETIME_SECONDS
        with self._lock:
            if key not in self._open:
                self._open[key] = _TimedConnection(
                    Connection(actor, self._store.start_session(actor, remote=True)), until
                )
            elif session is not None:
                self._open[key] = self._open[key]._replace(until=until)
            return self._open[key].connection

    def end(self, actor: Actor, session: str) -> None:
        """End the connection of a client that has said that it is leaving."""
        with self._lock:
            ended = self._open.pop((actor, session), None)
        if ended:
            self._store.end_session(ended.connection.session)

    def end_expired(self) -> None:
        self._abandon(self._clock())

    def end_all(self) -> None:
        self._abandon(float("inf"))

    def _abandon(self, now: float) -> None:
        with self._lock:
            expired = [key for key, each in self._open.items() if each.until <= now]
            ended = [self._open.pop(key).connection for key in expired]
        for connection in ended:
            # The client left long ago, perhaps, so its usage session is left to end with its last event.
            self._store.memory.sessions.end(connection.session)
