"""Noticing that a person has only stepped away from the branch, so that agents are not served its past."""

from itertools import takewhile

from store.git import reflog
from store.git.repository import Repository


def branch_left(repository: Repository) -> str | None:
    """Return the commit that was left, while a rebase is stopped or an earlier commit is checked out."""
    if not repository.raw.head_is_detached or (head := repository.head()) is None:
        return None
    for folder in ("rebase-merge", "rebase-apply"):
        if (began_at := repository.git_dir / folder / "orig-head").is_file():
            return repository.resolve(began_at.read_text().strip())
    checkouts = takewhile(lambda move: move.command == "checkout", reflog.moves_up_to(repository, head))
    left = (move.old for move in checkouts if move.old and move.old != head and repository.has(move.old))
    return next((each for each in reversed(list(left)) if repository.contains(each, head)), None)
