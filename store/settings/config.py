"""The store's `config.yaml`, as committed."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from store.base import limits
from store.base.text import decoded
from store.errors import InvalidInputError
from store.git.repository import Repository
from store.records.header import CharacterError, Fields, MalformedError

CONFIG_FILE = "config.yaml"
# Where a sync keeps both sides of a file that it could not merge.
DISPUTED_FILES = ".fava-tui/conflicts"
# What a file holds. It is cached, and so must not be changed.
Values = Mapping[str, Any]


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


def committed_settings(repository: Repository, commit: str | None, path: str = CONFIG_FILE) -> Values:
    blob = repository.blob_at(commit, path)
    return _parsed(repository, blob.id, path) if blob and blob.is_file else {}


@lru_cache(maxsize=1024)
def _parsed(repository: Repository, blob_id: str, path: str) -> dict[str, Any]:
    too_large = repository.size(blob_id) > limits.RECORD_FILE.most
    return parse_settings(bytes(limits.RECORD_FILE.most + 1) if too_large else repository.read(blob_id), path)
