"""The note that an agent's connection leaves behind, if it saved anything."""

import logging
from typing import NamedTuple

from store.base.actors import Actor
from store.base.text import counted
from store.engine import Engine
from store.errors import StoreError
from store.records.record import Record
from store.serving import labels
from store.usage import sessions as usage_sessions
from store.writing import notes
from store.writing.notes import NoteFields
from store.writing.transaction import transact

log = logging.getLogger(__name__)

_MOST_NAMED = 50


class _Saves(NamedTuple):
    actor: Actor
    # That of the first save.
    trail: str
    types_by_id: dict[str, str]


class SessionNotes:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._open: dict[str, _Saves] = {}

    def saved(self, session: str, actor: Actor, record: Record) -> None:
        saves = self._open.setdefault(session, _Saves(actor, record.trail, {}))
        saves.types_by_id[record.id] = labels.type_of(record)

    def end(self, session: str) -> None:
        """The note gives ids and no text, since notes may be shared and proposals are not."""
        if session not in self._open:
            return
        actor, trail, saved = self._open.pop(session)
        named = [f"{kind} {record_id}" for record_id, kind in saved.items()]
        try:
            text = f"{self._summary(session)}\n{labels.listed('Saved', named, _MOST_NAMED)}"
            fields = NoteFields(content=text, tags=["session"])
            transact(self._engine, actor, lambda work: notes.save(work, trail, fields, None))
        except StoreError as error:
            log.warning("No session note was written: %s", error)

    def _summary(self, session: str) -> str:
        usage, now = self._engine.usage, self._engine.clock()
        started = usage_sessions.start_of(usage, session) or now
        minutes = counted(round((now - started).total_seconds() / 60), "minute")
        recalls = counted(usage_sessions.searches_in(usage, session), "recall")
        return f"Session from {started:%Y-%m-%d %H:%M} UTC: {minutes}, {recalls}."
