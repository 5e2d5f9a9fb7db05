"""What a closed hook guards while its code cannot be run, and so cannot be asked."""

import contextlib
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from store.base.local_state import LocalState
from store.errors import UnavailableError
from store.git.repository import Repository
from store.hooks.entries import GUARDS, RECALLS, HookEntry
from store.hooks.sources import Sources

_UNNAMED_IMPORT = re.compile(rb"from\s+(?!fava_trails\b)\S+\s+import\s*\*")


def guards_recall(repository: Repository, entry: HookEntry, sources: Sources) -> bool:
    """Whether a hook runs on recall, by its entry or else its code. An installed module always may."""
    if entry.points:
        return not set(entry.points).isdisjoint(RECALLS)
    if not entry.path:
        return True
    own = [name for name in sources if name == entry.path or name.startswith(f"{entry.path}/")]
    return any(_may_define_recall(repository, sources[name]) for name in own if name.endswith(".py"))


def with_recall(entry: HookEntry) -> HookEntry:
    return replace(entry, points=(*(entry.points or GUARDS), *RECALLS))


class RecallGuards:
    """The closed hooks that guarded recall when this machine could last read them.

    A deleted file or an unreadable `config.yaml` no longer says so itself.
    """

    def __init__(self, repository: Repository) -> None:
        self._state = LocalState(repository.local_dir, "recall-guards")

    def names(self) -> set[str]:
        return set(self._state.read())

    def keep(self, names: Iterable[str]) -> None:
        # A store that may only be read still runs its hooks.
        with contextlib.suppress(UnavailableError):
            if (wanted := dict.fromkeys(names, True)) != self._state.read():
                with self._state.editing() as kept:
                    kept.clear()
                    kept.update(wanted)


@lru_cache(maxsize=1024)
def _may_define_recall(repository: Repository, blob_id: str) -> bool:
    # Without its zero bytes, UTF-16 spells these words as every other encoding of source does.
    code = repository.read(blob_id).replace(b"\0", b"")
    return b"on_recall" in code or _UNNAMED_IMPORT.search(code) is not None
