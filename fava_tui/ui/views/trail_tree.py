"""Trails as the rows of a tree, each counting the records in it and below it."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from rich.text import Text

from fava_tui.present.text import cell, line
from store import State
from store.api import TrailSummary
from store.base.trails import ancestors


class Branch(NamedTuple):
    """One row of the tree. The root, whose path is empty, stands for all trails."""

    path: str
    current: int
    pending: int
    has_children: bool
    folded: bool

    @property
    def parent(self) -> str:
        return self.path.rpartition("/")[0]


def branches(trails: Iterable[TrailSummary], folded: Collection[str]) -> list[Branch]:
    current, pending = Counter({"": 0}), Counter[str]()
    parents = set()
    for trail in trails:
        for path in (*_ancestors(trail.name), trail.name):
            current[path] += trail.counts.get(State.APPROVED, 0)
            pending[path] += trail.pending
        parents.update(_ancestors(trail.name))
    return [
        Branch(path, current[path], pending[path], path in parents, path in folded)
        for path in sorted(current, key=lambda path: path.lower().split("/"))
        if not any(ancestor in folded for ancestor in _ancestors(path))
    ]


def draw_branch(branch: Branch, width: int) -> list[Text]:
    counts = Text.assemble(
        (f" +{branch.pending:,}" if branch.pending else "", "caution"), (f" {branch.current:>2,}", "muted")
    )
    if branch.path:
        fold = "▸ " if branch.folded else "▾ " if branch.has_children else "  "
        name = Text.assemble(
            "  " * branch.path.count("/"), (fold, "muted"), line(branch.path.rpartition("/")[2], "trail")
        )
    else:
        name = Text("All trails", "heading")
    return [cell(name, width - counts.cell_len) + counts]


def _ancestors(path: str) -> list[str]:
    return ["", *ancestors(path)] if path else []
