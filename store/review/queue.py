"""The operator's view of all records, whoever wrote them: the queue, lists, and a draft in context."""

import threading
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from store.base import trails
from store.base.progress import tracked
from store.base.text import decoded, fingerprint
from store.engine import Engine
from store.git.signing import Signature
from store.index import lookup
from store.index.filters import QUEUE_KEYS, Filter, trails_under
from store.index.history_index import Criteria
from store.index.search import SearchResults, Similar
from store.index.selection import Selection, Where
from store.index.snapshot import Snapshot
from store.index.team.judge import Tally
from store.records.excerpt import DamagedFile, Excerpt
from store.records.operation import Action
from store.records.record import Pointer, Record, RelationshipType, State, Status
from store.review import votes
from store.review.track_record import TrackRecord, track_record
from store.rules.visibility import CURRENT, EVERYTHING
from store.semantic.service import Semantic
from store.signals.kinds import Neighbour, Signal

if TYPE_CHECKING:
    from store.signals.assessor import Assessor
    from store.signals.checkouts import EvidenceCheck, GlobMatch

__all__ = ["Case", "QueueRow", "ReviewQueue", "SearchResults"]

_QUEUE_ORDER = (State.PROPOSED, State.REVIEW_FAILED, State.UNVERIFIED, State.DRAFT)
_DECIDED = (State.APPROVED, State.REJECTED, State.REPEALED, State.SUPERSEDED, State.HELD)
_SERVED = (State.APPROVED, State.NOTE)
_NEIGHBOURS = 4
MOST_READ_SHOWN = 3


class QueueRow(NamedTuple):
    """A pending draft, and the others with the same text that its verdict also settles."""

    draft: Excerpt
    twins: tuple[Excerpt, ...]
    # Such as "1 of 2", once a draft has some of the approvals that a team's policy asks for.
    votes: str = ""

    @property
    def is_scratch(self) -> bool:
        """Nobody has asked for a verdict on it yet."""
        return _is_unproposed(self.draft) and all(map(_is_unproposed, self.twins))


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    """A record with what is needed to judge it."""

    record: Record
    # What its text is compared with: the record that it replaces, or else the one that it revises.
    base: Record | None
    predecessors: tuple[Record, ...]
    parent: Record | None
    reason: str | None
    neighbours: tuple[Similar, ...]
    # Records with this very text that have already had a verdict.
    same_text: tuple[Record, ...]
    # The targets of its links and the first records that its author had read, if the store has them.
    linked: Mapping[str, Excerpt]
    signature: Signature | None = None
    # An unsigned commit changed who approved it, when or how, after a signed one had said so.
    approval_is_edited: bool = False
    # Under a team policy, the votes for a record that waits.
    tally: Tally | None = None
    # Worst first.
    signals: tuple[Signal, ...] = ()
    # The records that are really close, in any state. `neighbours` are the current ones on its subject.
    related: tuple[Neighbour, ...] = ()
    files: "tuple[GlobMatch, ...]" = ()
    evidence: "tuple[EvidenceCheck, ...]" = ()
    # The author's. Like the neighbours, it is left out of a case that must be quick.
    track_record: TrackRecord | None = None
    # The withdrawn record that a served one rests on, if agents see it marked so. It comes with the signals.
    undermined_by: str | None = None

    @property
    def outdated_dependencies(self) -> list[Excerpt]:
        needed = [target for kind, target in self.record.relationships if kind is RelationshipType.DEPENDS_ON]
        return [target for target in map(self.linked.get, needed) if target and target.state.retired]


class ReviewQueue:
    """Lists records for an operator. A `filter_text` is in the syntax that `Filter` reads."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._listed: tuple[object, list[QueueRow]] = (None, [])
        self._listing = threading.Lock()

    @cached_property
    def assessor(self) -> "Assessor":
        from store.signals.assessor import Assessor  # It takes long to import.

        return Assessor(self._engine)

    def signals(
        self, subjects: Iterable[Excerpt | Record | str], *, neighbours: bool = True, reports: bool = False
    ) -> dict[str, tuple[Signal, ...]]:
        """Return each record's signals by its id. Without `neighbours` it is quick, and compares nothing.

        With `reports`, a long run shows its progress.
        """
        if reports:
            subjects = tracked(list(subjects), "Checking drafts", self._engine.report, step=20)
        return self.assessor.of_records(subjects, neighbours=neighbours)

    def queue(self, filter_text: str = "", *, trail: str | None = None) -> list[QueueRow]:
        """List held records, flags, proposals, failed reviews, unsigned approvals and drafts."""
        wanted = Filter.parse(filter_text, QUEUE_KEYS)

        def ask(snapshot: Snapshot) -> list[QueueRow]:
            rows = _queue(snapshot, self._waiting(snapshot), wanted)
            if trail:
                below = set(trails_under(trail, snapshot.trails()))
                rows = [row for row in rows if row.draft.trail in below]
            is_wanted = votes.waiting_for(self._engine, snapshot, wanted)
            return [row for row in rows if is_wanted(row.draft)] if is_wanted else rows

        return self._engine.read(ask)

    def queue_length(self) -> int:
        """Count the rows that ask for a verdict. Drafts that nobody has proposed are their authors' own."""
        return sum(not row.is_scratch for row in self.queue())

    def search(
        self, filter_text: str, *, limit: int, trail: str | None = None, states: Collection[State] = ()
    ) -> SearchResults:
        """Find records, best first or with no words newest first. A filter's own states beat `states`."""

        def ask(snapshot: Snapshot) -> SearchResults:
            selection = Filter.parse(filter_text).selection(snapshot, states)
            if trail:
                below = trails_under(trail, snapshot.trails())
                among = below if selection.trails is None else set(below).intersection(selection.trails)
                selection = replace(selection, trails=among)
            if selection.substrings:
                words, labels_only = " ".join(selection.substrings), replace(selection, substrings=())
                return self._engine.semantic.ranked_page(snapshot, labels_only, words, limit)
            return SearchResults(snapshot.newest_first(selection, limit), snapshot.count(selection))

        return self._engine.read(ask)

    def current_in(self, trail: str) -> list[Excerpt]:
        """Return what agents are served from one trail, or from those of a glob, newest first."""
        return self._engine.read(
            lambda snapshot: snapshot.newest_first(
                Selection(CURRENT, trails.matching(trail, snapshot.trails()))
            )
        )

    def trail_names(self, name: str = "") -> list[str]:
        """Return a trail with those below it, or a glob's trails, and raise if there is none."""
        return self._engine.read(lambda snapshot: trails_under(name, snapshot.trails()))

    def require_trail(self, name: str) -> None:
        self.trail_names(name)

    def ids_starting(self, start: str, most: int, states: Collection[State] = ()) -> list[str]:
        """Return the ids that start so, in full or in their short form, those of the newest records first."""
        where = Where(Selection(EVERYTHING, states=states)).add(
            "? COLLATE NOCASE IN (substr(id, -8, ?), substr(id, 1, ?))", start, len(start), len(start)
        )
        rows = self._engine.read(
            lambda snapshot: snapshot.rows("id", where, f"ORDER BY row DESC LIMIT {most:d}")
        )
        return [each for (each,) in rows]

    def file_text(self, excerpt: Excerpt) -> str:
        return decoded(self._engine.loader.data(excerpt.blob))

    def excerpt(self, record_id: str) -> Excerpt:
        return self._engine.read(lambda snapshot: lookup.find_excerpt(snapshot, EVERYTHING, record_id))

    def load(self, excerpt: Excerpt) -> Record:
        """Return the record exactly as it was when it was listed."""
        return self._engine.loader.load(excerpt)

    def case(self, subject: str | Excerpt, *, neighbours: bool = True, assess: bool = True) -> Case:
        """Return a record's case: given an id, as it is now; given an excerpt, as it was listed.

        Without `assess` it has no signals, and is there at once.
        """

        def ask(snapshot: Snapshot) -> Case:
            if isinstance(subject, str):
                record = lookup.find_record(snapshot, EVERYTHING, subject)
            else:
                record = self.load(subject)
            if not assess:
                return _case(self._engine.semantic, snapshot, record, neighbours)
            signals, related = self.assessor.of_record(snapshot, record, neighbours=neighbours)
            return replace(
                _case(self._engine.semantic, snapshot, record, neighbours),
                signals=signals,
                related=related,
                track_record=track_record(snapshot, record.author) if neighbours else None,
                undermined_by=snapshot.undermined().get(record.id) if record.state in _SERVED else None,
                files=self.assessor.checkouts.matches(record),
                evidence=self.assessor.checkouts.evidence(record),
            )

        case = self._engine.read(ask)
        if team := self._engine.team():
            if case.record.state.undecided:
                case = replace(case, tally=team.tally(case.record))
            elif case.record.was_approved:
                case = replace(case, signature=team.signature_on(case.record))
        elif case.record.approval and self._engine.signers().file:
            case = self._with_signature(case)
        if case.reason is None and case.record.predecessors:
            return replace(case, reason=self._reason_in_history(case.record))
        return case

    def damaged(self) -> list[DamagedFile]:
        """List the files that cannot be read as records. They are left alone, and the rest are served."""
        return self._engine.read(Snapshot.damaged)

    def _waiting(self, snapshot: Snapshot) -> list[QueueRow]:
        """Return the pending rows, cached until the index changes, since each key typed asks again."""
        with self._listing:
            if self._listed[0] != snapshot.version:
                rows: dict[str, list[Excerpt]] = {}
                for state in _QUEUE_ORDER:
                    for draft in snapshot.oldest_first(Selection(EVERYTHING, states=[state])):
                        rows.setdefault(draft.twin_key, []).append(draft)
                self._listed = (
                    snapshot.version,
                    [
                        QueueRow(row[0], tuple(row[1:]), votes.so_far(snapshot, row[0]))
                        for row in rows.values()
                    ],
                )
            return self._listed[1]

    def _with_signature(self, case: Case) -> Case:
        record = case.record
        steps = self._engine.history.read(lambda timeline: list(timeline.replay([record.id])))
        approvals = [
            step.commit
            for step in steps
            if step.change.action is Action.APPROVE and step.after and step.after.digest == record.digest
        ]
        signatures = self._engine.signature_check.signatures(approvals, self._engine.signers())
        signature = max(signatures.values(), key=lambda each: bool(each.signer), default=None)
        edits = [
            step.commit
            for step in steps
            if step.before
            and step.after
            and step.before.status is step.after.status is Status.APPROVED
            and step.before.approval != step.after.approval
        ]
        is_edited = bool(edits) and edits[-1] not in self._engine.signatures(edits[-1:])
        return replace(case, signature=signature, approval_is_edited=bool(signature) and is_edited)

    def _reason_in_history(self, record: Record) -> str | None:
        """FAVA Trails keeps the reason for a supersession only in the commit message."""
        criteria = Criteria(record_ids=[record.id], actions=[Action.SUPERSEDE])
        for operation in self._engine.history.read(lambda timeline: timeline.newest_first(criteria)):
            if operation.changes[0].record_id == record.id:
                return operation.reason
        return None


def _is_unproposed(draft: Excerpt) -> bool:
    return draft.state is State.DRAFT and not draft.requested


def _queue(snapshot: Snapshot, waiting: list[QueueRow], wanted: Filter) -> list[QueueRow]:
    selection = replace(
        wanted, excluded=[each for each in wanted.excluded if not each.values("for")]
    ).selection(snapshot)
    if wanted != Filter():
        states = [each for each in _QUEUE_ORDER if each in (selection.states or State)]
        matching = snapshot.twin_keys(replace(selection, states=states)) if states else set()
        waiting = [row for row in waiting if row.draft.twin_key in matching]
    is_wanted = State.HELD in (selection.states or State)
    held = snapshot.oldest_first(replace(selection, states=[State.HELD])) if is_wanted else []
    requested = snapshot.requested(replace(selection, grants=CURRENT))
    return [QueueRow(each, ()) for each in (*held, *requested)] + waiting


def _case(semantic: Semantic, snapshot: Snapshot, record: Record, with_neighbours: bool) -> Case:
    predecessors = tuple(filter(None, map(snapshot.at, record.predecessors)))
    parent = snapshot.at(Pointer(record.parent_id, record.trail)) if record.parent_id else None
    bases = [*(each for each in predecessors if each.was_approved), *predecessors, parent]
    related = {record.id, *(each.id for each in predecessors)}
    neighbours: list[Similar] = []
    if with_neighbours and record.state.pending:
        neighbours = semantic.most_like(snapshot, record, Selection(CURRENT), _NEIGHBOURS + len(related))
    copies = snapshot.oldest_first(Selection(EVERYTHING, fingerprint=fingerprint(record.content)))
    decided = [
        each for each in copies if record.state.pending and each.state in _DECIDED and each.id not in related
    ]
    read = record.reading.served[:MOST_READ_SHOWN] if record.reading else ()
    return Case(
        record=record,
        base=bases[0],
        predecessors=predecessors,
        parent=parent,
        reason=record.reason,
        neighbours=tuple(each for each in neighbours if each.record.id not in related)[:_NEIGHBOURS],
        same_text=tuple(map(snapshot.load, decided[-3:])),
        linked={
            each.id: each for each in snapshot.with_ids([*(link.target_id for link in record.links), *read])
        },
    )
