"""Noting, in what an agent writes, what its connection had been served."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, cast

from store.index import changed_rows
from store.index.loader import RecordLoader
from store.index.snapshot import Snapshot
from store.records.reading import MOST_ECHOED, MOST_SERVED, Reading
from store.records.record import Record, State
from store.signals import echo
from store.usage.given import MOST_REMEMBERED


class _Known(NamedTuple):
    row: int
    id: str
    wording: echo.Wording


_Kept = tuple[changed_rows.Mark, dict[str, _Known]]


def stamped(snapshot: Snapshot, record: Record, connection: str, given: Sequence[str]) -> Record:
    """Return a draft or a note with its reading, if this write gives it a new text."""
    if not (record.state.pending or record.state is State.NOTE):
        return record
    on_disk = snapshot.loader.repository.blob_at(snapshot.commit, record.path) if record.path else None
    if record.path and (
        on_disk is None or snapshot.loader.reread(record.path, on_disk.id).content == record.content
    ):
        return record
    earlier = record.reading or Reading(session=connection, served=())
    served = [each for each in dict.fromkeys((*given, *earlier.served)) if each != record.id]
    if not served:
        return record
    echoed = echo.echoed(echo.wording(record.content), _wordings(snapshot, served))[:MOST_ECHOED]
    kept = list(dict.fromkeys((*echoed, *served)))[:MOST_SERVED]
    omitted = max(len(served) - len(kept), earlier.omitted)
    return replace(
        record, reading=Reading(session=connection, served=tuple(kept), echoed=tuple(echoed), omitted=omitted)
    )


def _wordings(snapshot: Snapshot, ids: Sequence[str]) -> dict[str, echo.Wording]:
    """Only records that are new since the last write, or have changed, are looked up."""
    db, mark = snapshot.db, changed_rows.mark_of(snapshot.db)
    earlier, known = cast("_Kept", db.kept.get(_Known, (mark, {})))
    if (changed := changed_rows.between(db, earlier, mark)) is None:
        changed, known = [], {}
    stale = set(changed)
    known = {each: found for each in ids if (found := known.get(each)) and found.row not in stale}
    query = """
        SELECT value, row, records.id, records.path, blob
        FROM json_each(?) CROSS JOIN records ON records.id = value
    """
    for asked, row, record_id, path, blob in db.execute(query, (json.dumps([*set(ids) - known.keys()]),)):
        known[asked] = _Known(row, record_id, _wording(snapshot.loader, path, blob))
    db.kept[_Known] = (mark, known)
    return {found.id: found.wording for each in ids if (found := known.get(each))}


@lru_cache(maxsize=2 * MOST_REMEMBERED)
def _wording(loader: RecordLoader, path: str, blob: str) -> echo.Wording:
    return echo.wording(loader.reread(path, blob).content)
