"""Git's settings as Git itself reads them. libgit2 ignores its variables and some conditional includes."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pygit2

from store.errors import UnavailableError
from store.git import program

_VARIABLES = (
    "HOME",
    "XDG_CONFIG_HOME",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
)


class _Loaded(NamedTuple):
    values: dict[str, str]
    files: set[str]
    stamp: object


class Configuration:
    """Git is asked again only when one of the files that it would read has changed."""

    def __init__(self, git_dir: Path, common_dir: Path) -> None:
        self._git_dir = git_dir
        self._own_file = common_dir / "config"
        self._loaded: _Loaded | None = None

    def get(self, name: str) -> str | None:
        loaded = self._loaded
        if loaded is None or loaded.stamp != _stamp(loaded.files):
            loaded = self._loaded = self._read()
        return loaded.values.get(_canonical(name))

    def _read(self) -> _Loaded:
        files = self._usual_files() | (self._loaded.files if self._loaded else set())
        # Taken first, so that an edit made while Git is reading is noticed next time.
        before = {file: _state(file) for file in files}
        values: dict[str, str] = {}
        for origin, name, value in self._entries():
            values[name] = value
            if origin.startswith("file:"):
                file = self._git_dir / origin.removeprefix("file:")
                files |= {str(file)}
                if name.startswith(("include.", "includeif.")):
                    files |= {str(file.parent / os.path.expanduser(value))}  # noqa: PTH111 (never raises)
                if name.startswith("includeif.onbranch:"):
                    files |= {str(self._git_dir / "HEAD")}
        return _Loaded(values, files, (_variables(), {file: _state(file) for file in files} | before))

    def _entries(self) -> list[tuple[str, str, str]]:
        if not shutil.which("git"):
            # Records can be saved and read on a machine without the program.
            found = pygit2.Repository(str(self._git_dir)).config
            return [("", entry.name, entry.value or "") for entry in found]
        done = program.git(self._git_dir, "config", "--list", "--null", "--show-origin", timeout=30)
        if not done.ok:
            raise UnavailableError(
                f"Git cannot read its configuration: {done.complaint}.", "Correct it, and try again."
            )
        parts = done.output.split("\0")
        entries = (entry.partition("\n") for entry in parts[1::2])
        return [
            (origin, name, value if has_value else "true")
            for origin, (name, has_value, value) in zip(parts[::2], entries, strict=False)
        ]

    def _usual_files(self) -> set[str]:
        """Return the files that Git would read if they came to exist."""
        home = os.environ.get("HOME", "")
        return {
            os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig"),
            os.environ.get("GIT_CONFIG_GLOBAL", f"{home}/.gitconfig"),
            f"{os.environ.get('XDG_CONFIG_HOME') or f'{home}/.config'}/git/config",
            str(self._own_file),
            str(self._git_dir / "config.worktree"),
        }


def _canonical(name: str) -> str:
    """Lower the case of a name's two ends. It counts only in the middle, as in `branch.Fix.remote`."""
    section, *middle, key = name.split(".")
    return ".".join((section.lower(), *middle, key.lower()))


def _stamp(files: set[str]) -> object:
    return _variables(), {file: _state(file) for file in files}


def _variables() -> list[str | None]:
    return list(map(os.environ.get, _VARIABLES))


def _state(file: str) -> tuple[int, int, int] | None:
    try:
        found = os.stat(file)  # noqa: PTH116 (this runs at every save)
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_ctime_ns
