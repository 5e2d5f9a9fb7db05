"""Shell completion of ids, trails and agents. Typer completes the commands and the flags."""

import contextlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import Any

from store import State, Store, StoreError
from store.api import REPEALABLE, short_id

# Anyone who can commit to the store chooses these names, and zsh evaluates what it is given.
_SAFE = re.compile(r"[\w./-]+", re.ASCII)
_MOST = 200

Source = Callable[[Store, str], Iterable[str]]


def _source_for(command: str, parameter: Any) -> Source | None:
    name = (parameter.metavar or parameter.name).rstrip(".").upper()
    if name in ("ID", "RECORD"):
        fitting = None if parameter.name == "supersedes" else _RECORDS_FOR.get(command)
        return partial(_ids, fitting or _ANY_RECORD)
    if name in ("TRAIL", "SCOPE", "SCOPES") or (command, name) == ("rename", "OLD"):
        return _trails
    if parameter.name == "name" and command in ("block", "unblock", "revoke"):
        return _agents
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
        return [CompletionItem(each) for each in source(store, typed) if _SAFE.fullmatch(each)][:_MOST]
    return []


def _ids(full_ids: Source, store: Store, typed: str) -> Iterator[str]:
    """Offer the short id, or else the full one, in the typed letter case: zsh drops any other."""
    for full in full_ids(store, typed):
        if fitting := [each for each in (short_id(full), full) if _fits(each, typed)]:
            rest = fitting[0][len(typed) :]
            yield typed + (rest.lower() if typed.islower() else rest)


def _fits(name: str, typed: str) -> bool:
    return name.lower().startswith(typed.lower())


def _waiting(store: Store, typed: str) -> Iterable[str]:
    return (row.draft.id for row in store.review.queue())


def _releasable(store: Store, typed: str) -> Iterable[str]:
    return (each.id for each in store.incidents.releasable())


def _in_states(states: Collection[State], store: Store, typed: str) -> Iterable[str]:
    return store.review.ids_starting(typed, _MOST, states)


def _trails(store: Store, typed: str) -> Iterable[str]:
    return (each for each in store.review.trail_names() if _fits(each, typed))


def _agents(store: Store, typed: str) -> Iterable[str]:
    return (each.name for each in store.incidents.identities() if _fits(each.name, typed))


_ANY_RECORD: Source = partial(_in_states, ())
_RECORDS_FOR: dict[str, Source] = {
    "approve": _waiting,
    "reject": _waiting,
    "review": _waiting,
    "release": _releasable,
    "put-back": partial(_in_states, [State.HELD]),
    "repeal": partial(_in_states, REPEALABLE),
}
