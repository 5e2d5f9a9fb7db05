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
        """Differs between embedders whose vectors cannot be compared."""

    def describe(self) -> str:
        """Where text goes, with no secret, found without the network."""

    def embed(self, texts: Sequence[str], patience: float) -> Sequence[Sequence[float] | None]:
        """One vector a text, or None for a text that it refuses. It may take `patience` seconds."""

    def close(self) -> None: ...
