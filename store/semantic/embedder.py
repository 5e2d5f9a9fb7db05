"""What turns text into vectors, whichever way this machine does it."""

from collections.abc import Sequence
from typing import Protocol

from store.errors import UnavailableError

INSTALL = "Install it with `pip install 'fava-tui[semantic]'`."


class EmbeddingError(UnavailableError):
    code = "embedding_failed"


class Embedder(Protocol):
    @property
    def identity(self) -> str:
        """A name that differs between embedders whose vectors cannot be compared."""

    def describe(self) -> str:
        """Says where text goes. It shows no secret and makes no network call."""

    def embed(self, texts: Sequence[str], patience: float) -> Sequence[Sequence[float] | None]:
        """A vector for each text, or None for a text that it refuses. It may take `patience` seconds."""

    def close(self) -> None: ...
