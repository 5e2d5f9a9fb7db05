"""States that FAVA Trails and jj can leave a store in, which must be explained and not misread."""

import time

from store.errors import ConflictError
from store.git.repository import Repository

_JOURNAL = ".jj/fava-governance-transaction.json"
_PATIENCE_SECONDS = 2


def refuse_conflicted_commit(repository: Repository, commit: str, which: str) -> None:
    """Raise for a jj conflict, whose trails folder looks sound but holds only one side."""
    if any(
        name == "JJ-CONFLICT-README" or name.startswith(".jjconflict-")
        for name in repository.names_in(commit, "")
    ):
        raise ConflictError(
            f"{which}, {commit[:8]}, is an unresolved jj conflict, and shows only one side of it.",
            "Resolve it with `jj resolve`, or go back with `jj undo`, where it was made.",
            code="jj_conflict",
        )


def unfinished_transaction(repository: Repository) -> ConflictError | None:
    if repository.work_dir is None or not (repository.work_dir / _JOURNAL).exists():
        return None
    return ConflictError(
        f"FAVA Trails has not finished a review or supersession: its jj journal, {_JOURNAL}, is still there. "
        "It will put those files back, over anything written since.",
        "Run any review in FAVA Trails to let it recover, or `git restore` its files and delete the journal.",
        code="jj_journal",
    )


def refuse_during_transaction(repository: Repository) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while error := unfinished_transaction(repository):
        if time.monotonic() > deadline:
            raise error
        time.sleep(0.05)
