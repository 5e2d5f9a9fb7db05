"""What hangs on a `Store`. Each is imported at its first use, so that a start waits for none of them."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from store.engine import Engine
from store.review.queue import ReviewQueue
from store.settings.tokens import Tokens

if TYPE_CHECKING:
    from store.attribution.service import Attribution
    from store.audit.history import History
    from store.exchange.service import Exchange
    from store.federation.conflicts import Conflicts
    from store.federation.sync import Sync
    from store.health.service import Health
    from store.memory import Memory
    from store.review.gate import Gate
    from store.writing.tidy import Tidy

T = TypeVar("T")


class _Once(Generic[T]):
    """Like `cached_property`, but threads that race for the value all get the same one."""

    def __init__(self, make: Callable[["Capabilities"], T]) -> None:
        self._make = make
        self._making = threading.Lock()

    def __get__(self, holder: "Capabilities", owner: type) -> T:
        made, name = vars(holder), self._make.__name__
        with self._making:
            if name not in made:
                made[name] = self._make(holder)
        return cast("T", made[name])


class Capabilities:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.desk = ReviewQueue(engine)
        self.semantic = engine.semantic
        self.tokens = Tokens(engine.repository.local_dir)

    @_Once
    def history(self) -> "History":
        from store.audit.history import History

        return History(self._engine)

    @_Once
    def gate(self) -> "Gate":
        from store.review.gate import Gate

        return Gate(self._engine)

    @_Once
    def memory(self) -> "Memory":
        from store.memory import Memory

        return Memory(self._engine)

    @_Once
    def attribution(self) -> "Attribution":
        from store.attribution.service import Attribution

        return Attribution(self._engine)

    @_Once
    def health(self) -> "Health":
        from store.health.service import Health

        return Health(self._engine)

    @_Once
    def exchange(self) -> "Exchange":
        from store.exchange.service import Exchange

        return Exchange(self._engine)

    @_Once
    def sync(self) -> "Sync":
        from store.federation.sync import Sync

        return Sync(self._engine)

    @_Once
    def conflicts(self) -> "Conflicts":
        from store.federation.conflicts import Conflicts

        return Conflicts(self._engine)

    @_Once
    def tidy(self) -> "Tidy":
        from store.writing.tidy import Tidy

        return Tidy(self._engine)
