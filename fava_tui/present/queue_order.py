"""The orders in which the queue can be listed, and the groups that each order makes."""

import time
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from store import State
from store.api import Excerpt, QueueRow, Severity, Signal, SignalKind

SignalsOf = Callable[[Excerpt], Sequence[Signal] | None]


class Order(StrEnum):
    RISK = "risk"
    TRAIL = "trail"
    AGENT = "agent"
    AGE = "age"

    @property
    def following(self) -> "Order":
        orders = list(Order)
        return orders[(orders.index(self) + 1) % len(orders)]


class Group(NamedTuple):
    """Groups sort by rank, and then by name."""

    rank: int
    name: str
    style: str = "heading"


_REQUESTS = Group(1, "Disputed by agents", "caution")
_DANGER = Group(0, "Danger", "danger")
_HELD = Group(0, "Held: served to nobody", "danger")
_PASSING = Group(4, "Not lasting, or not a fact", "caution")
_BY_KIND = {
    SignalKind.CONFLICT: Group(2, "Conflicts", "caution"),
    SignalKind.DUPLICATE: Group(3, "Duplicates", "caution"),
    SignalKind.TRANSIENT: _PASSING,
    SignalKind.JUNK: _PASSING,
}
_DOUBTS = Group(5, "Doubtful files, evidence or trail", "caution")
_NO_SIGNAL = Group(6, "No signal")
_SCRATCH = Group(9, "Scratch: not proposed, and not counted", "muted")
_AGES = (
    (30 * 86400, Group(0, "Over a month old")),
    (7 * 86400, Group(1, "Over a week old")),
    (86400, Group(2, "Over a day old")),
)
_TODAY = Group(3, "The last 24 hours")


def group_of(row: QueueRow, order: Order, signals_of: SignalsOf) -> Group:
    draft = row.draft
    if row.is_scratch:
        return _SCRATCH
    if order is Order.TRAIL:
        return Group(0, draft.trail, "trail")
    if order is Order.AGENT:
        return Group(0, draft.author, "author")
    if order is Order.AGE:
        waited = time.time() - draft.created
        return next((group for seconds, group in _AGES if waited >= seconds), _TODAY)
    if draft.state is State.HELD:
        return _HELD
    if draft.requested:
        return _REQUESTS
    # Signals come worst first.
    worst = next(iter(signals_of(draft) or ()), None)
    if worst is None or worst.severity is Severity.INFO:
        return _NO_SIGNAL
    return _DANGER if worst.severity is Severity.DANGER else _BY_KIND.get(worst.kind, _DOUBTS)


def brackets(rows: Sequence[QueueRow], related: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Return, by id, the piece of a bracket for each row that lies next to a related one."""
    pieces: dict[str, str] = {}
    for group, run in groupby((row.draft.id for row in rows), related.get):
        if group and len(ids := list(run)) > 1:
            pieces |= dict.fromkeys(ids, "│ ") | {ids[0]: "╭ ", ids[-1]: "╰ "}
    return pieces


def arranged(
    rows: Sequence[QueueRow],
    groups: dict[str, Group],
    order: Order,
    signals_of: SignalsOf,
    places: dict[str, int],
) -> list[QueueRow]:
    """Sort by group, and otherwise keep the order. By risk, drafts that point at each other lie together.

    `places` is kept from call to call, so that a verdict on one of a pair does not move the other.
    """
    if order is Order.AGE:
        return sorted(rows, key=lambda row: (groups[row.draft.id], row.draft.created))
    if order is not Order.RISK:
        return sorted(rows, key=lambda row: groups[row.draft.id])
    for row in rows:
        places.setdefault(row.draft.id, len(places))
    for draft in (row.draft for row in rows):
        for other in (signal.record for signal in signals_of(draft) or ()):
            if other and groups.get(other) == groups[draft.id]:
                places[draft.id] = places[other] = min(places[draft.id], places[other])
    return sorted(rows, key=lambda row: (groups[row.draft.id], places[row.draft.id]))
