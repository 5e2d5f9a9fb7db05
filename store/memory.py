"""`store.memory`: packs, searches and notes for agents that work in a code project."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from store.base import trails
from store.base.actors import Actor
from store.base.secrets import redacted
from store.engine import Engine
from store.errors import InvalidInputError
from store.index import lookup
from store.index.filters import trails_under
from store.index.pack_candidates import Pool, ScopeCache, promoted_notes
from store.index.selection import Selection
from store.index.snapshot import Snapshot
from store.records.record import Record, Status
from store.rules import intake
from store.rules.visibility import CURRENT, Grant, Visibility, reach
from store.serving import finding, pack_order, pack_text, scope
from store.serving.finding import DEFAULT_LIMIT, FileContext
from store.serving.pack import DEFAULT_BUDGET, Form, Pack, PackRequest
from store.serving.relevance import Ranker
from store.settings.projects import SCOPE_VARIABLE, find_project
from store.usage.log import PACK, RECALL, Served
from store.writing import notes
from store.writing.notes import Noted, NoteFields, Promotion
from store.writing.session_notes import SessionNotes
from store.writing.transaction import transact

_WAITING = frozenset({Status.PROPOSED, Status.ERROR})


class ListedNote(NamedTuple):
    note: Record
    # `active` ones are served; `stale` and `promoted` ones are not.
    status: str


class Memory:
    """Reads take in a trail and the conventions of its parents. With a `session` they are logged."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._scopes = ScopeCache()
        self.sessions = SessionNotes(engine)

    @property
    def now(self) -> datetime:
        return self._engine.clock()

    def trail(self, named: str | None = None) -> str:
        """The trail that was named, else that of the project around the working directory."""
        if trail := (named or "").strip() or find_project().trail:
            return trails.checked(trail)
        raise InvalidInputError(
            "This folder belongs to no trail.",
            f"Name a trail, set {SCOPE_VARIABLE}, or run `fava-tui init --scope TRAIL` in the project.",
            code="no_trail",
        )

    def trail_to_read(self, actor: Actor, named: str | None = None) -> str:
        """As `trail`, but a name that is probably a slip is refused. A project's own may still be empty."""
        trail = self.trail(named)

        def refuse_a_slip(snapshot: Snapshot) -> None:
            unknown = lookup.unknown_trail(snapshot, actor, trail)
            noted = Selection(notes.grants(self._engine, actor), trails.named(trail, snapshot.trails()))
            if unknown and unknown.candidates and not snapshot.any(noted):
                raise unknown

        if named and trail != find_project().trail:
            self._engine.read(refuse_a_slip)
        return trail

    def pack(
        self,
        actor: Actor,
        trail: str,
        file_paths: Sequence[str] = (),
        task: str = "",
        budget_tokens: int = DEFAULT_BUDGET,
        *,
        include_notes: bool = True,
        session: str | None = None,
    ) -> Pack:
        request = PackRequest.checked(trails.checked(trail), file_paths, task, budget_tokens)
        noted = notes.grants(self._engine, actor)

        def ask(snapshot: Snapshot) -> Pack:
            pool = self._pool(snapshot, (*CURRENT, *noted), trail)
            ordered = pack_order.ranked(pool._replace(grants=CURRENT), self._ranker, request)
            if include_notes:
                ordered += pack_order.ranked(pool._replace(grants=noted), self._ranker, request)
            # By scope alone: counting those that match the task would let a caller probe their text.
            waiting = scope.in_scope(pool._replace(grants=(Grant(_WAITING),)), request.paths, repo_wide=True)
            kept, duplicates = pack_order.without_duplicates(ordered)
            return pack_text.assemble(request, kept, duplicates, len(waiting), pool.load, pool.now)

        pack = self._engine.read(ask)
        if session:
            asked = {**request._asdict(), "tokens": pack.tokens, "omitted": len(pack.omitted)}
            served = [Served(item.id, item.form.value) for item in pack.items]
            self._engine.usage.served(session, PACK, served, asked, self.now)
        return pack

    def preview(
        self, trail: str, file_paths: Sequence[str], task: str = "", budget_tokens: int = DEFAULT_BUDGET
    ) -> Pack:
        """Exactly what an agent without notes would be served. Nothing is logged."""
        return self.pack(Actor(), trail, file_paths, task, budget_tokens, include_notes=False)

    def recall(
        self,
        actor: Actor,
        trail: str,
        text: str,
        limit: int = DEFAULT_LIMIT,
        *,
        of_type: str | None = None,
        session: str | None = None,
    ) -> list[Record]:
        """Approved records, notes and the actor's own proposals that have any of the words, best first."""
        if not (words := redacted(" ".join(intake.query_words(text)))):
            raise InvalidInputError("The query is empty.", "Give some words, or a question.")
        limit, of_type = finding.checked_limit(limit), finding.type_named(of_type)
        grants = (*CURRENT, *_own_proposals(actor), *notes.grants(self._engine, actor))

        def ask(snapshot: Snapshot) -> list[Record]:
            pool = self._pool(snapshot, grants, trail)
            found = finding.by_words(pool, self._ranker, self._engine.usage, words, limit, of_type)
            return list(map(pool.load, found))

        records = self._engine.read(ask)
        self._log_hits(session, records, trail=trail, query=words, limit=limit)
        return records

    def context(
        self,
        actor: Actor,
        trail: str,
        file_paths: Sequence[str],
        limit: int = DEFAULT_LIMIT,
        *,
        session: str | None = None,
    ) -> FileContext:
        if not (paths := scope.checked_paths(file_paths)):
            raise InvalidInputError("No file was named.", "Give at least one path.", code="E3_NO_ANCHOR")
        limit, grants = finding.checked_limit(limit), (*CURRENT, *notes.grants(self._engine, actor))

        def ask(snapshot: Snapshot) -> FileContext:
            pool = self._pool(snapshot, grants, trail)
            proposals = pool._replace(grants=_own_proposals(actor))
            return finding.by_files(pool, proposals, self._ranker, self._engine.usage, paths, limit)

        found = self._engine.read(ask)
        self._log_hits(session, found.matches + found.related, trail=trail, paths=paths, limit=limit)
        return found

    def get(self, actor: Actor, record_id: str) -> Record:
        """Any record or note that the actor may see."""
        grants = (*reach(actor), *notes.grants(self._engine, actor))
        return self._engine.read(lambda snapshot: lookup.find_record(snapshot, grants, record_id))

    def notes(self, actor: Actor, trail: str = "") -> list[ListedNote]:
        """Those in a trail and below it, the latest first. An operator sees everyone's."""
        grants = notes.grants(self._engine, actor)

        def ask(snapshot: Snapshot) -> list[ListedNote]:
            found = snapshot.newest_first(Selection(grants, trails_under(trail, snapshot.trails())))
            promoted = promoted_notes(snapshot)
            return [ListedNote(note, _status_of(note, promoted)) for note in map(snapshot.load, found)]

        return self._engine.read(ask)

    def save_note(
        self,
        actor: Actor,
        trail: str,
        fields: NoteFields,
        *,
        topic_key: str | None = None,
        label: str | None = None,
    ) -> Noted:
        return transact(self._engine, actor, lambda work: notes.save(work, trail, fields, topic_key), label)

    def update_note(
        self, actor: Actor, note_id: str, fields: NoteFields, *, label: str | None = None
    ) -> Record:
        return transact(self._engine, actor, lambda work: notes.update(work, note_id, fields), label)

    def delete_note(self, actor: Actor, note_id: str, *, label: str | None = None) -> Record:
        return transact(self._engine, actor, lambda work: notes.delete(work, note_id), label)

    def promote(self, actor: Actor, note_id: str, promotion: Promotion | None = None) -> Record:
        """Put a note's text in the queue. Once that proposal is approved, the note is no longer served."""
        changes = promotion or Promotion()
        return transact(self._engine, actor, lambda work: notes.promote(work, note_id, changes))

    def mark_stale(self, actor: Actor, start: Path | None = None) -> list[Record]:
        """Stop serving the notes of the project around a folder whose files are gone, or newer than they."""
        root, trail = find_project(start)
        if trail is None:
            raise InvalidInputError(
                f"{root} belongs to no trail, so there are no files to hold notes against.",
                "Run this in the code project.",
                code="no_trail",
            )
        return transact(self._engine, actor, lambda work: notes.mark_stale(work, trail, root))

    @property
    def _ranker(self) -> Ranker:
        return self._engine.semantic.ranked

    def _pool(self, snapshot: Snapshot, grants: Visibility, trail: str) -> Pool:
        known, name = snapshot.trails(), trails.checked(trail).lower()
        parents = [each for each in known if name.startswith(f"{each.lower()}/")]
        return Pool(snapshot, grants, trails.named(name, known), parents, self.now, self._scopes)

    def _log_hits(self, session: str | None, records: Sequence[Record], **request: object) -> None:
        """Reading one's own proposal is not being served a decision, should it be approved later."""
        if session:
            served = [Served(each.id, Form.SUMMARY.value) for each in records if not each.state.pending]
            self._engine.usage.served(session, RECALL, served, request, self.now)


def _status_of(note: Record, promoted: set[str]) -> str:
    if note.id in promoted:
        return "promoted"
    return "stale" if notes.is_stale(note) else "active"


def _own_proposals(actor: Actor) -> Visibility:
    return (Grant(_WAITING, actor.name or ""),)
