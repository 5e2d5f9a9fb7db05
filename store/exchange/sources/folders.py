"""Finding and opening the files of a project."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from store.base.limits import Limit
from store.errors import InvalidInputError

_GENERATED_OR_VENDORED = {
    "node_modules",
    "vendor",
    "third_party",
    "site-packages",
    "venv",
    "dist",
    "build",
    "target",
}
_DEEPEST = 6


def files_under(folder: Path, also: Collection[str] = ()) -> Iterator[Path]:
    """Yield the files, except in dependencies, other repositories, and hidden folders not in `also`."""
    for parent, names, files in os.walk(folder):
        here = Path(parent)
        names[:] = [
            name
            for name in sorted(names, key=str.lower)
            if (name.lower() in also or not (name.startswith(".") or name in _GENERATED_OR_VENDORED))
            and len(here.parts) - len(folder.parts) < _DEEPEST
            and not os.path.lexists(here / name / ".git")
        ]
        yield from (here / name for name in sorted(files, key=str.lower))


def root_of(path: Path, above: Collection[str] = ()) -> Path:
    """Return the repository around a path, else the parent of a folder in `above`, else its own folder."""
    start = path if path.is_dir() else path.parent
    around = (start, *start.parents)
    repositories = (folder for folder in around if os.path.lexists(folder / ".git"))
    holders = (folder.parent for folder in around[:3] if folder.name.lower() in above)
    return next(repositories, None) or next(holders, start)


def name_of(file: Path, root: Path) -> str:
    return Path(os.path.relpath(file, root)).as_posix().encode(errors="replace").decode()


def contents(file: Path, limit: Limit, inside: Path | None = None) -> bytes:
    """Read a file. It must lie `inside` that folder, so that a cloned project cannot lead elsewhere."""
    try:
        if inside and not Path(os.path.realpath(file)).is_relative_to(inside.resolve()):
            raise InvalidInputError("It leads outside the project.", "Import that file by its own path.")
        if inside and not file.is_file():
            raise InvalidInputError("There is no such file.", "Check the link or the include.")
        with file.open("rb") as opened:
            data = opened.read(limit.most + 1)
    except OSError as error:
        raise InvalidInputError(f"It cannot be read: {error.strerror}.", "Check the path.") from error
    limit.check(len(data))
    return data
