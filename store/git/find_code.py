"""Opening a code project's repository: with libgit2 if it can read it, else with the `git` program."""

from pathlib import Path

from store.errors import UnavailableError
from store.git.code_by_program import CodeByProgram
from store.git.code_repository import CodeRepository
from store.git.opening import FormatError, open_raw


def code_at(root: Path) -> CodeRepository | None:
    """Return `None` if there is no repository with a working tree, and raise if it cannot be read."""
    try:
        raw = open_raw(root)
    except FormatError:
        return CodeByProgram(root) if (root / ".git").exists() else None
    return CodeRepository(raw, root) if raw is not None and raw.workdir else None


def readable_code_at(root: Path) -> CodeRepository | None:
    """Return `None` also if the repository cannot be read, so that work on other projects goes on."""
    try:
        return code_at(root)
    except UnavailableError:
        return None
