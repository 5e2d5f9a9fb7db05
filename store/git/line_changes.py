"""Git's line-by-line comparison, which stays quick where difflib takes minutes."""

from collections.abc import Iterator

import pygit2
from pygit2.enums import DiffOption


def changed_lines(old: bytes, new: bytes) -> Iterator[tuple[slice, slice]]:
    """Yield each run of lines that differs, as a slice of each side."""
    for hunk in pygit2.Patch.create_from(old, new, flag=DiffOption.FORCE_TEXT, context_lines=0).hunks:
        yield _lines(hunk.old_start, hunk.old_lines), _lines(hunk.new_start, hunk.new_lines)


def _lines(start: int, count: int) -> slice:
    # Git counts from 1, and gives an empty run the number of the line before it.
    return slice(start - 1, start - 1 + count) if count else slice(start, start)


def unified_hunks(old: bytes, new: bytes) -> bytes:
    """Return a patch with three lines of context, from its first `@@` on."""
    patch = pygit2.Patch.create_from(old, new, flag=DiffOption.FORCE_TEXT).data
    return patch[patch.index(b"\n@@") + 1 :] if patch else b""
