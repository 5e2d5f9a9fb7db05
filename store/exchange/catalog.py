"""The kinds of source, where each is usually kept, and who reads it."""

import os
from collections.abc import Callable
from pathlib import Path

from store.errors import InvalidInputError, NotFoundError, StoreError
from store.exchange import own_format
from store.exchange.items import Parsed
from store.exchange.sources import adr, observations, rows, rules, varve
from store.exchange.terms import FoundSource, SourceKind
from store.settings.projects import find_project

_PARSERS: dict[SourceKind, Callable[[bytes], Parsed]] = {
    SourceKind.CLAUDE_MEM: observations.parse_claude_mem,
    SourceKind.ENGRAM: observations.parse_engram,
    SourceKind.VARVE: varve.parse,
    SourceKind.FILE: own_format.parse,
}
_DATABASES = {
    SourceKind.CLAUDE_MEM: (".claude-mem/claude-mem.db",),
    SourceKind.ENGRAM: (".engram/engram.db",),
    SourceKind.VARVE: (".varve/varve.db", ".memtrace/memtrace.db"),
}


def survey() -> list[FoundSource]:
    """List the sources that are in their usual places, for this project and this user."""
    found, project = [], find_project().root
    for source in SourceKind:
        if path := _usual_place(source, project):
            try:
                found.append(FoundSource(source, path, len(_parse(source, path).items)))
            except StoreError as error:
                found.append(FoundSource(source, path, 0, error.message))
    return found


def _usual_place(source: SourceKind, project: Path) -> Path | None:
    if source is SourceKind.RULES:
        return project if rules.find(project) else None
    if source is SourceKind.ADR:
        found = adr.find(project)
        return project if len(found) > 1 else next(iter(found), None)
    return _database_in(project if source is SourceKind.VARVE else Path.home(), source)


def locate(source: SourceKind, given: Path | None, project: Path) -> Path:
    path = Path(os.path.normpath(given.absolute())) if given else _usual_place(source, project)
    if path is None:
        raise NotFoundError(
            f"Found nothing for the source {source} in the usual places.",
            f"Give its path: fava-tui import {source} PATH.",
        )
    if not os.path.lexists(path):
        raise NotFoundError(f"There is nothing at {path}.", "Check the path.")
    if source not in _PARSERS or not path.is_dir():
        return path
    if database := _database_in(path, source):
        return database
    raise InvalidInputError(f"{path} is a folder with nothing from {source}.", "Give the file itself.")


def read(source: SourceKind, path: Path) -> Parsed:
    try:
        return _parse(source, path)
    except StoreError as error:
        raise InvalidInputError(f"{path}: {error.message}", error.next_step, code=error.code) from error


def _parse(source: SourceKind, path: Path) -> Parsed:
    try:
        if source in _PARSERS:
            return _PARSERS[source](rows.contents(path))
        return rules.read(path) if source is SourceKind.RULES else adr.read(path)
    except OSError as error:
        raise InvalidInputError(f"It cannot be read: {error.strerror}.", "Check the path.") from error


def _database_in(folder: Path, source: SourceKind) -> Path | None:
    places = (folder / name for usual in _DATABASES.get(source, ()) for name in (usual, Path(usual).name))
    return next(filter(Path.is_file, places), None)
