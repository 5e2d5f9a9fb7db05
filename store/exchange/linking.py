"""Linking a batch's records so that all can be approved: no fork, no loop, and one holder of a topic."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from store.exchange.items import Parsed, SourceItem
from store.index.selection import Selection
from store.records.binding import Fate
from store.records.record import Pointer, Record, Relationship, RelationshipType
from store.rules.visibility import CURRENT
from store.writing import succession
from store.writing.transaction import Transaction


class NewItem(NamedTuple):
    item: SourceItem
    draft: Record
    fate: Fate | None
    # What an earlier import of the same item has become.
    earlier: Record | None = None


class Linker:
    def __init__(self, transaction: Transaction, places: Mapping[str, Pointer], report: Parsed) -> None:
        """`places` says where each item's key leads, in this batch or in the store."""
        self._transaction = transaction
        self._places = places
        self._report = report
        self._new_ids: set[str] = set()
        # Leads from a replaced record towards the last of its line.
        self._later: dict[str, str] = {}

    def link(self, new_items: Sequence[NewItem]) -> list[Record]:
        # There is nothing to retire in a record that approval will reject.
        self._new_ids = {each.draft.id for each in new_items if each.fate is not Fate.REJECTED}
        # Of rival successors, the one that really replaced a record has first claim to it.
        by_claim = sorted(new_items, key=lambda new_item: new_item.item.is_pending)
        linked = {new_item.draft.id: self._linked(new_item) for new_item in by_claim}
        self._settle_topics(by_claim, linked)
        return [linked[new_item.draft.id] for new_item in new_items]

    def _linked(self, new_item: NewItem) -> Record:
        item, draft, _, earlier = new_item
        links = [(RelationshipType(kind.upper()), key) for kind, key in item.details.relationships]
        relationships = [Relationship(kind, to.id) for kind, key in links if (to := self._find(item, key))]
        wanted = [target for key in item.replaces if (target := self._find(item, key))]
        if earlier:
            inherited = succession.inherited(self._transaction, earlier)
            wanted = [
                *map(succession.pointer_to, self._replaceable(succession.pointer_to(earlier))),
                *inherited,
                *wanted,
            ]
        predecessors = []
        for target in dict.fromkeys(wanted):
            if self._may_replace(new_item, target):
                predecessors.append(target)
            else:
                relationships.append(Relationship(RelationshipType.SUPERSEDES, target.id))
        parent = self._find(item, item.details.parent_id) or next(iter(predecessors), None)
        intent = self._find(item, item.details.intent_ref)
        reason = "Its source says so." if predecessors and not item.id else draft.reason
        if earlier:
            parent, reason = succession.pointer_to(earlier), "Its source has changed."
        return replace(
            draft,
            parent_id=parent.id if parent else None,
            intent_ref=intent.id if intent else None,
            predecessors=tuple(predecessors),
            relationships=tuple(dict.fromkeys(relationships)),
            reason=reason,
        )

    def _find(self, item: SourceItem, key: str | None) -> Pointer | None:
        if not key:
            return None
        if key in self._places:
            return self._places[key]
        if item.id and (record := self._transaction.follow(Pointer(key))):
            return succession.pointer_to(record)
        self._report.note(item.place, "a link was left out: its target was not imported")
        return None

    def _replaceable(self, pointer: Pointer) -> list[Record]:
        return succession.replaceable(self._transaction, [pointer])

    def _may_replace(self, new_item: NewItem, target: Pointer) -> bool:
        if target.id == new_item.draft.id or not (target.id in self._new_ids or self._replaceable(target)):
            return False
        if new_item.fate is Fate.REJECTED:
            return True
        if target.id in self._later or self._last_after(new_item.draft.id) == target.id:
            self._report.note(
                new_item.item.place,
                "a supersession is only a link: it would make a fork or a loop",
            )
            return False
        self._later[target.id] = new_item.draft.id
        return True

    def _last_after(self, record_id: str) -> str:
        passed = []
        while record_id in self._later:
            passed.append(record_id)
            record_id = self._later[record_id]
        self._later.update(dict.fromkeys(passed, record_id))
        return record_id

    def _settle_topics(self, new_items: Sequence[NewItem], linked: dict[str, Record]) -> None:
        """A key stays with one line of versions, and only if that line replaces the key's present holder."""
        rivals = [
            each for each in new_items if each.draft.binding.topic_key and each.fate is not Fate.REJECTED
        ]
        rivals.sort(key=lambda each: (each.draft.id in self._later, each.fate is not None))
        settled: set[tuple[str, str | None]] = set()
        keepers: set[str] = set()
        for item, draft, _, _ in rivals:
            if (topic := (draft.trail, draft.binding.topic_key)) not in settled:
                settled.add(topic)
                keepers.update(self._line_that_may_hold(linked[draft.id], linked))
            if draft.id not in keepers:
                linked[draft.id] = replace(linked[draft.id], binding=replace(draft.binding, topic_key=None))
                self._report.note(item.place, "the topic key was left out: another record holds it")

    def _line_that_may_hold(self, last: Record, linked: Mapping[str, Record]) -> list[str]:
        line, topic = {last.id: last}, last.binding.topic_key
        first = last
        while first.predecessors and (before := linked.get(first.predecessors[0].id)):
            if before.id in line or before.binding.topic_key != topic:
                break
            first = line[before.id] = before
        holders = self._transaction.snapshot.oldest_first(Selection(CURRENT, [last.trail], topic_key=topic))
        replaced = {pointer.id for pointer in first.predecessors}
        return list(line) if all(holder.id in replaced for holder in holders) else []
