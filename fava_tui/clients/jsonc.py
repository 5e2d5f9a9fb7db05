"""Edits JSON, which may have comments and trailing commas, and leaves all other text as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])", re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")
_COMMA = re.compile(r"\s*,")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    start: int
    value: int
    end: int


class _Object(NamedTuple):
    start: int
    members: dict[str, _Member]
    closing: int


def loads(text: str) -> Any:
    plain = _plain(text)
    return json.loads(plain, object_pairs_hook=_without_repeats) if plain.strip() else {}


def dumps(value: object, step: str = "  ") -> str:
    return json.dumps(value, indent=step, ensure_ascii=False)


def put(text: str, keys: Sequence[str], value: object) -> str:
    """Set one member of an object that exists. A list that gains one item keeps its text."""
    if not _plain(text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    plain = _plain(text)
    parent = _object_at(plain, keys[:-1])
    indented = re.search(r'^([ \t]+)"', plain, re.MULTILINE)
    step = indented[1] if indented else "  "
    member = parent.members.get(keys[-1])
    if member is None:
        return _appended(text, parent.start, parent.closing, f"{dumps(keys[-1])}: {dumps(value, step)}", step)
    if isinstance(value, list) and value and value[:-1] == json.loads(plain[member.value : member.end]):
        return _appended(text, member.value, member.end - 1, dumps(value[-1], step), step)
    written = dumps(value, step).replace("\n", "\n" + _margin(text, member.start))
    return text[: member.value] + written + text[member.end :]


def remove(text: str, keys: Sequence[str]) -> str:
    member = _object_at(_plain(text), keys[:-1]).members[keys[-1]]
    bare = _blanked(_COMMENT, text)
    head, tail = text[: member.start], text[member.end :]
    if comma := _COMMA.match(bare, member.end):
        tail = text[member.end : comma.end() - 1] + text[comma.end() :]
    elif (before := bare[: member.start].rstrip()).endswith(","):
        head = head[: len(before) - 1] + head[len(before) :]
    if re.match(r"[ \t]*\n", tail) and head.rstrip(" \t").endswith("\n"):
        return head.rstrip(" \t") + tail.partition("\n")[2]
    return head + tail


def _appended(text: str, opening: int, closing: int, item: str, step: str) -> str:
    margin = _margin(text, opening)
    added = f"\n{item}".replace("\n", "\n" + margin + step)
    # After any comment, which stays with the item that it describes.
    head = text[:closing].rstrip()
    gap = text[len(head) : closing]
    bare = _blanked(_COMMENT, text[:closing]).rstrip()
    if bare.endswith(","):
        added += ","
    elif len(bare) > opening + 1:
        head = f"{head[: len(bare)]},{head[len(bare) :]}"
    return head + added + (gap if "\n" in gap else "\n" + margin) + text[closing:]


def _object_at(plain: str, keys: Sequence[str]) -> _Object:
    found = _object_from(plain, plain.index("{"))
    for key in keys:
        found = _object_from(plain, found.members[key].value)
    return found


def _object_from(plain: str, start: int) -> _Object:
    def after(position: int) -> int:
        between = _BETWEEN.match(plain, position)
        assert between is not None
        return between.end()

    members, position = {}, after(start + 1)
    while plain[position] != "}":
        key, key_end = _DECODER.raw_decode(plain, position)
        _, end = _DECODER.raw_decode(plain, after(key_end))
        members[key] = _Member(position, after(key_end), end)
        position = after(end)
    return _Object(start, members, position)


def _plain(text: str) -> str:
    """Return strict JSON in which everything is at the same offset and line as in `text`."""
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def _margin(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {json.dumps(key)} occurs twice")
        table[key] = value
    return table
