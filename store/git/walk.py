"""Which commits a move of HEAD brought or left behind, and where two lines of commits parted."""

from typing import NamedTuple

import pygit2

from store.git.repository import Repository

# Nearly every move is a few commits in a line, and following them is far quicker than a sorted walk.
_SHORT_LINE = 50


class CommitsMoved(NamedTuple):
    # Parents come before their children.
    gained: list[str]
    lost: list[str]


def move_between(repository: Repository, old: str | None, new: str) -> CommitsMoved:
    line = [new]
    while old and len(line) <= _SHORT_LINE:
        if line[-1] == old:
            return CommitsMoved(line[-2::-1], [])
        parents = repository.raw[line[-1]].peel(pygit2.Commit).parent_ids
        if len(parents) != 1:
            break
        line.append(str(parents[0]))
    return CommitsMoved(
        repository.commits_between(old, new), repository.commits_between(new, old) if old else []
    )


def merge_bases(repository: Repository, one: str, other: str) -> list[str]:
    """Return the latest commits that both have. Clones that merged each other crosswise have several."""
    own = set(repository.commits_between(other, one))
    shared = {parent for each in own for parent in repository.commit(each).parents} - own if own else {one}
    return sorted(
        each for each in shared if not any(repository.contains(rest, each) for rest in shared - {each})
    )
