"""Joining two versions of a file that is not a record. What cannot be joined is kept for an operator."""

import hashlib
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from store.errors import InvalidInputError
from store.git.commits import Files
from store.git.repository import Blob, FileChange, Repository
from store.git.text_merge import merged_lines
from store.records import header
from store.settings.config import DISPUTED_FILES, parse_settings

SIDES = ("a", "b")
_ABSENT: Any = object()


def join(repository: Repository, path: str, base: Blob | None, one: Blob | None, other: Blob | None) -> Files:
    if one is None or other is None:
        return {path: one or other}
    first, second = sorted((one, other))
    settings = _settings(repository, path, base, first, second)
    lines = merged_lines(repository, base, first, second)
    if settings is None:
        return {path: lines} if lines is not None else _disputed(path, base, first, second)
    earlier, ours, theirs = settings
    for_first, for_second = _by_key(earlier, ours, theirs), _by_key(earlier, theirs, ours)
    if for_first == for_second and lines is not None and _parsed(lines) == for_first:
        return {path: lines}
    # A side's own file keeps its comments, wherever it already says all that the merge does.
    sides = [
        blob if wanted == own else header.dump(wanted).encode()
        for blob, own, wanted in ((first, ours, for_first), (second, theirs, for_second))
    ]
    if for_first != for_second:
        return _disputed(path, base, *sides)
    return {path: second if for_first == theirs != ours else sides[0]}


def without_clashes(files: Files, ours: Mapping[str, FileChange]) -> Files:
    """Set aside, for an operator, each file whose name the other machine gave to a folder."""
    merged = {path: change.new for path, change in ours.items()} | dict(files)
    written = {path: data for path, data in merged.items() if data is not None}
    folders = {str(folder) for path in written for folder in PurePosixPath(path).parents}
    files = dict(files)
    for path in folders & written.keys():
        files |= _disputed(path, None, None, written[path])
        if path not in ours:
            del files[path]  # Our tree has the folder there, which stays.
    return files


def _disputed(path: str, base: Blob | None, first: Blob | bytes | None, second: Blob | bytes) -> Files:
    """Keep both sides in the store, so that any operator can choose. The first takes effect meanwhile."""
    folder = f"{DISPUTED_FILES}/{hashlib.sha256(repr((path, first, second)).encode()).hexdigest()[:8]}"
    kept: dict[str, Blob | bytes | None] = {
        "path": path.encode(),
        "base": base,
        SIDES[0]: first,
        SIDES[1]: second,
    }
    return {path: first, **{f"{folder}/{name}": data for name, data in kept.items() if data is not None}}


def _settings(repository: Repository, path: str, *blobs: Blob | None) -> list[dict[str, Any]] | None:
    if not path.endswith((".yaml", ".yml")) or any(blob and not blob.is_file for blob in blobs):
        return None
    parsed = [_parsed(repository.read(blob.id)) if blob else {} for blob in blobs]
    return None if None in parsed else [each or {} for each in parsed]


def _parsed(data: bytes) -> dict[str, Any] | None:
    try:
        return parse_settings(data, "")
    except InvalidInputError:
        return None


def _by_key(base: dict[str, Any], preferred: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """Apply both sides' changes. Where both changed one key, the preferred side wins."""
    joined = {}
    for key in {**preferred, **other}:
        own = preferred.get(key, _ABSENT)
        joined[key] = other.get(key, _ABSENT) if own == base.get(key, _ABSENT) else own
    return {key: value for key, value in joined.items() if value is not _ABSENT}
