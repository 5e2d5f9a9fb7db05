"""Telling our commits from those that a person's amend, rebase or cherry-pick has made of them.

Git keeps the message in each case, so one trailer holds two checksums. The first is of the parents and the
tree, and costs nothing to check. The second is of the changes, and outlasts a rebase that had no conflict.
It guards against accidents; only a signature guards against forgery.
"""

import hashlib
import re
from collections.abc import Iterable
from enum import Enum, auto

import pygit2

from store.git.repository import FileChange, Repository

_SEAL = re.compile(r"^Fava-Seal: (\w+)-(\w+)$", re.MULTILINE)


class Seal(Enum):
    INTACT = auto()
    # The same changes, on another parent.
    REPLAYED = auto()
    BROKEN = auto()


def sealed(message: str, parents: Iterable[object], tree: object, changes: Iterable[FileChange]) -> str:
    is_an_action = "\nFava-Action: " in message
    return f"{message}Fava-Seal: {_sum([*parents, tree])}-{_sum_of(changes)}\n" if is_an_action else message


def seal_of(repository: Repository, commit_id: str) -> Seal:
    commit = repository.raw[commit_id].peel(pygit2.Commit)
    stated, parents = _SEAL.search(commit.raw_message.decode(errors="replace")), commit.parent_ids
    if stated and stated[1] == _sum([*parents, commit.tree_id]):
        return Seal.INTACT
    # Format 1 began without seals, and a purge alters merges. Git makes the person the committer.
    if not stated or len(parents) != 1:
        return Seal.INTACT if commit.author == commit.committer else Seal.BROKEN if stated else Seal.REPLAYED
    return (
        Seal.REPLAYED if stated[2] == _sum_of(repository.changes(str(parents[0]), commit_id)) else Seal.BROKEN
    )


def _sum_of(changes: Iterable[FileChange]) -> str:
    return _sum(
        sorted(f"{path} {old and old.id} {new and new.id}" for path, old, new in changes if old != new)
    )


def _sum(parts: Iterable[object]) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode(errors="replace")).hexdigest()[:12]
