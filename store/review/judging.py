"""The operator's verdicts beyond a plain yes or no, and what helps to give them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from store.base.actors import Actor
from store.engine import Engine
from store.errors import ConflictError, InvalidInputError
from store.records.excerpt import Excerpt
from store.records.operation import Action
from store.records.record import Record, State
from store.review import groups
from store.review.queue import ReviewQueue
from store.review.reasons import StockReason, is_stock, stock_reasons
from store.rules import intake, transitions
from store.rules.permissions import Permission
from store.rules.transitions import Step
from store.signals import distinct
from store.signals.kinds import Severity, Signal
from store.writing import authoring, verdicts
from store.writing.authoring import Amendment
from store.writing.pipeline import WritePipeline
from store.writing.transaction import Transaction
from store.writing.verdicts import Grounds, Seen


class Judging:
    """Each write is one commit that can be undone, and is refused if a digest is no longer that in `seen`."""

    grouped = staticmethod(groups.grouped)

    def __init__(self, engine: Engine, writes: WritePipeline, queue: ReviewQueue) -> None:
        self._engine, self._writes, self._queue = engine, writes, queue

    def dangers(self, subjects: Iterable[Excerpt | Record | str]) -> dict[str, list[Signal]]:
        """Return what an operator should be asked about before these are approved, by record id."""
        found = {
            record_id: [each for each in signals if each.severity is Severity.DANGER]
            for record_id, signals in self._queue.signals(subjects, reports=True).items()
        }
        return {record_id: signals for record_id, signals in found.items() if signals}

    def dangers_in(self, record: Record) -> list[Signal]:
        """Return the dangers in a record's own words. It need not be stored, and is compared with nothing."""
        from store.signals.of_record import of_fields  # It takes long to import.

        return [each for each in of_fields(record) if each.severity is Severity.DANGER]

    def reasons(self, signals: Sequence[Signal] = ()) -> list[StockReason]:
        """Return the stock reasons for a draft with these signals. At most one is preselected."""
        return stock_reasons(self._engine.settings().rejection_reasons, signals)

    def reasons_for_each(
        self, signals: Mapping[str, Sequence[Signal]], compared: str | None = None
    ) -> dict[str, list[StockReason]]:
        """Return each draft's stock reasons. Those rejected together are no reason for each other."""
        configured = self._engine.settings().rejection_reasons
        return {
            record_id: stock_reasons(configured, [it for it in found if it.record not in signals], compared)
            for record_id, found in signals.items()
        }

    def not_stock(self, reasons: Iterable[str]) -> list[str]:
        configured = self._engine.settings().rejection_reasons
        return [each for each in reasons if not is_stock(configured, each)]

    def group(self, record_id: str) -> list[Record]:
        """Return a draft and then the pending ones that are related to it. Twins count once."""
        found = {(first := self._queue.excerpt(record_id)).id: first}

        def links(member: str) -> list[str]:
            ids = groups.related_ids(self._queue.signals([found[member]])[member])
            others = {each.id: each for each in self._engine.read(lambda snapshot: snapshot.with_ids(ids))}
            for other in filter(None, map(others.get, ids)):
                if other.state.pending and all(other.twin_key != it.twin_key for it in found.values()):
                    found[other.id] = other
            return [each for each in ids if each in found]

        return [self._queue.load(found[each]) for each in groups.around(first.id, links)]

    def approve(
        self,
        actor: Actor,
        *record_ids: str,
        expires_at: datetime | None = None,
        trail: str | None = None,
        grounds: Grounds | None = None,
        change: str | None = None,
        replacing: str | None = None,
        instead_of: Sequence[str] = (),
        reason: str | None = None,
        seen: Seen | None = None,
    ) -> list[Record]:
        """Like `Store.approve`, and also until a time, into another trail, or `instead_of` other drafts.

        Those are rejected with the `reason`, and come last in the answer. With a `change` they are merged:
        the approved record has that text, and the globs, tags, evidence and predecessors of them all.
        """

        def rule(work: Transaction) -> list[Record]:
            records = verdicts.under_review(work, record_ids, seen)
            if (change is not None or replacing is not None or instead_of) and len(records) > 1:
                raise InvalidInputError("That works with only one draft at a time.", "Give a single id.")
            others = verdicts.under_review(work, instead_of, seen) if instead_of else []
            others = [each for each in others if each.id != records[0].id]
            if others and change is not None:
                records = [groups.merged(work, records[0], others, change, grounds or Grounds())]
            if change is not None or replacing is not None:
                records = [verdicts.amend(work, records[0], Amendment(content=change), replacing)]
            if expires_at or trail is not None:
                # A twin is closed along with the first of its row.
                placed = (_placed(work, each, expires_at, trail) for each in records if _waits(work, each))
                records = list(placed)
            if instead_of:
                return groups.keep(work, records[0], others, reason, grounds or Grounds())
            return verdicts.approve(work, records, grounds or Grounds())

        return self._writes.write(actor, Permission.DECIDE, rule)

    def reject(
        self, actor: Actor, reasons: Mapping[str, StockReason | str], *, seen: Seen | None = None
    ) -> list[Record]:
        """Reject drafts in one commit, each with its own reason."""

        def rule(work: Transaction) -> list[Record]:
            records = verdicts.under_review(work, list(reasons), seen)
            wanted = {work.find(reference).id: reason for reference, reason in reasons.items()}
            for record in (each for each in records if _waits(work, each)):
                given = wanted[record.id]
                text, other, _ = StockReason(given) if isinstance(given, str) else given
                verdicts.reject(work, [record], text, in_favour_of=other)
            if len(records) > 1:
                texts = {each if isinstance(each, str) else each.text for each in wanted.values()}
                shared = intake.reason(texts.pop()) if len(texts) == 1 else None
                work.describe(Action.REJECT, list(map(work.latest, records)), shared)
            return list(map(work.latest, records))

        return self._writes.write(actor, Permission.DECIDE, rule)

    def request_changes(
        self, actor: Actor, *record_ids: str, reason: str, seen: Seen | None = None
    ) -> list[Record]:
        """Close drafts, and ask their authors for a revision. On disk they are rejected."""

        def rule(work: Transaction) -> list[Record]:
            records = verdicts.under_review(work, record_ids, seen)
            for record in (each for each in records if each.state is State.APPROVED):
                transitions.require(Step.CHANGE, record)
            return verdicts.reject(work, records, reason, asks_for_changes=True)

        return self._writes.write(actor, Permission.DECIDE, rule)

    def mark_distinct(self, actor: Actor, first: str, second: str, *, seen: Seen | None = None) -> None:
        """Remember that two texts neither conflict nor repeat each other, until one of them changes."""

        def rule(work: Transaction) -> None:
            records = verdicts.under_review(work, [first, second], seen)
            if len(records) < 2 or distinct.is_one_text(*(each.content for each in records)):
                raise InvalidInputError("The two have the same text.", "Name two that differ.")
            one, other = records
            names = f"{one.short_id} and {other.short_id}"
            if distinct.are_distinct(work.snapshot, one.content, other.content):
                raise ConflictError(
                    f"{names} are known to be distinct.", "Nothing more is needed.", code="no_change"
                )
            work.put_file(distinct.path_of(one.content, other.content), b"")
            work.describe_as(Action.DISTINCT, f"Mark {names} as distinct", record_ids=[one.id, other.id])

        self._writes.write(actor, Permission.DECIDE, rule)


def _waits(work: Transaction, record: Record) -> bool:
    """Whether no earlier step of this commit has decided it, as the verdict on a twin does."""
    return work.latest(record).state is record.state


def _placed(work: Transaction, record: Record, expires_at: datetime | None, trail: str | None) -> Record:
    binding = replace(record.binding, expires_at=expires_at) if expires_at else None
    record = verdicts.amend(work, record, Amendment(binding=binding), None, trail)
    if binding:
        authoring.refuse_past_expiry(work, record.binding)
    return record
