"""The records that share many of a few words. The cost follows the records searched, not the store's size."""

import json
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

from store.index import blocks, loose_rows
from store.index.blocks import COUNT_BITS, LENGTHS
from store.index.bm25 import PADDING
from store.index.database import Connection
from store.index.selection import Selection, Where

# For a selection of more rows than this, it is quicker to look in every block than to list its own.
_MOST_LISTED = 5000

# A row, how many of the words it has, and its length.
_Found = tuple[int, int, int]


def rows_sharing(
    db: Connection, selection: Selection, words: Sequence[Sequence[str]], share: float, most: int
) -> list[int]:
    """Return the selected rows with at least `share` of the words, or of their own if they have fewer.

    Each word is given as the stems that count for it. Rows with more of them, and shorter ones, come first.
    """
    where = Where(selection)
    query = f"""
        SELECT count(*), json_group_array(DISTINCT row / {blocks.BLOCK})
        FROM (SELECT row FROM records WHERE {where} LIMIT {_MOST_LISTED})
    """
    [(count, listed)] = db.execute(query, where.parameters)
    if not count:
        return []
    if count == _MOST_LISTED:
        [(listed,)] = db.execute("SELECT json_group_array(block) FROM blocks")
    scores = {
        row: shared / math.sqrt(length + PADDING)
        for row, shared, length in (*_packed(db, listed, words), *_loose(db, words))
        if length and shared >= share * min(len(words), length)
    }
    query = f"""
        SELECT row FROM records NOT INDEXED WHERE row IN (SELECT value FROM json_each(?)) AND {where}
        ORDER BY row DESC
    """
    selected = [row for (row,) in db.execute(query, (json.dumps(list(scores)), *where.parameters))]
    return sorted(selected, key=scores.__getitem__, reverse=True)[:most]


def _packed(db: Connection, listed: str, words: Sequence[Sequence[str]]) -> Iterator[_Found]:
    query = """
        SELECT block, word.key, counts
        FROM json_each(?) AS word CROSS JOIN json_each(word.value) AS stem CROSS JOIN json_each(?) AS listed
        CROSS JOIN postings ON block = listed.value AND term >= stem.value || ':' AND term < stem.value || ';'
    """
    users: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for block, word, counts in db.execute(query, (json.dumps(words), listed)):
        users[block][word].update(_places(counts))
    for block, by_word in users.items():
        [(lengths,)] = db.execute("SELECT lengths FROM blocks WHERE block = ?", (block,))
        for place, shared in Counter(place for places in by_word.values() for place in places).items():
            yield block * blocks.BLOCK + place, shared, LENGTHS[lengths[place]]


def _places(counts: bytes) -> Iterable[int]:
    if len(counts) == blocks.BLOCK:
        return compress(range(blocks.BLOCK), counts)
    return [use >> COUNT_BITS for use in array("H", counts)]


def _loose(db: Connection, words: Sequence[Sequence[str]]) -> Iterator[_Found]:
    numbers = {stem: number for number, stems in enumerate(words) for stem in stems}
    wanted = frozenset(numbers)
    for row, (length, terms) in loose_rows.of(db).items():
        if found := wanted & loose_rows.stems_in(terms):
            yield row, len({numbers[stem] for stem in found}), LENGTHS[length]
