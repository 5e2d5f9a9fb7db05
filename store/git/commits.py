"""Building a commit from tree objects, without moving any ref."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import NamedTuple

import pygit2
from pygit2.enums import FileMode

from store.base.progress import Progress, tracked
from store.base.text import one_line
from store.errors import ConflictError
from store.git import signing
from store.git.repository import Blob, FileChange, Repository
from store.git.seal import sealed

# What each path is to hold; `None` removes it.
Files = Mapping[str, bytes | Blob | None]
_ATTEMPTS = 5


class Authorship(NamedTuple):
    name: str
    at: datetime
    message: str
    signing_key: str | None = None


def build_commit(
    repository: Repository,
    parent: str | None,
    files: Files,
    by: Authorship,
    merging: str | None = None,
    progress: Progress | None = None,
) -> str:
    raw = repository.raw
    blobs = {
        path: Blob(str(_written(raw.create_blob, data)), FileMode.BLOB) if isinstance(data, bytes) else data
        for path, data in tracked(list(files.items()), "Writing files", progress)
    }
    tree = _build_tree(raw, raw[parent].peel(pygit2.Tree) if parent else None, blobs, "")
    own_email = repository.setting("user.email") if repository.setting("user.name") == by.name else None
    signature = pygit2.Signature(by.name, own_email or "noreply@fava-tui.invalid", int(by.at.timestamp()), 0)
    parents: list[pygit2.Oid | str] = list(filter(None, (parent, merging)))
    root = tree or raw.TreeBuilder().write()
    changes = (FileChange(path, repository.blob_at(parent, path), blob) for path, blob in blobs.items())
    parts = (signature, signature, sealed(by.message, parents, root, changes), root, parents)
    if by.signing_key is None:
        return str(_written(raw.create_commit, None, *parts))
    payload = str(raw.create_commit_string(*parts))
    return str(
        _written(raw.create_commit_with_signature, payload, signing.sign(repository, by.signing_key, payload))
    )


def _build_tree(
    raw: pygit2.Repository, base: pygit2.Tree | None, files: Mapping[str, Blob | None], at: str
) -> pygit2.Oid | None:
    builder = raw.TreeBuilder() if base is None else raw.TreeBuilder(base)
    folders: dict[str, dict[str, Blob | None]] = defaultdict(dict)
    for path, data in files.items():
        name, nested, rest = path.partition("/")
        if nested:
            folders[name][rest] = data
        elif data is None and builder.get(name) is not None:
            builder.remove(name)
    for name, inside in folders.items():
        existing = _folder(base, name, at) if name not in files else None
        if subtree := _build_tree(raw, existing, inside, f"{at}{name}/"):
            builder.insert(name, subtree, FileMode.TREE)
        elif existing is not None:
            builder.remove(name)
    for name, data in files.items():
        if data is not None and "/" not in name:
            builder.insert(name, *data)
    return _written(builder.write) if len(builder) else None


def _folder(base: pygit2.Tree | None, name: str, at: str) -> pygit2.Tree | None:
    existing = base[name] if base is not None and name in base else None
    if existing is None or isinstance(existing, pygit2.Tree):
        return existing
    raise ConflictError(
        f"{one_line(at + name)} is a file or a link, where a folder is needed.",
        "Choose another trail name.",
        code="path_in_use",
    )


def _written(write: Callable[..., pygit2.Oid], *arguments: object) -> pygit2.Oid:
    """Write an object, and retry: a repack can remove an emptied object folder during the write."""
    for _ in range(_ATTEMPTS - 1):
        with contextlib.suppress(OSError, KeyError):
            return write(*arguments)
    return write(*arguments)
