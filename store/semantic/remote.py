"""An OpenAI-compatible `/embeddings` endpoint."""

import math
import time
from collections.abc import Sequence

from store.base.egress import Destination, EgressError, Endpoint, ErrorReplyError

# Within the 8,192 tokens that such models commonly take, even at two tokens a character.
_MOST_CHARACTERS = 4000
_FEWEST_CHARACTERS = 100
# How servers refuse a text that is too long for the model, or too many texts. llama.cpp answers 500.
_ABOUT_THE_INPUT = (200, 400, 413, 422, 500)


class RemoteModel:
    def __init__(self, url: str, model: str, key_env: str | None, key_file: str | None) -> None:
        base = url.rstrip("/").removesuffix("/embeddings")
        self._endpoint = Endpoint(base=base, key_env=key_env, key_file=key_file)
        self._model = model

    @property
    def identity(self) -> str:
        return f"{self._endpoint.base} {self._model}"

    def describe(self) -> str:
        endpoint = self._endpoint
        kind = Destination.LOCAL if endpoint.is_local else Destination.CUSTOM
        where = f"records and queries go to {endpoint.shown} ({kind})"
        return f"{where}, model {self._model}, key: {endpoint.key_source}"

    def embed(self, texts: Sequence[str], patience: float) -> Sequence[list[float] | None]:
        deadline = time.monotonic() + patience
        # Endpoints refuse an empty text, and with it the whole batch.
        texts = [text.strip()[:_MOST_CHARACTERS] or "-" for text in texts]
        if vectors := self._unless_refused(texts, deadline):
            return vectors
        # If this fails too, the texts are not at fault, and the error that is shown quotes none of them.
        self._vectors(["test"], deadline)
        return [self._cut_to_fit(text, deadline) for text in texts]

    def close(self) -> None:
        """The endpoint's client is shared by the whole process."""

    def _cut_to_fit(self, text: str, deadline: float) -> list[float] | None:
        while not (vectors := self._unless_refused([text], deadline)):
            if len(text) <= _FEWEST_CHARACTERS:
                return None
            text = text[: len(text) // 2]
        return vectors[0]

    def _unless_refused(self, texts: Sequence[str], deadline: float) -> list[list[float]] | None:
        try:
            return self._vectors(texts, deadline, final=_ABOUT_THE_INPUT)
        except ErrorReplyError as error:
            if error.status in _ABOUT_THE_INPUT:
                return None
            raise

    def _vectors(self, texts: Sequence[str], deadline: float, final: Sequence[int] = ()) -> list[list[float]]:
        body = {"model": self._model, "input": texts}
        reply = self._endpoint.post("/embeddings", body, deadline, final=final)
        try:
            items = sorted(reply["data"], key=lambda item: item.get("index", 0))
            vectors = [[float(number) for number in item["embedding"]] for item in items]
        except (TypeError, LookupError, ValueError, AttributeError, OverflowError):
            vectors = []
        if len(vectors) != len(texts) or not all(
            vector and len(vector) == len(vectors[0]) and math.isfinite(sum(vector)) for vector in vectors
        ):
            raise EgressError(f"The reply from {self._endpoint.shown} is not one vector for each text.")
        return vectors
