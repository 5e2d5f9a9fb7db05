"""The committed files that a `path` hook consists of: all that it can import, or read beside itself."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from store.git.repository import Repository
from store.hooks.entries import HookError
from store.records.layout import Layout

_MOST_FILES = 1000
_MOST_MEBIBYTES = 32
# Git itself would not check the first three out, and nobody can review compiled code.
_LEFT_OUT = {".", "..", ".git", "__pycache__"}

# Blob ids by path.
Sources = dict[str, str]


def sources_of(repository: Repository, layout: Layout, commit: str, path: str) -> Sources:
    """The files in the hook's folder. If that also holds records or `config.yaml`, only its Python code."""
    folder, trails = PurePosixPath(path).parent, PurePosixPath(layout.trails_dir)
    paths = _paths_in(repository, commit, folder)
    if trails.is_relative_to(folder) or folder.is_relative_to(trails):
        paths = [
            each
            for each in paths
            if not trails.is_relative_to(each)
            and (each.suffix == ".py" or repository.exists_at(commit, f"{each}/__init__.py"))
        ]
    sources: Sources = {}
    for name, blob_id in _files(repository, commit, paths):
        sources[name] = blob_id
        if len(sources) > _MOST_FILES:
            raise HookError(f"its folder holds more than {_MOST_FILES:,} files")
    if sum(map(repository.size, sources.values())) > _MOST_MEBIBYTES * 2**20:
        raise HookError(f"its folder holds more than {_MOST_MEBIBYTES} MiB")
    if not (path.endswith(".py") and path in sources) and f"{path}/__init__.py" not in sources:
        raise HookError("no .py file, or package with __init__.py, is committed at that path")
    return sources


def unpack(repository: Repository, sources: Sources, root: Path) -> None:
    for name, blob_id in sources.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(repository.read(blob_id))


def _paths_in(repository: Repository, commit: str, folder: PurePosixPath) -> list[PurePosixPath]:
    names = repository.names_in(commit, "/".join(folder.parts))
    return [folder / name for name in names if name.lower() not in _LEFT_OUT and "/" not in name]


def _files(repository: Repository, commit: str, paths: list[PurePosixPath]) -> Iterator[tuple[str, str]]:
    while paths:
        path = paths.pop()
        if (blob := repository.blob_at(commit, str(path))) is None:
            paths += _paths_in(repository, commit, path)
        elif blob.is_file:
            yield str(path), blob.id
