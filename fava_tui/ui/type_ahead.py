"""Keys that were pressed before the outcome of an earlier one could be seen."""

import time
from collections import deque

from textual import events
from textual.message import Message

# A gap this long between keys means that the operator has stopped, and has seen the screen.
PAUSE_SECONDS = 0.6


class VerdictEnded(Message):
    """Tells the app that the keys which waited for a verdict may now be handled."""


class TypeAhead:
    """A decision waits for the verdict before it. If that is refused, nothing is decided until a pause."""

    def __init__(self) -> None:
        self.waiting: deque[events.Key | events.Paste] = deque()
        self.unwritten_verdicts = 0
        self._refused_at = float("-inf")
        self._stray_until = float("-inf")

    def refused(self) -> None:
        self.waiting.clear()
        self._refused_at = time.monotonic()
        self.expect_strays()

    def expect_strays(self) -> None:
        """A key was refused, so the next ones may be text for a dialog that never opened."""
        self._stray_until = time.monotonic() + PAUSE_SECONDS

    def predates_a_refusal(self, event: events.Event) -> bool:
        return event.time < self._refused_at

    def went_to_a_form(self, key: events.Key) -> None:
        """If the form closes in the middle of a word, the rest of that word must not decide anything."""
        self._stray_until = key.time + PAUSE_SECONDS if key.is_printable else float("-inf")

    def is_stray(self, key: events.Key) -> bool:
        """Whether the key belongs to a run of typing that has lost its target. It then prolongs that run."""
        if stray := key.time < self._stray_until:
            self._stray_until = max(self._stray_until, key.time + PAUSE_SECONDS)
        return stray
