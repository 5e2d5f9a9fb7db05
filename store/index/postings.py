"""Which records use each stem, and how often. `blocks` says how that is kept."""

import json
from array import array
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Self, cast

from store.index import blocks, changed_rows, loose_rows
from store.index.blocks import COUNT_BITS, LENGTHS, MOST_COUNTED
from store.index.database import Connection
from store.index.rowset import RowSet, as_lanes, by_row

_CAPPED_COUNT = bytes(min(count, MOST_COUNTED) for count in range(256))
_BLOCKS_SAMPLED = 3
_BLOCKS_COUNTED = 6
_BYTES_KEPT = 4 * 2**20
_OF_THE_STEM = "term >= :stem || ':' AND term < :stem || ';'"
_LooseUsers = tuple[set[tuple[int, str]], Counter[str]]


class Postings:
    """The postings as of one state of the index. Each array is indexed by row."""

    def __init__(self, db: Connection, mark: changed_rows.Mark) -> None:
        self._db, self.mark = db, mark
        self._counts: dict[str, bytes] = {}
        self._loose = loose_rows.of(db)
        packed = db.execute("SELECT total, lengths FROM blocks ORDER BY block").fetchall()
        self.blocks = len(packed)
        self.end: int = max(self._loose) + 1 if self._loose else self.blocks * blocks.BLOCK
        # Each byte stands for a length in `LENGTHS`.
        self.lengths = bytearray().join([lengths for _, lengths in packed]).ljust(self.end, b"\0")
        for row, (length, _) in self._loose.items():
            self.lengths[row] = length
        # The packed counts of a row that is gone stay behind.
        self.present = RowSet.nonzero(self.lengths)
        self.present_count = len(self.present)
        total = sum(each for each, _ in packed) + sum(LENGTHS[length] for length, _ in self._loose.values())
        self.mean_length: float = total / (self.present_count or 1)

    @classmethod
    def of(cls, db: Connection) -> Self:
        mark, kept = changed_rows.mark_of(db), db.kept.get(cls)
        if not isinstance(kept, cls) or kept.mark != mark:
            kept = db.kept[cls] = cls(db, mark)
        return kept

    def counts(self, stem: str) -> bytes:
        """Return how often each row uses the stem in any form, or no bytes if none does."""
        if stem not in self._counts:
            if (len(self._counts) + 1) * (self.end + 200) > _BYTES_KEPT:
                self._counts.clear()
            query = f"SELECT block, counts FROM blocks CROSS JOIN postings USING (block) WHERE {_OF_THE_STEM}"
            packed = self._db.execute(query, {"stem": stem}).fetchall()
            marker = f" {stem}:"
            loose = [(row, terms) for row, (_, terms) in self._loose.items() if marker in terms]
            total = self.summed(packed) if packed or loose else bytearray()
            for row, terms in loose:
                count = sum(int(rest.split(" ", 2)[1]) for rest in terms.split(marker)[1:])
                total[row] = min(count, MOST_COUNTED)
            self._counts[stem] = bytes(total)
        return self._counts[stem]

    def users(self, stem: str) -> RowSet:
        return RowSet.nonzero(self.counts(stem)) & self.present

    def summed(self, packed: Iterable[tuple[int, bytes]]) -> bytearray:
        """Add up values of the `postings` table, each given with its block."""
        total, size = bytearray(self.end), blocks.BLOCK
        filled = set()
        for block, counts in packed:
            start = block * size
            if len(counts) == size:
                if block in filled:
                    both = as_lanes(total[start : start + size]) + as_lanes(counts)
                    counts = by_row(both, size).translate(_CAPPED_COUNT)
                total[start : start + size] = counts
            else:
                for use in array("H", counts):
                    row = start + (use >> COUNT_BITS)
                    total[row] = _CAPPED_COUNT[total[row] + (use & MOST_COUNTED)]
            filled.add(block)
        return total

    def about_how_many_use(self, stem: str) -> float:
        """Count the loose rows that use the stem, and estimate the rest from blocks spread among them."""
        if not self.blocks:
            return self._loose_users[stem]
        counted, size = min(self.blocks, _BLOCKS_COUNTED), blocks.BLOCK
        sample = [at * self.blocks // counted for at in range(counted)]
        query = (
            f"SELECT counts FROM json_each(:sample) CROSS JOIN postings ON block = value WHERE {_OF_THE_STEM}"
        )
        found = self._db.execute(query, {"sample": json.dumps(sample), "stem": stem})
        uses = sum(size - each.count(0) if len(each) == size else len(each) // 2 for (each,) in found)
        if counted < self.blocks:
            return float(min(uses / (counted * size), 1.0) * self.present_count)
        return float(min(uses + self._loose_users[stem], self.present_count))

    @cached_property
    def _loose_users(self) -> Counter[str]:
        """Return how many loose rows use each stem. Only rows that are new to this connection are read."""
        now = {(row, terms) for row, (_, terms) in self._loose.items()}
        before, users = cast("_LooseUsers", self._db.kept.get(Counter, (set(), Counter())))
        if not before <= now:
            before, users = set(), Counter()
        for _, terms in now - before:
            users.update(loose_rows.stems_in(terms))
        self._db.kept[Counter] = (now, users)
        return users


def rarest(db: Connection, stems: Collection[str], most: int) -> list[str]:
    """Return the rarest stems. Only the newest blocks count, so the store's size does not matter."""
    query = f"""
        SELECT value FROM json_each(?) ORDER BY (
            SELECT total(length(counts)) FROM postings
            WHERE block IN (SELECT block FROM blocks ORDER BY block DESC LIMIT {_BLOCKS_SAMPLED})
              AND term >= value || ':' AND term < value || ';'
        ), length(value) DESC, value LIMIT ?
    """
    return [stem for (stem,) in db.execute(query, (json.dumps(list(stems)), most))]
