"""How sound the store's live records are."""

from store.base import trails
from store.base.text import quoted
from store.engine import Engine
from store.errors import NotFoundError
from store.health import checks
from store.health.corpus import Corpus
from store.health.findings import Adoption, Lint, Result
from store.records.record import Record


class Health:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def lint(self, trail: str | None = None) -> Lint:
        """The whole store, or one trail and those below it. Code is read in every followed project."""
        if trail and not self._engine.read(lambda snapshot: trails.under(trail, snapshot.trails())):
            raise NotFoundError(
                f"{quoted(trail)} is an unknown trail.", "See `fava-tui scope list`.", code="unknown_trail"
            )
        corpus = Corpus(self._engine, trail)
        return Lint(
            entries=len(corpus.entries),
            results=tuple(Result(check, run(corpus)) for check, run in checks.CHECKS.items()),
            adoption=Adoption(
                proposed=len(corpus.governed) - len(corpus.approved),
                accepted=len(corpus.approved),
                with_human_evidence=sum(map(_has_human_evidence, corpus.approved)),
                packed=sum(map(corpus.was_packed, corpus.approved)),
            ),
            waiting=tuple(checks.waiting(corpus)),
            corruption=tuple(checks.contested_topics(corpus)),
        )


def _has_human_evidence(record: Record) -> bool:
    return any(review.by_person and review.details.get("evidence") for review in record.reviews)
