import json
from dataclasses import replace

from store.records import codec
from store.records.binding import Binding, Kind, Request
from store.writing.notes import NoteFields
from tests.support import AGENT, TRAIL, approved, commit_by_hand, record_file


def decided(store, text, *files, kind=Kind.DECISION, trail=TRAIL, confidence=1, tags=(), **binding):
    return approved(
        store,
        text,
        trail,
        confidence=confidence,
        tags=tags,
        binding=Binding(kind=kind, files=files, **binding),
        evidence=["pr:7"],
    )


def noted(store, text, *files, by=AGENT, trail=TRAIL, topic_key=None, tags=None):
    fields = NoteFields(content=text, files=files or None, tags=tags)
    return store.memory.save_note(by, trail, fields, topic_key=topic_key).note


def packed(store, *paths, by=AGENT, trail=TRAIL, **more):
    return [item.id for item in store.memory.pack(by, trail, paths, **more).items]


def decision_file(name, body, files, **ours):
    """For `commit_by_hand`, which is much quicker than approving many records one by one."""
    metadata = {"extra": {"fava_tui": {"format": 1, "kind": "decision", "files": files, **ours}}}
    return record_file(name, body, metadata=json.dumps(metadata))


def with_old_withdrawal(store, record):
    """Release 0.1.0 kept an author's withdrawal as a request on the pending draft."""
    request = Request(by=record.author, at=record.created_at, reason="I was wrong.")
    commit_by_hand(store, {record.path: codec.encode(replace(record, requests=(request,)))})
    return record
