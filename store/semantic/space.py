"""The vectors in memory, at one byte for each dimension, in step with the file that all processes share."""

import threading
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from store.index.vectors import VectorFile
from store.semantic.embedder import EmbeddingError

# Vectors are kept in blocks of so many, so that adding one never copies the rest.
_CHUNK = 2048


class Space:
    def __init__(self, file: VectorFile) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._places: dict[str, int] = {}
        self._chunks: list[NDArray[np.int8]] = []
        self._norms: list[NDArray[np.float32]] = []
        self._last_read = 0

    def missing(self, fingerprints: Sequence[str]) -> list[str]:
        while added := self._file.after(self._last_read, _CHUNK):
            self._keep({fingerprint: vector for _, fingerprint, vector in added})
            self._last_read = added[-1][0]
        return list(dict.fromkeys(each for each in fingerprints if each not in self._places))

    def add(self, vectors: Mapping[str, Sequence[float]]) -> None:
        packed = {fingerprint: _packed(vector) for fingerprint, vector in vectors.items()}
        self._keep(packed)
        self._file.add(packed)

    def vector(self, fingerprint: str) -> Sequence[float] | None:
        with self._lock:
            if (place := self._places.get(fingerprint)) is None:
                return None
            return list(self._chunks[place // _CHUNK][place % _CHUNK].tolist())

    def cosines(self, vector: Sequence[float], rows: Sequence[tuple[int, str]]) -> dict[int, float]:
        """The similarity of `vector` to each of the rows whose text has a vector."""
        self._check_size(len(vector))
        unit = np.array(vector, np.float32) / np.float32(np.linalg.norm(vector) or 1)
        found: list[float] = []
        with self._lock:
            places = self._places
            for number, (chunk, norms) in enumerate(zip(self._chunks, self._norms, strict=True)):
                used = len(places) - number * _CHUNK
                # Not `@`: BLAS would wake its threads for each chunk, which costs more than the sums.
                found += (np.einsum("ij,j->i", chunk[:used], unit) / norms[:used]).tolist()
            return {row: found[places[fingerprint]] for row, fingerprint in rows if fingerprint in places}

    def _keep(self, vectors: Mapping[str, bytes]) -> None:
        with self._lock:
            for fingerprint, packed in vectors.items():
                if fingerprint in self._places:
                    continue
                self._check_size(len(packed))
                number, place = divmod(len(self._places), _CHUNK)
                if number == len(self._chunks):
                    self._chunks.append(np.zeros((_CHUNK, len(packed)), np.int8))
                    self._norms.append(np.ones(_CHUNK, np.float32))
                vector = self._chunks[number][place] = np.frombuffer(packed, np.int8)
                self._norms[number][place] = np.linalg.norm(vector) or 1
                self._places[fingerprint] = len(self._places)

    def _check_size(self, size: int) -> None:
        if self._chunks and size != self._chunks[0].shape[1]:
            raise EmbeddingError(
                "The embedder's vectors have changed in size, so it is another model under the same name.",
                f"Delete {self._file.database.path} and start again.",
            )


def _packed(vector: Sequence[float]) -> bytes:
    """Only the direction matters, so each vector is scaled to use the whole byte."""
    values = np.array(vector)
    return bytes(np.round(values * (127 / (np.abs(values).max() or 1))).astype(np.int8).tobytes())
