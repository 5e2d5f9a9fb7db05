"""Finding the forbidden texts that a change adds to the files in a decision's scope."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from store.base import globs
from store.base.text import unix_lines
from store.git.code_lines import changed_lines, text_of
from store.git.code_repository import CodeRepository
from store.git.repository import Commit, FileChange
from store.records.binding import Binding


class Occurrence(NamedTuple):
    path: str
    line: int
    forbidden: str
    # The lines that hold it, with each run of white space as one blank.
    source: str

    @property
    def wording(self) -> tuple[str, str]:
        """Return what stays the same when the lines are moved or indented."""
        return self.forbidden, self.source


def added(code: CodeRepository, changes: Iterable[FileChange], binding: Binding) -> list[Occurrence]:
    """Return the forbidden texts that changes add. Lines only moved, indented or re-encoded add none."""
    gone: list[Occurrence] = []
    come: list[Occurrence] = []
    for path, old_blob, new_blob in changes if binding.forbid else ():
        if not globs.any_matches(binding.files, path):
            continue
        old, new = text_of(code, old_blob), text_of(code, new_blob)
        texts = [text for text in map(unix_lines, binding.forbid) if text and (text in old or text in new)]
        if texts:
            removed_lines, added_lines = changed_lines(old, new)
            gone += _hits(path, old, texts, removed_lines)
            come += _hits(path, new, texts, added_lines)
    return without(sorted(come), gone)


def added_by(code: CodeRepository, commit: Commit, binding: Binding) -> list[Occurrence]:
    """Return the forbidden texts that a commit adds. A merge adds only what is new to each parent."""
    if not binding.forbid or code.is_cut_off(commit):
        return []
    first, *others = (
        added(code, code.changes(each, commit.id), binding) for each in commit.parents or (None,)
    )
    return [hit for hit in first if all(hit in hits for hits in others)]


def taken_out(code: CodeRepository, culprit: Commit, later: Commit, binding: Binding) -> bool:
    """Say whether `culprit` added forbidden texts, and none of those lines is left at `later`."""
    wordings = {hit.wording for hit in added_by(code, culprit, binding)}
    if not wordings:
        return False
    since = code.changes(culprit.parents[0] if culprit.parents else None, later.id)
    return wordings.isdisjoint(hit.wording for hit in added(code, since, binding))


def without(hits: Iterable[Occurrence], excused: Iterable[Occurrence]) -> list[Occurrence]:
    """Return the hits that remain when each excused hit cancels one with the same wording."""
    allowance = Counter(hit.wording for hit in excused)
    kept = []
    for hit in hits:
        allowance[hit.wording] -= 1
        if allowance[hit.wording] < 0:
            kept.append(hit)
    return kept


def _hits(path: str, text: str, forbidden_texts: Sequence[str], touched: set[int]) -> Iterator[Occurrence]:
    lines = text.split("\n")
    for forbidden in forbidden_texts:
        height = forbidden.removesuffix("\n").count("\n") + 1
        line, position = 1, 0
        while (start := text.find(forbidden, position)) >= 0:
            line += text.count("\n", position, start)
            if not touched.isdisjoint(range(line, line + height)):
                source = " ".join(lines[line - 1 : line - 1 + height])
                yield Occurrence(path, line, forbidden, " ".join(source.split()))
            position, line = text.find("\n", start) + 1 or len(text), line + 1
