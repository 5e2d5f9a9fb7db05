"""Lets long work in a thread give way to a person's key, since the two share one interpreter."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_wait: ContextVar[Callable[[], None]] = ContextVar("wait", default=lambda: None)


def paced(wait: Callable[[], None], work: Callable[[], T]) -> T:
    """Do the work, and call `wait` at each point where it gives way."""
    token = _wait.set(wait)
    try:
        return work()
    finally:
        _wait.reset(token)


def unpaced(work: Callable[[], T]) -> T:
    """Do work without giving way, as under a lock that a key would need."""
    return paced(lambda: None, work)


def give_way() -> None:
    """Call this every few milliseconds. It may sleep, so hold no lock that a key would need."""
    _wait.get()()
