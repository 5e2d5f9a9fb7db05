"""Finds the signals of the queue's rows in the background, without making a key wait."""

import asyncio
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial

from fava_tui.ui.session import AppSession
from store.api import Excerpt, Signal

# A queue this short is checked whole after each change to the store, and rests only to answer a key.
SHORT_QUEUE = 150
_SHORT_BATCH = 8
# In a long queue, checking rests for this long after each key.
_REST_SECONDS = 1.0
_REPORT_SECONDS = 1.5


class SignalChecks:
    """A draft's signals stay known until newer ones are found, so that badges do not flicker."""

    def __init__(self, session: AppSession) -> None:
        self._session = session
        self._known: dict[str, tuple[str, Sequence[Signal]]] = {}
        # Drafts that have been checked since the store last changed.
        self._fresh: set[str] = set()
        self._tip = ""
        # The drafts that share a row with each one. One verdict settles them all, so they are no signal.
        self.twins: Mapping[str, Collection[str]] = {}

    def of(self, draft: Excerpt) -> Sequence[Signal] | None:
        digest, signals = self._known.get(draft.id, ("", None))
        return signals if digest == draft.digest else None

    def note(self, draft: Excerpt, signals: Sequence[Signal]) -> None:
        self._known[draft.id] = (draft.digest, self.without_twins(draft.id, signals))

    def without_twins(self, record_id: str, signals: Sequence[Signal]) -> tuple[Signal, ...]:
        return tuple(each for each in signals if each.record not in self.twins.get(record_id, ()))

    def store_is_at(self, tip: str) -> None:
        if tip != self._tip:
            self._tip, self._fresh = tip, set()

    def check_again(self) -> None:
        self._fresh = set()

    def forget(self) -> None:
        self._known, self._fresh = {}, set()

    async def check(self, drafts: Sequence[Excerpt]) -> None:
        fresh, work = self._fresh, partial(self._session.store.review.signals, drafts)
        found = await asyncio.to_thread(self._session.behind_keys, work)
        if fresh is self._fresh:
            for draft in drafts:
                self.note(draft, found.get(draft.id, ()))
                fresh.add(draft.id)

    async def run(
        self, drafts: Sequence[Excerpt], in_view: Callable[[], Sequence[Excerpt]], report: Callable[[], None]
    ) -> None:
        """Check the drafts, those in view first. `report` is called now and then, and at the end."""
        short, reported = len(drafts) <= SHORT_QUEUE, time.monotonic()
        for batch in self._short(drafts) if short else self._long(drafts, in_view):
            if not short:
                await self._until_keys_rest()
            await self.check(batch)
            if time.monotonic() - reported > _REPORT_SECONDS and (short or not self._rest_left()):
                report()
                reported = time.monotonic()
        report()

    def _rest_left(self) -> float:
        return max(self._session.pressed_at + _REST_SECONDS - time.monotonic(), 0)

    async def _until_keys_rest(self) -> None:
        for seconds in iter(self._rest_left, 0):
            await asyncio.sleep(seconds)

    def _short(self, drafts: Sequence[Excerpt]) -> Iterator[Sequence[Excerpt]]:
        stale = [each for each in drafts if self._is_stale(each)]
        return (stale[at : at + _SHORT_BATCH] for at in range(0, len(stale), _SHORT_BATCH))

    def _long(
        self, drafts: Sequence[Excerpt], in_view: Callable[[], Sequence[Excerpt]]
    ) -> Iterator[Sequence[Excerpt]]:
        """Yield one at a time. Out of view, a draft that was once checked is not checked again."""
        unknown = (each for each in drafts if self.of(each) is None)
        while draft := next(filter(self._is_stale, in_view()), None) or next(unknown, None):
            yield [draft]

    def _is_stale(self, draft: Excerpt) -> bool:
        return draft.id not in self._fresh or self.of(draft) is None
