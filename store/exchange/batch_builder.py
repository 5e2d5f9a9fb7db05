"""The batch of proposals that the items of a source become."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from ulid import ULID

from store.base.progress import tracked
from store.errors import StoreError
from store.exchange import drafting, import_keys
from store.exchange.import_keys import ImportKey
from store.exchange.items import Parsed, SourceItem
from store.exchange.linking import Linker, NewItem
from store.exchange.recognition import KnownItem, Recogniser
from store.records.binding import Provenance
from store.records.record import Pointer, Record
from store.rules import intake
from store.writing.transaction import Transaction

# A ULID that starts with this is so near the greatest that there may be no next one.
_END_OF_TIME = "7"


class _Drafted(NamedTuple):
    item: SourceItem
    draft: Record
    # Reported only if the item is imported.
    remarks: Parsed


class BatchBuilder:
    def __init__(self, transaction: Transaction, source: str, report: Parsed) -> None:
        self._transaction = transaction
        self._source = source
        self._report = report
        self._batch = _next_batch(transaction)

    def records(self, items: list[SourceItem], trail: str, *, keep_trails: bool) -> list[Record]:
        """Return the batch's records, without staging them."""
        drafted = list(self._drafted(items, trail, keep_trails))
        outcomes = self._outcomes(drafted)
        places: dict[str, Pointer] = {}
        new_items = []
        for item, draft, remarks in drafted:
            outcome = outcomes[item.key]
            if isinstance(outcome, KnownItem):
                places[item.key] = outcome.record
                self._report.skip(item.place, outcome.cause)
            else:
                places[item.key] = Pointer(draft.id, draft.trail)
                new_items.append(outcome)
                self._report.extend(remarks)
        linked = Linker(self._transaction, places, self._report).link(new_items)
        return [record for record in map(self._with_provenance, new_items, linked) if record]

    def _drafted(self, items: list[SourceItem], trail: str, keep_trails: bool) -> Iterator[_Drafted]:
        transaction, keys = self._transaction, set()
        named = [item.id for item in items if item.id]
        taken = {each.id.upper() for each in transaction.snapshot.with_ids(named)}
        for position, item in enumerate(tracked(items, "Checking", transaction.context.report)):
            if item.key in keys:
                self._report.skip(item.place, "its id or name is used twice")
                continue
            remarks = Parsed()
            try:
                draft = drafting.draft_of(transaction, item, (keep_trails and item.trail) or trail, remarks)
            except StoreError as error:
                self._report.skip(item.place, drafting.cause_of(error))
                continue
            keys.add(item.key)
            for caveat in item.caveats:
                remarks.note(item.place, caveat)
            # A tick apart: the queue then follows the source's order, and short ids do not look alike.
            moment = transaction.now + timedelta(milliseconds=position + 1)
            own_id = item.id if item.id and _is_ulid(item.id) and item.id not in taken else None
            draft = replace(
                draft,
                id=own_id or str(ULID.from_datetime(moment)),
                created_at=item.created_at or transaction.now + timedelta(microseconds=position),
            )
            yield _Drafted(item, draft, remarks)

    def _outcomes(self, drafted: list[_Drafted]) -> dict[str, NewItem | KnownItem]:
        by_trail: dict[str, list[tuple[SourceItem, Record]]] = defaultdict(list)
        for item, draft, _ in drafted:
            by_trail[draft.trail].append((item, draft))
        outcomes: dict[str, NewItem | KnownItem] = {}
        for trail, drafts in by_trail.items():
            outcomes |= Recogniser(self._transaction, self._source, trail, drafts).outcomes()
        return outcomes

    def _with_provenance(self, new_item: NewItem, record: Record) -> Record | None:
        item = new_item.item
        key = ImportKey(
            import_keys.item_hash(self._source, item.key),
            import_keys.revision_hash(record, item.fate),
            import_keys.record_hash(record),
        )
        provenance = Provenance(
            source=drafting.source_name(item), batch=self._batch, key=str(key), fate=new_item.fate
        )
        try:
            return replace(intake.within_limits(record), provenance=provenance)
        except StoreError as error:
            self._report.skip(item.place, drafting.cause_of(error))
            return None


def _next_batch(transaction: Transaction) -> str:
    """Return a batch id that sorts after every other, even if another machine's clock ran ahead."""
    fresh, last = transaction.new_id(), max(transaction.snapshot.batches(), default="")
    if fresh <= last < _END_OF_TIME and _is_ulid(last):
        return str(ULID.from_int(int(ULID.from_str(last)) + 1))
    return fresh


def _is_ulid(text: str) -> bool:
    try:
        return str(ULID.from_str(text)) == text
    except ValueError:
        return False
