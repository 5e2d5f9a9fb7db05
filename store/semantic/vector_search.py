"""Making the records' vectors with one embedder, and comparing a text with them."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from store.base.text import fingerprint
from store.index import vectors
from store.index.search import Meaning
from store.index.selection import Selection
from store.index.snapshot import Snapshot
from store.semantic.embedder import Embedder
from store.semantic.space import Space

_QUERY_SECONDS = 5
_BATCH_SECONDS = 120


class VectorSearch:
    BATCH = 32

    def __init__(self, embedder: Embedder, least_similarity: float, folder: Path) -> None:
        self._embedder, self._least = embedder, least_similarity
        self._file = vectors.VectorFile(folder, self._embedder.identity)
        self._space = Space(self._file)
        # The fingerprints of texts that the embedder will not take, so that not every search offers them.
        self.refused: set[str] = set()
        # A page after the first, or a list that is refreshed, asks the same again.
        self._of_query = lru_cache(maxsize=64)(lambda text: self._embedder.embed([text], _QUERY_SECONDS)[0])

    def compare(self, snapshot: Snapshot, selection: Selection, text: str) -> tuple[Meaning | None, bool]:
        """Returns the similarities (None if the text is refused), and whether every record has a vector.

        If only a few of the selected records lack one, they get it now.
        """
        rows = vectors.fingerprints(snapshot, selection)
        missing = self._space.missing([each for _, each in rows])
        wanted = [each for each in missing if each not in self.refused]
        if len(wanted) <= self.BATCH:
            self.make(self.texts(snapshot, wanted), _QUERY_SECONDS)
        complete = len(wanted) <= self.BATCH and self.refused.isdisjoint(missing)
        text = text.encode(errors="replace").decode()
        vector = self._space.vector(fingerprint(text)) or self._of_query(text)
        return Meaning(self._space.cosines(vector, rows), self._least) if vector else None, complete

    def missing(self, snapshot: Snapshot, selection: Selection) -> list[str]:
        """The fingerprints of texts that have no vector, newest first. Refused texts are left out."""
        rows = sorted(vectors.fingerprints(snapshot, selection), reverse=True)
        return self._space.missing([each for _, each in rows if each not in self.refused])

    def refused_ids(self, snapshot: Snapshot, most: int) -> list[str]:
        found = vectors.with_fingerprints(snapshot, sorted(self.refused)[:most])
        return sorted(snapshot.load(excerpt).short_id for excerpt in found.values())

    def texts(self, snapshot: Snapshot, fingerprints: Sequence[str]) -> dict[str, str]:
        """The texts by fingerprint, except any that another process has made a vector for meanwhile."""
        found = vectors.with_fingerprints(snapshot, self._space.missing(fingerprints))
        return {each: snapshot.load(excerpt).content for each, excerpt in found.items()}

    def make(self, texts: dict[str, str], patience: float = _BATCH_SECONDS) -> None:
        if texts:
            made = dict(zip(texts, self._embedder.embed(list(texts.values()), patience), strict=True))
            self._space.add({each: vector for each, vector in made.items() if vector})
            self.refused.update(each for each, vector in made.items() if not vector)

    def close(self) -> None:
        self._embedder.close()
        self._file.database.close()
