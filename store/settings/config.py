"""The store's `config.yaml`, as committed."""

import copy
import os
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

from store.base import limits
from store.base.text import decoded, quoted
from store.errors import InvalidInputError
from store.git.repository import Repository
from store.records.header import CharacterError, Fields, MalformedError
from store.records.layout import Layout

CONFIG_FILE = "config.yaml"
# Where a sync keeps both sides of a file that it could not merge.
DISPUTED_FILES = ".fava-tui/conflicts"


def parse_settings(data: bytes, source: object) -> dict[str, Any]:
    """The mapping in a YAML file."""
    try:
        if len(data) > limits.RECORD_FILE.most:
            raise MalformedError(f"larger than the limit of {limits.RECORD_FILE}")
        try:
            return Fields.parse(data).rest()
        except CharacterError:
            # YAML knows no Windows-1252, and a store whose settings were saved in it must still open.
            return Fields.parse(decoded(data)).rest()
    except MalformedError as error:
        raise InvalidInputError(
            f"Cannot read {source}, line {error.line}: {error.cause}.",
            "Correct the file and, if it is in the store, commit it.",
            code="invalid_config",
        ) from error


def committed_settings(repository: Repository, commit: str | None, path: str = CONFIG_FILE) -> dict[str, Any]:
    blob = repository.blob_at(commit, path)
    return copy.deepcopy(_parsed(repository, blob.id, path)) if blob and blob.is_file else {}


@lru_cache(maxsize=1024)
def _parsed(repository: Repository, blob_id: str, path: str) -> dict[str, Any]:
    too_large = repository.size(blob_id) > limits.RECORD_FILE.most
    return parse_settings(bytes(limits.RECORD_FILE.most + 1) if too_large else repository.read(blob_id), path)


def layout_of(repository: Repository, settings: dict[str, Any]) -> Layout:
    named = str(os.environ.get("FAVA_TRAILS_DIR") or settings.get("trails_dir") or Layout().trails_dir)
    folder = PurePosixPath(Path(named).expanduser())
    if folder.is_absolute() and repository.work_dir:
        root, absolute = repository.work_dir.resolve(), Path(folder).resolve()
        folder = PurePosixPath(absolute.relative_to(root)) if absolute.is_relative_to(root) else folder
    if folder.is_absolute() or not folder.parts or {"..", ".git"} & {part.lower() for part in folder.parts}:
        raise InvalidInputError(
            f"The trails folder {quoted(named)} is not a folder inside the store.",
            "Correct trails_dir in config.yaml, or FAVA_TRAILS_DIR.",
            code="invalid_config",
        )
    return Layout(str(folder))
