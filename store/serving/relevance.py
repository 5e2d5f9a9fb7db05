"""The measures that packs and searches rank by, each from 0 to 1."""

from collections.abc import Callable

from store.index.pack_candidates import Candidate
from store.index.selection import Selection
from store.index.snapshot import Snapshot
from store.records.excerpt import Excerpt
from store.serving.pool import Pool

Ranker = Callable[[Snapshot, Selection, str, int], list[tuple[Excerpt, float]]]

SMALLEST_POOL = 30
_DAY = 86400
_CONFIDENCE_HALF_LIFE = 90 * _DAY
_RECENCY_HALF_LIFE = 30 * _DAY
_LEAST_CONFIDENCE = 0.1


def matching_text(
    pool: Pool, ranker: Ranker, text: str, most: int, of_type: str | None = None
) -> dict[Candidate, float]:
    """Return the best matches, widening the search while records that do not apply crowd them out."""
    asked = most
    while True:
        scores = {each.id: score for each, score in ranker(pool.snapshot, pool.selection, text, asked)}
        found = [each for each in pool.with_ids(scores) if of_type in (None, each.type) and each.id in scores]
        if len(found) >= most or len(scores) < asked:
            found.sort(key=lambda each: (-scores[each.id], each.id))
            return {each: scores[each.id] for each in found[:most]}
        asked *= 4


def effective_confidence(confidence: float, idle_seconds: float) -> float:
    return max(_LEAST_CONFIDENCE, confidence * _halved(idle_seconds, _CONFIDENCE_HALF_LIFE))


def recency(age_seconds: float) -> float:
    return _halved(age_seconds, _RECENCY_HALF_LIFE)


def _halved(seconds: float, half_life: int) -> float:
    return 0.5 ** (seconds / half_life) if seconds > 0 else 1.0
