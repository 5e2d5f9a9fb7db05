"""How two texts differ."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from store.git.line_changes import changed_lines, unified_hunks

_HEADING = re.compile(r"^(@@ [^@]* @@).*", re.MULTILINE)


class Stretch(NamedTuple):
    changed: bool
    old: slice
    new: slice


def stretches(old: Sequence[str], new: Sequence[str]) -> Iterator[Stretch]:
    """Split two lists of lines or words, from start to end, into equal and changed stretches."""
    # Git compares lines, so each item becomes a number on a line of its own.
    numbers = {item: b"%d\n" % number for number, item in enumerate(dict.fromkeys([*old, *new]))}
    old_at = new_at = 0
    for in_old, in_new in changed_lines(*(b"".join(map(numbers.__getitem__, side)) for side in (old, new))):
        if old_at < in_old.start:
            yield Stretch(False, slice(old_at, in_old.start), slice(new_at, in_new.start))
        yield Stretch(True, in_old, in_new)
        old_at, new_at = in_old.stop, in_new.stop
    if old_at < len(old):
        yield Stretch(False, slice(old_at, len(old)), slice(new_at, len(new)))


def unified(old: str, new: str) -> str:
    """Return a unified diff of two texts, which is empty if their lines are the same."""
    sides = ("".join(f"{line}\n" for line in text.splitlines()) for text in (old, new))
    hunks = unified_hunks(*(side.encode(errors="replace") for side in sides)).decode(errors="replace")[:-1]
    return hunks and "--- before\n+++ after\n" + _HEADING.sub(r"\1", hunks)
