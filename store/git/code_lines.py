"""The text of a file in a code project, and which of its lines a change touched."""

import pygit2
from pygit2.enums import DiffOption

from store.base.text import decoded, unix_lines
from store.git.repository import Blob, Repository


def text_of(repository: Repository, blob: Blob | None) -> str:
    """Empty for what is absent, binary, a link or a submodule. Unlike Git, it reads UTF-16 as text."""
    text = decoded(repository.read(blob.id)) if blob and blob.is_file else ""
    return "" if "\0" in text else unix_lines(text)


def changed_lines(old: str, new: str) -> tuple[set[int], set[int]]:
    """The numbers of the lines removed from `old`, and of those added to `new`."""
    # Named, because the patch points into these and does not keep them alive.
    before, after = old.encode(), new.encode()
    patch = pygit2.Patch.create_from(before, after, flag=DiffOption.FORCE_TEXT, context_lines=0)
    removed: set[int] = set()
    added: set[int] = set()
    for hunk in patch.hunks:
        removed.update(range(hunk.old_start, hunk.old_start + hunk.old_lines))
        added.update(range(hunk.new_start, hunk.new_start + hunk.new_lines))
    return removed, added
