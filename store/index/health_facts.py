"""What attribution and lint ask of the record index."""

from collections.abc import Collection

from store.index.selection import Selection, Where
from store.index.snapshot import Snapshot
from store.records.binding import Kind
from store.records.excerpt import Excerpt
from store.records.record import State
from store.rules.visibility import EVERYTHING

_CURRENT = (State.APPROVED,)


def binding_in(
    snapshot: Snapshot, own: Collection[str], parents: Collection[str], *, scoped: bool
) -> list[Excerpt]:
    """The current records of a trail and the conventions of its parents; with `scoped`, those with globs."""

    def select(trails: Collection[str], *conditions: str) -> list[Excerpt]:
        where = Where(Selection(EVERYTHING, trails, _CURRENT))
        for condition in conditions:
            where.add(condition)
        if scoped:
            where.add("files IS NOT NULL")
        return snapshot.select(where, "created, path")

    return select(own) + select(parents, f"binding_kind = '{Kind.CONVENTION}'")


def violated(snapshot: Snapshot) -> list[Excerpt]:
    return snapshot.select(Where(Selection(EVERYTHING, states=_CURRENT)).add("violated"), "created, path")
