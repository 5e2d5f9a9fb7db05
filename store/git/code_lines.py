"""The text of a file in a code project, and which of its lines a change touched."""

from store.base.text import decoded, unix_lines
from store.git import line_changes
from store.git.repository import Blob, Repository


def text_of(repository: Repository, blob: Blob | None) -> str:
    """Return a file's text, or "" if it is absent, binary, a link or a submodule. UTF-16 counts as text."""
    text = decoded(repository.read(blob.id)) if blob and blob.is_file else ""
    return "" if "\0" in text else unix_lines(text)


def changed_lines(old: str, new: str) -> tuple[set[int], set[int]]:
    """Return the numbers of the lines removed from `old`, and of those added to `new`."""
    removed: set[int] = set()
    added: set[int] = set()
    for in_old, in_new in line_changes.changed_lines(old.encode(), new.encode()):
        removed.update(range(in_old.start + 1, in_old.stop + 1))
        added.update(range(in_new.start + 1, in_new.stop + 1))
    return removed, added
