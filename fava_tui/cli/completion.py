"""Shell completion of records' ids and trails' names. Typer completes the commands and the flags."""

import contextlib
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from store import Store, StoreError

# Anyone who can commit to the store chooses these names, and zsh evaluates what it is given.
_SAFE = re.compile(r"[\w./-]+", re.ASCII)
_MOST = 200
_ON_WAITING_RECORDS = ("approve", "reject", "review")

Source = Callable[[Store, str], Iterable[str]]


def _source_for(command: str, parameter: Any) -> Source | None:
    name = (parameter.metavar or parameter.name).rstrip(".").upper()
    if name in ("ID", "RECORD"):
        return _waiting if command in _ON_WAITING_RECORDS and parameter.name != "supersedes" else _any_record
    if name in ("TRAIL", "SCOPE", "SCOPES") or (command, name) == ("rename", "OLD"):
        return _trails
    return None


def add_to(command: Any, name: str) -> None:
    for inner_name, inner in getattr(command, "commands", {}).items():
        add_to(inner, inner_name)
    for parameter in command.params:
        if source := _source_for(name, parameter):
            parameter.shell_complete = partial(_completions, source)


def _completions(source: Source, context: Any, typed: str) -> list[Any]:
    from typer.core import CompletionItem  # type: ignore[attr-defined]

    repo = context.params.get("repo") or context.find_root().params.get("repo")
    with contextlib.suppress(StoreError), Store.open(repo, read_only=True, create=False) as store:
        found = (each for each in source(store, typed) if each.lower().startswith(typed.lower()))
        return [CompletionItem(each) for each in found if _SAFE.fullmatch(each)][:_MOST]
    return []


def _waiting(store: Store, typed: str) -> Iterable[str]:
    return (row.draft.short_id for row in store.review.queue())


def _any_record(store: Store, typed: str) -> Iterable[str]:
    return store.review.short_ids(typed, _MOST)


def _trails(store: Store, typed: str) -> Iterable[str]:
    return store.review.trail_names()
