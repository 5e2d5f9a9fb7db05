"""The `hooks` list in `config.yaml`, read without running anything."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import PurePosixPath
from typing import Any

from store.base.text import quoted
from store.hooks.catalog import PROTOCOLS, Protocol

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_DEFAULT_ORDER = 50


class Point(StrEnum):
    BEFORE_SAVE = "before_save"
    AFTER_SAVE = "after_save"
    BEFORE_PROPOSE = "before_propose"
    AFTER_PROPOSE = "after_propose"
    AFTER_SUPERSEDE = "after_supersede"
    ON_RECALL = "on_recall"
    ON_RECALL_MIX = "on_recall_mix"
    ON_STARTUP = "on_startup"


GUARDS = (Point.BEFORE_SAVE, Point.BEFORE_PROPOSE)
RECALLS = (Point.ON_RECALL, Point.ON_RECALL_MIX)
UNTRUSTED = "it is new or has changed, and is not trusted on this machine"


class HookError(Exception):
    """A hook cannot do its part. The message is ours, and holds no value of a setting or a variable."""


@dataclass(frozen=True, slots=True, kw_only=True)
class HookEntry:
    """Without `points`, a hook runs wherever it has a function. With a `problem`, it can only fail."""

    name: str
    module: str | None = None
    path: str | None = None
    points: tuple[Point, ...] = ()
    order: float = _DEFAULT_ORDER
    closed: bool = False
    config: Mapping[str, Any] = field(default_factory=dict)
    problem: str | None = None

    @property
    def protocol(self) -> Protocol | None:
        return next((each for each in PROTOCOLS.values() if each.module == self.module), None)

    @property
    def variables(self) -> list[str]:
        return sorted(set(_VARIABLE.findall(json.dumps(self.config))))

    @property
    def needs_trust(self) -> bool:
        return self.without_trust() != self

    def without_trust(self) -> "HookEntry | None":
        """The entry as it may run untrusted: only a built-in, without settings that reach outside."""
        if self.problem:
            return self
        if not (protocol := self.protocol):
            return None
        harmless = {
            key: value
            for key, value in self.config.items()
            if not _VARIABLE.search(json.dumps(value)) and not protocol.reaches_outside(key, value)
        }
        return replace(self, config=harmless)

    def filled_config(self) -> dict[str, Any]:
        if unset := [name for name in self.variables if name not in os.environ]:
            raise HookError(f"the environment variable {unset[0]} is not set")
        return dict(_filled(dict(self.config)))

    def failing(self, problem: str) -> "HookEntry":
        """The entry with a problem. If it names no point, it fails the guards but not recall."""
        return replace(self, problem=problem, points=self.points or GUARDS)


def read_entries(listed: object) -> list[HookEntry]:
    """The entries in running order. A wrong one is kept, so that a closed one still refuses."""
    if not isinstance(listed, list):
        wrong = HookEntry(name="list", closed=True).failing(
            "hooks must be a list, with '- ' before each entry"
        )
        return [wrong] if listed else []
    entries = [_entry(number, fields) for number, fields in enumerate(listed, 1)]
    return sorted(entries, key=lambda entry: entry.order)


def _entry(number: int, fields: object) -> HookEntry:
    if not isinstance(fields, dict):
        entry = HookEntry(name=f"number {number}", closed="closed" in str(fields).lower())
        return entry.failing("it must be a mapping with module or path")
    source = fields.get("module") or fields.get("path")
    # A misspelt fail_mode was not meant to be the default.
    fail_mode = str(fields.get("fail_mode") or "open").strip().lower()
    misspelt = "fail_mode" not in fields and "closed" in (str(each).lower() for each in fields.values())
    entry = HookEntry(
        name=quoted(str(source)) if source else f"number {number}",
        closed=misspelt or fail_mode != "open",
        # Stands if the points cannot be read.
        points=(*GUARDS, *RECALLS) if "recal" in str(fields.get("points")).lower() else (),
    )
    try:
        entry = replace(entry, points=_points(fields.get("points")))
        if misspelt:
            raise HookError("the key for closed is spelt fail_mode")
        if fail_mode not in ("open", "closed"):
            raise HookError("fail_mode must be open or closed")
        if bool(fields.get("module")) == bool(fields.get("path")):
            raise HookError("it needs exactly one of module and path")
        if not isinstance(config := fields.get("config") or {}, dict):
            raise HookError("config must be a mapping")
        entry = replace(entry, order=_order(fields.get("order")), config=config)
        if fields.get("module"):
            return replace(entry, module=_module(str(source)))
        return replace(entry, path=_path(str(source)))
    except HookError as error:
        return entry.failing(str(error))


def _points(given: object) -> tuple[Point, ...]:
    names = given if isinstance(given, list) else str(given or "").replace(",", " ").split()
    for name in names:
        if name not in tuple(Point):
            raise HookError(f"{quoted(str(name))} is not one of the points {', '.join(Point)}")
    return tuple(map(Point, names))


def _order(given: object) -> float:
    try:
        return _DEFAULT_ORDER if given is None else float(str(given))
    except ValueError:
        raise HookError("order must be a number") from None


def _module(name: str) -> str:
    if not all(part.isidentifier() for part in name.split(".")):
        raise HookError("module must be a dotted name; give a file as path")
    return name


def _path(name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or not path.parts or ".." in path.parts or "\0" in name:
        raise HookError("path must lie inside the store, and be relative to it")
    return str(path)


def _filled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_filled, value))
    return _VARIABLE.sub(lambda found: os.environ[found[1]], value) if isinstance(value, str) else value
