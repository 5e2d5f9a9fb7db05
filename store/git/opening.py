"""Opening a repository with libgit2, and the true cause when that cannot be done."""

import shlex
import threading
from pathlib import Path

import pygit2
from pygit2.enums import Option, RepositoryOpenFlag

from store.errors import UnavailableError
from store.git import program

_OWNER_CHECK = threading.Lock()


class FormatError(UnavailableError):
    """The repository is sound, but in a format that only the `git` program reads."""

    code = "unsupported_format"


def open_raw(path: Path) -> pygit2.Repository | None:
    """Open the repository at exactly this path, or return `None` if there is none."""
    shown = shlex.quote(str(path))
    try:
        return _opened(path)
    except pygit2.GitError as error:
        cause = str(error).removeprefix(f"{path}: ")
        if cause.startswith("Repository not found"):
            return None
        if "object format" in cause:
            raise sha256_refusal(str(path)) from error
        if "extensions.refstorage" in cause:
            raise FormatError(
                f"{path} keeps its refs in Git's reftable format, which a store cannot use.",
                f"Convert it, with Git 2.48 or later: git -C {shown} refs migrate --ref-format=files",
            ) from error
        if "unsupported extension" in cause:
            raise FormatError(
                f"{path} uses a Git feature that a store cannot use: {cause}.",
                f"Make a plain copy with: fava-tui clone {shown} NEW-FOLDER",
            ) from error
        if "not owned" in cause:
            raise UnavailableError(
                f"Git refuses {path} because another user owns it.",
                f"If you trust it, run: git config --global --add safe.directory {shown}",
            ) from error
        raise UnavailableError(f"Cannot open {path}: {cause}.", "Run `git status` there.") from error


def sha256_refusal(source: str) -> FormatError:
    return FormatError(
        f"{source} is a SHA-256 repository, and a store needs SHA-1.",
        "In a clone of it, copy its history to a new store with: export GIT_DEFAULT_HASH=sha1 "
        'GIT_DEFAULT_REF_FORMAT=files; git init -b "$(git branch --show-current)" ../converted && '
        "git fast-export --all | git -C ../converted fast-import && git -C ../converted reset --hard",
    )


def _opened(path: Path) -> pygit2.Repository:
    with _OWNER_CHECK:
        try:
            return pygit2.Repository(str(path), RepositoryOpenFlag.NO_SEARCH)
        except pygit2.GitError as error:
            # safe.directory may be set where only Git looks, such as in GIT_CONFIG_GLOBAL.
            asking = ["git", "-C", str(path), "rev-parse", "--git-dir"]
            if "not owned" not in str(error) or not program.run(asking, timeout=30).ok:
                raise
        pygit2.option(Option.SET_OWNER_VALIDATION, False)
        try:
            return pygit2.Repository(str(path), RepositoryOpenFlag.NO_SEARCH)
        finally:
            pygit2.option(Option.SET_OWNER_VALIDATION, True)
