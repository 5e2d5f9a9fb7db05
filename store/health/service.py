"""How sound the store's live records are."""

from store.engine import Engine
from store.health import checks
from store.health.findings import Adoption, CheckResult, Lint
from store.health.live_records import LiveRecords
from store.records.record import Record


class Health:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def lint(self, trail: str | None = None) -> Lint:
        """Check the whole store, or one trail and those below it. Code is read in the followed projects."""
        live = LiveRecords(self._engine, trail)
        return Lint(
            entries=len(live.entries),
            results=tuple(CheckResult(check, run(live)) for check, run in checks.CHECKS.items()),
            adoption=Adoption(
                proposed=len(live.governed) - len(live.approved),
                accepted=len(live.approved),
                with_human_evidence=sum(map(_has_human_evidence, live.approved)),
                packed=sum(map(live.was_packed, live.approved)),
            ),
            waiting=tuple(checks.waiting(live)),
            corruption=tuple(checks.contested_topics(live)),
        )


def _has_human_evidence(record: Record) -> bool:
    return any(review.by_person and review.details.get("evidence") for review in record.reviews)
