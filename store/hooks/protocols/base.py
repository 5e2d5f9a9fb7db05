"""What the built-in protocols share."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from store.hooks.actions import RecallSelect
from store.hooks.catalog import PROTOCOLS
from store.hooks.entries import HookError
from store.hooks.thoughts import ThoughtRecord


class BuiltIn:
    """A hook with a method for each of its points. Making one checks its settings, and nothing more."""

    name: ClassVar[str]

    def __init__(self, config: Mapping[str, Any]) -> None:
        given = {key: value for key, value in config.items() if value is not None}
        self.settings = {**PROTOCOLS[self.name].defaults, **given}

    def problem(self) -> str | None:
        """What this machine lacks to run the protocol, if anything."""
        return None

    def count_setting(self, key: str) -> int:
        value = number(self.settings[key], -1)
        if value < 0 or value != int(value):
            raise HookError(f"{key} must be a whole number, 0 or more")
        return int(value)


def number(value: object, default: float) -> float:
    """The value as a finite number, or `default`. A setting may be text, and an extra may be anything."""
    try:
        parsed = float(str(value))
    except ValueError:
        return default
    return parsed if math.isfinite(parsed) else default


def best_first(
    thoughts: Sequence[ThoughtRecord], score: Callable[[ThoughtRecord], float], reason: str
) -> RecallSelect:
    """Orders by score. Ties go to the larger id, which is the newer record."""
    ranked = sorted(thoughts, key=lambda thought: (score(thought), thought.thought_id), reverse=True)
    return RecallSelect([thought.thought_id for thought in ranked], reason)
