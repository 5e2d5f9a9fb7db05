"""`store.incidents`. Its reads show everything, and are for people who can read the repository anyway."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from store.audit.times import parse_moment
from store.base.actors import Actor
from store.base.text import quoted
from store.engine import Engine
from store.errors import ConflictError, DraftChangedError
from store.incidents import holding
from store.incidents.holding import Quarantine
from store.incidents.identities import Identity, identities
from store.incidents.readers import with_readers
from store.incidents.spread import Spread, Trace
from store.incidents.tracing import Origin, spread_of
from store.index.filters import trails_under
from store.index.selection import Selection
from store.index.snapshot import Snapshot
from store.records import holds
from store.records.excerpt import Excerpt
from store.records.operation import Action
from store.records.record import HELD_FOR, Record, State
from store.rules import intake, rule_marks
from store.rules.permissions import Permission
from store.rules.visibility import EVERYTHING
from store.settings import blocks
from store.writing import verdicts
from store.writing.pipeline import WritePipeline
from store.writing.transaction import Transaction
from store.writing.verdicts import Seen


class Unsettled(NamedTuple):
    """A held record, or one that descends from a quarantined record and is waiting or served."""

    record: Excerpt
    quarantined: str


class Incidents:
    def __init__(self, engine: Engine, writes: WritePipeline) -> None:
        self._engine = engine
        self._writes = writes

    def spread(self, *record_ids: str, agent: str | None = None, since: str | None = None) -> Spread:
        """Follow records, or all that an agent has written since a time, to their descendants."""
        origin = self._origin(record_ids, agent, since)
        return self._engine.read(lambda snapshot: spread_of(snapshot, origin))

    def trace(self, *record_ids: str, agent: str | None = None, since: str | None = None) -> Trace:
        """Return the spread, with the sessions that were served any of it and their code commits."""
        return with_readers(self._engine, self.spread(*record_ids, agent=agent, since=since))

    def preview(
        self, actor: Actor, *record_ids: str, agent: str | None = None, since: str | None = None
    ) -> Quarantine:
        origin = self._origin(record_ids, agent, since)
        return self._writes.rehearse(
            actor, Permission.DECIDE, lambda work: holding.plan(work, spread_of(work.snapshot, origin))
        )

    def quarantine(
        self,
        actor: Actor,
        *record_ids: str,
        reason: str,
        agent: str | None = None,
        since: str | None = None,
        shown: Quarantine | None = None,
    ) -> Quarantine:
        """Hold records and their descendants in one commit, unless a preview has `shown` fewer."""
        origin = self._origin(record_ids, agent, since)

        def rule(work: Transaction) -> Quarantine:
            planned = holding.plan(work, spread_of(work.snapshot, origin))
            if shown and (more := {each.id for each in planned.held} - {each.id for each in shown.held}):
                raise DraftChangedError(
                    "It has spread further since the preview, so nothing was held.",
                    "Preview it again, or pass --yes.",
                    candidates=sorted(more),
                )
            holding.hold(work, planned, reason)
            return planned

        return self._writes.write(actor, Permission.DECIDE, rule)

    def release(
        self, actor: Actor, *record_ids: str, note: str | None = None, seen: Seen | None = None
    ) -> list[Record]:
        """Give each held record the state that it had. To end a hold otherwise, supersede or repeal it."""
        return self._writes.write(
            actor,
            Permission.DECIDE,
            lambda work: holding.release(work, verdicts.under_review(work, record_ids, seen), note),
        )

    def put_back(self, actor: Actor, record_id: str, reason: str, seen: Seen | None = None) -> list[Record]:
        """Supersede a held record with the text that it replaced."""
        return self._writes.write(
            actor,
            Permission.DECIDE,
            lambda work: holding.put_back(work, verdicts.under_review(work, [record_id], seen)[0], reason),
        )

    def unsettled(self, trail: str | None = None) -> list[Unsettled]:
        """List the held records, and then the flagged ones."""

        def ask(snapshot: Snapshot) -> list[Unsettled]:
            exposed, found = snapshot.exposed(), []
            for each in snapshot.oldest_first(Selection(EVERYTHING, states=[State.HELD])):
                review = holds.hold_of(snapshot.load(each))
                found.append(Unsettled(each, str(review.details[HELD_FOR]) if review else each.id))
            found += [
                Unsettled(each, exposed[each.id])
                for each in snapshot.with_ids(exposed)
                if each.state.undecided or each.state in (State.APPROVED, State.NOTE)
            ]
            among = set(trails_under(trail, snapshot.trails())) if trail else None
            return [each for each in found if among is None or each.record.trail in among]

        return self._engine.read(ask)

    def releasable(self) -> list[Excerpt]:
        exposed = self._engine.read(Snapshot.exposed)
        return [each for each, _ in self.unsettled() if holding.can_release(each, exposed)]

    def undermined(self) -> dict[str, str]:
        """Map the id of each record that agents see marked so to that of the withdrawn record."""
        return self._engine.read(Snapshot.undermined)

    def projects_with_copies(self, records: Sequence[Excerpt]) -> list[Path]:
        """Return this machine's code projects whose rule files still hold any of the records."""
        stamps = {rule_marks.stamp(each.id, each.digest) for each in records}
        clients = (*rule_marks.BLOCKS, *rule_marks.FOLDERS)
        return [
            root
            for root in self._engine.projects.known()
            if any(stamps & rule_marks.written_for(root, client, scoped=True) for client in clients)
        ]

    def identities(self) -> list[Identity]:
        return identities(self._engine)

    def block(self, actor: Actor, name: str, reason: str | None = None) -> None:
        """Refuse an identity every read and write, on each machine once that has synced."""
        self._set_block(actor, Action.BLOCK, name, reason)

    def unblock(self, actor: Actor, name: str, reason: str | None = None) -> None:
        self._set_block(actor, Action.UNBLOCK, name, reason)

    def _set_block(self, actor: Actor, action: Action, name: str, reason: str | None) -> None:
        path, content = blocks.file_for(Actor(name).require_name())

        def rule(work: Transaction) -> None:
            is_blocked = blocks.is_blocked(work.repository, str(work.context.settings.commit), name)
            if is_blocked == (action is Action.BLOCK):
                raise ConflictError(
                    f"{quoted(name)} is {'blocked already' if is_blocked else 'not blocked'}.",
                    "See `fava-tui agents list --all`.",
                    code="no_change",
                )
            work.put_file(path, None if is_blocked else content)
            work.describe_as(action, f"{action.capitalize()} {name}", reason=reason and intake.reason(reason))

        self._writes.write(actor, Permission.BLOCK, rule)

    def _origin(self, record_ids: Sequence[str], agent: str | None, since: str | None) -> Origin:
        moment = None if since is None else parse_moment(since, self._engine.clock())
        return Origin(record_ids, agent if agent is None else Actor(agent).name, moment)
