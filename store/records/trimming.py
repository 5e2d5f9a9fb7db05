"""Making room in a record's file, when requests, violations and advice have filled it.

What the author wrote and the verdicts are never dropped, and the store's history keeps all that is.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

from store.base.text import shortened
from store.records.record import Record, Verdict

T = TypeVar("T")

_KEPT_CHARACTERS = 200


def ever_smaller(record: Record) -> Iterator[Record]:
    """Yield the record itself, then with short remarks, then with half as many of them each time."""
    yield record
    yield (record := _with_short_remarks(record))
    most = max(len(record.requests), len(record.violations), len(record.reviews))
    while most > 1:
        most //= 2
        remarks = [each for each in record.reviews if each.is_advice or each.verdict is Verdict.ERROR]
        dropped = set(map(id, remarks[:-most]))
        yield replace(
            record,
            requests=_kept(record.requests, most, lambda each: each.declined_at is None),
            violations=_kept(record.violations, most, lambda each: each.closed_at is None),
            reviews=tuple(each for each in record.reviews if id(each) not in dropped),
        )


def _with_short_remarks(record: Record) -> Record:
    earlier = (
        each if each.by_person else replace(each, reasoning=shortened(each.reasoning, _KEPT_CHARACTERS))
        for each in record.reviews[:-1]
    )
    return replace(
        record,
        requests=tuple(
            replace(each, reason=_short(each.reason), answer=_short(each.answer)) for each in record.requests
        ),
        violations=tuple(
            replace(
                each,
                cause=shortened(each.cause, _KEPT_CHARACTERS),
                closing_reason=_short(each.closing_reason),
            )
            for each in record.violations
        ),
        reviews=(*earlier, *record.reviews[-1:]),
    )


def _kept(entries: tuple[T, ...], most: int, is_open: Callable[[T], bool]) -> tuple[T, ...]:
    """Keep `most` entries in their order, choosing open ones before closed ones, and then the newest."""
    ranked = sorted(range(len(entries)), key=lambda at: is_open(entries[at]))
    return tuple(entries[at] for at in sorted(ranked[-most:]))


def _short(text: str | None) -> str | None:
    return text and shortened(text, _KEPT_CHARACTERS)
