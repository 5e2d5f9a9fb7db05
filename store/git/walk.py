"""Which commits a move of HEAD brought or left behind, and whether each is still as its author wrote it."""

from typing import NamedTuple

import pygit2

from store.git.repository import Repository

# Nearly every move is a few commits in a line, and following them is far quicker than a sorted walk.
_SHORT_LINE = 50


class Move(NamedTuple):
    # Parents come before their children.
    gained: list[str]
    lost: list[str]


def move_between(repository: Repository, old: str | None, new: str) -> Move:
    line = [new]
    while old and len(line) <= _SHORT_LINE:
        if line[-1] == old:
            return Move(line[-2::-1], [])
        parents = repository.raw[line[-1]].peel(pygit2.Commit).parent_ids
        if len(parents) != 1:
            break
        line.append(str(parents[0]))
    return Move(repository.commits_between(old, new), repository.commits_between(new, old) if old else [])


def merge_bases(repository: Repository, one: str, other: str) -> list[str]:
    """Return the latest commits that both have. Clones that merged each other crosswise have several."""
    own = set(repository.commits_between(other, one))
    shared = {parent for each in own for parent in repository.commit(each).parents} - own if own else {one}
    return sorted(
        each for each in shared if not any(repository.contains(rest, each) for rest in shared - {each})
    )


def is_as_written(repository: Repository, commit_id: str) -> bool:
    """False for a commit that was amended, rebased or cherry-picked, which keeps its message."""
    commit = repository.raw[commit_id].peel(pygit2.Commit)
    return bool(commit.author == commit.committer)
