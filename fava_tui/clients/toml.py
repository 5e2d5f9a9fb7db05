"""Edits TOML, with the same functions as `jsonc`."""

import tomllib
from collections.abc import Sequence
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


def loads(text: str) -> Any:
    # This uses tomllib, so that a second parser checks what tomlkit wrote.
    return tomllib.loads(text)


def dumps(value: dict[str, Any]) -> str:
    return tomlkit.dumps(value).rstrip()


def put(text: str, keys: Sequence[str], value: object) -> str:
    if isinstance(value, dict) and (longer := _with_table_at_the_end(text, keys, value)):
        return longer
    document = tomlkit.parse(text)
    parent = _table_at(document, keys[:-1])
    parent[keys[-1]] = _inline(value) if isinstance(parent, InlineTable) else value
    return document.as_string()


def remove(text: str, keys: Sequence[str]) -> str:
    document = tomlkit.parse(text)
    del _table_at(document, keys[:-1])[keys[-1]]
    return document.as_string()


def _with_table_at_the_end(text: str, keys: Sequence[str], table: dict[str, Any]) -> str | None:
    """Append a table, or return `None`. tomlkit could put it between another table and its comment."""
    nested = reduce(lambda inner, key: {key: inner}, reversed(keys), table)
    longer = f"{text.rstrip()}\n\n{dumps(nested)}\n".lstrip("\n")
    try:
        loads(longer)
    except tomllib.TOMLDecodeError:  # It is there already, or an inline table is in the way.
        return None
    return longer


def _table_at(document: Any, keys: Sequence[str]) -> Any:
    return reduce(getitem, keys, document)


def _inline(value: object) -> object:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(inner) for key, inner in value.items()})
    return table
