"""The embedder that this machine's operator chose. Nothing in the repository has a say."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from store.errors import InvalidInputError
from store.settings.machine import settings_file

_VARIABLE = "FAVA_TUI_EMBEDDING"
_TEXT_KEYS = ("folder", "url", "model", "key_env", "key_file")


class Embedding(NamedTuple):
    """An endpoint if it has a `url`, and otherwise a local model: the one in `folder`, or the default."""

    folder: Path | None = None
    url: str = ""
    model: str = ""
    key_env: str | None = None
    key_file: str | None = None
    # With all-MiniLM-L6-v2, a question on another subject seldom reaches this.
    least_similarity: float = 0.25


def chosen(in_file: object) -> Embedding | None:
    """The environment variable wins over the file. None means that embedding is off."""
    variable = os.environ.get(_VARIABLE, "").strip()
    source = _VARIABLE if variable else f"`embedding` in {settings_file()}"
    given = variable or in_file
    word = str(given).strip().lower()
    if word in ("", "none", "off", "false"):
        return None
    if word in ("local", "true"):
        return Embedding()
    if isinstance(given, str) and given.startswith(("/", "~")):
        return _from_mapping({"folder": given}, source)
    if not isinstance(given, dict):
        raise _invalid(source, "must be local, off, a folder's full path, or an endpoint's url and model")
    return _from_mapping(given, source)


def _from_mapping(given: dict[str, Any], source: str) -> Embedding:
    if given.keys() - Embedding._fields:
        raise _invalid(source, f"may only have the keys {', '.join(_TEXT_KEYS)} and least_similarity")
    for key in _TEXT_KEYS:
        if key in given and not (given[key] and isinstance(given[key], str)):
            raise _invalid(source, f"needs text for {key}")
    least = Embedding(**given).least_similarity
    if not isinstance(least, int | float) or not 0 < least <= 1:
        raise _invalid(source, "needs a least_similarity above 0 and at most 1")
    if given.keys() <= {"folder", "least_similarity"}:
        folder = Path(os.path.expanduser(given["folder"])) if "folder" in given else None  # noqa: PTH111
        # A relative path would be looked for in whatever project the server was started in.
        if folder and not folder.is_absolute():
            raise _invalid(source, "needs the folder's full path")
        return Embedding(folder, least_similarity=least)
    if "folder" in given or not given.keys() >= {"url", "model"}:
        raise _invalid(source, "needs either a folder, or a url and a model")
    return Embedding(**given)


def _invalid(source: str, fault: str) -> InvalidInputError:
    return InvalidInputError(f"{source} {fault}.", "Correct it; see docs/search.md.", code="invalid_config")
