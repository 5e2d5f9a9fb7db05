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
    """Return a trail's current records and its parents' conventions; if `scoped`, only those with globs."""
    wheres = [
        Where(Selection(EVERYTHING, own, _CURRENT)),
        Where(Selection(EVERYTHING, parents, _CURRENT)).add(f"binding_kind = '{Kind.CONVENTION}'"),
    ]
    found = []
    for where in wheres:
        found += snapshot.select(where.add("files IS NOT NULL") if scoped else where, "created, path")
    return found


def violated(snapshot: Snapshot) -> list[Excerpt]:
    return snapshot.select(Where(Selection(EVERYTHING, states=_CURRENT)).add("violated"), "created, path")
