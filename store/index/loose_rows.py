"""The newest block's rows, kept in memory from one read to the next. Only rows that change are read again."""

import json
import re
import sys
from functools import lru_cache
from typing import NamedTuple, cast

from store.index import blocks, changed_rows
from store.index.database import Connection

_ALL = "SELECT row, length, terms FROM loose"
_STEM = re.compile(" ([^ :]+):")


class LooseRow(NamedTuple):
    length: int
    terms: str


class _Kept(NamedTuple):
    mark: changed_rows.Mark
    first: int | None
    rows: dict[int, LooseRow]


def of(db: Connection) -> dict[int, LooseRow]:
    mark, kept = changed_rows.mark_of(db), cast("_Kept | None", db.kept.get(_Kept))
    if kept and kept.mark == mark:
        return kept.rows
    [(first,)] = db.execute("SELECT min(row) FROM loose")
    # Packing a block takes its rows out of `loose` without changing them.
    if kept and kept.first == first and (changed := changed_rows.between(db, kept.mark, mark)) is not None:
        rows = kept.rows.copy()
        for row in changed:
            rows.pop(row, None)
        found = db.execute(f"{_ALL} WHERE row IN (SELECT value FROM json_each(?))", (json.dumps(changed),))
    else:
        rows, found = {}, db.execute(_ALL)
    rows |= {row: LooseRow(length, terms) for row, length, terms in found}
    db.kept[_Kept] = _Kept(mark, first, rows)
    return rows


@lru_cache(maxsize=blocks.BLOCK)
def stems_in(terms: str) -> frozenset[str]:
    return frozenset(map(sys.intern, _STEM.findall(terms)))
