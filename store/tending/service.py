"""The operator's calls for tending approved memory."""

from collections.abc import Collection, Mapping, Sequence

from store.base import limits, trails
from store.base.actors import Actor
from store.engine import Engine
from store.index import lookup
from store.index.snapshot import Snapshot
from store.records.excerpt import Excerpt
from store.records.record import INTENT, Record, RelationshipType, State
from store.rules import joining
from store.rules.intake import Details
from store.rules.permissions import Permission
from store.rules.visibility import EVERYTHING
from store.signals.kinds import Neighbour, Signal, worst_first
from store.tending import adding, affirming, merging, renaming, restating, use
from store.tending.configuring import Configuring
from store.tending.renaming import RenamePlan
from store.tending.restating import FieldChanges
from store.tending.visits import Visits
from store.usage.sessions import Access
from store.writing import verdicts
from store.writing.authoring import Saved
from store.writing.pipeline import WritePipeline
from store.writing.transaction import Transaction
from store.writing.verdicts import Seen


class Tending:
    """Each write is one commit that can be undone, and makes a record current only by a verdict."""

    joined = staticmethod(joining.joined)

    def __init__(self, engine: Engine, writes: WritePipeline) -> None:
        self._engine = engine
        self._writes = writes
        self.settings = Configuring(engine, writes)
        self.visits = Visits(engine)

    def add(
        self, actor: Actor, trail: str, content: str, details: Details | None = None, note: str | None = None
    ) -> Saved:
        """Write a record and approve it. If the trail already has it, that record comes back."""

        def rule(work: Transaction) -> Saved:
            return adding.add(work, trail, content, details or Details(), note)

        return self._writes.write(actor, Permission.DECIDE, rule)

    def change(
        self,
        actor: Actor,
        record_ids: Sequence[str],
        changes: FieldChanges,
        reason: str,
        *,
        trail: str | None = None,
        seen: Seen | None = None,
    ) -> list[Record]:
        """Give current records other fields, and return their successors."""

        def rule(work: Transaction) -> list[Record]:
            return restating.change(
                work, verdicts.under_review(work, record_ids, seen), changes, reason, trail
            )

        return self._writes.write(actor, Permission.DECIDE, rule)

    def move(
        self,
        actor: Actor,
        record_ids: Sequence[str],
        trail: str,
        reason: str | None = None,
        *,
        seen: Seen | None = None,
    ) -> list[Record]:
        def rule(work: Transaction) -> list[Record]:
            return restating.move(work, verdicts.under_review(work, record_ids, seen), trail, reason)

        return self._writes.write(actor, Permission.DECIDE, rule)

    def merge(
        self,
        actor: Actor,
        record_ids: Sequence[str],
        content: str | None,
        reason: str,
        *,
        changes: FieldChanges | None = None,
        trail: str | None = None,
        seen: Seen | None = None,
    ) -> Record:
        """Replace current records with one. Without `content`, it has the text of the first."""

        def rule(work: Transaction) -> Record:
            records = verdicts.under_review(work, record_ids, seen)
            return merging.merge(work, records, content, changes or FieldChanges(), reason, trail)

        return self._writes.write(actor, Permission.DECIDE, rule)

    def affirm(
        self,
        actor: Actor,
        record_ids: Sequence[str],
        *,
        despite: Mapping[str, Collection[str]] | None = None,
        seen: Seen | None = None,
    ) -> list[Record]:
        """Say that current records are still true. `despite` has the keys of findings to drop, by id."""

        def rule(work: Transaction) -> list[Record]:
            return affirming.affirm(work, verdicts.under_review(work, record_ids, seen), despite or {})

        return self._writes.write(actor, Permission.DECIDE, rule)

    def assess(
        self, text: str, trail: str, besides: Collection[str] = ()
    ) -> tuple[tuple[Signal, ...], list[Neighbour]]:
        """Return the signals and neighbours that a text would have in a trail, without saving it."""
        from store.signals import of_record  # It takes long to import.
        from store.signals.neighbours import NeighbourSearch
        from store.signals.of_text import signals_of

        if not text.strip() or len(text) > limits.BODY.most:
            return (), []

        def ask(snapshot: Snapshot) -> list[Neighbour]:
            search = NeighbourSearch(snapshot, semantic=self._engine.semantic, now=self._engine.clock())
            return search.of_text(text, snapshot.renames.current(trails.tidy(trail)), besides=besides)

        close = self._engine.read(ask)
        return worst_first([*signals_of(text), *of_record.of_likeness(close)]), close

    def uses(self) -> dict[str, Access]:
        return use.uses(self._engine)

    def plan_rename(self, actor: Actor, old: str, new: str) -> RenamePlan:
        return self._writes.rehearse(actor, Permission.DECIDE, lambda work: renaming.plan(work, old, new))

    def rename(
        self, actor: Actor, old: str, new: str, reason: str | None = None, *, seen: Seen | None = None
    ) -> RenamePlan:
        """Rename a trail, or merge it into one that exists. Doing it again moves what has arrived since."""
        return self._writes.write(
            actor, Permission.DECIDE, lambda work: renaming.rename(work, old, new, reason, seen)
        )

    def old_names(self) -> dict[str, str]:
        """Return each trail that has been renamed, with its present name."""

        def ask(snapshot: Snapshot) -> dict[str, str]:
            renames = snapshot.renames
            return {each: renames.current(each) for each in snapshot.trails() if renames.is_old(each)}

        return self._engine.read(ask)

    def dependents(self, record_ids: Sequence[str]) -> list[Excerpt]:
        """Return the current and waiting records that rest on these, or on an earlier version of them."""

        def ask(snapshot: Snapshot) -> list[Excerpt]:
            versions = {lookup.find_excerpt(snapshot, EVERYTHING, each).id for each in record_ids}
            frontier = set(versions)
            while frontier := {link.target_id for link in snapshot.retirements(frontier)} - versions:
                versions |= frontier
            resting = (RelationshipType.DEPENDS_ON, INTENT)
            ids = {link.source_id for link in snapshot.links_to(versions) if link.kind in resting} - versions
            return [
                each for each in snapshot.with_ids(ids) if each.state is State.APPROVED or each.state.pending
            ]

        return self._engine.read(ask)
