"""One file's rows in the record index: working them out, which needs no database, and writing them."""

import json
from dataclasses import replace
from typing import NamedTuple

from store.base.text import fingerprint
from store.git.repository import Blob
from store.index import descent
from store.index.database import Connection
from store.index.loader import RecordLoader
from store.index.signature_check import Judge, SignedState
from store.records import holds
from store.records.header import MalformedError
from store.records.layout import Place
from store.records.record import Record, State, Status


class Rows(NamedTuple):
    columns: dict[str, object]
    # The kind and the target of each.
    links: list[tuple[str, str]]
    descent: descent.Rows


class Indexed(NamedTuple):
    record: Record
    rows: Rows

    def judged(self, judge: Judge | None) -> Rows:
        vouched = judge(self.record) if judge and self.record.was_approved else SignedState.STANDS
        if vouched is SignedState.NOT:
            self.rows.columns.update(_columns(replace(self.record, unverified=True)))
        self.rows.columns["stays_retired"] = vouched is SignedState.RETIRED
        return self.rows


class Damaged(NamedTuple):
    path: str
    line: int
    cause: str


def read(loader: RecordLoader, place: Place, blob: Blob) -> Indexed | Damaged:
    try:
        record, size = loader.read_with_size(place, blob)
    except MalformedError as error:
        return Damaged(place.path, error.line, error.cause)
    columns = _columns(record) | {"blob": blob.id, "size": size, "stays_retired": False}
    links = [(link.kind, link.target_id) for link in record.links]
    return Indexed(record, Rows(columns, links, descent.rows_of(record)))


def add(db: Connection, row: int, rows: Rows, *, is_new: bool) -> None:
    columns = rows.columns
    statement = f"INSERT OR REPLACE INTO records (row, {', '.join(columns)}) VALUES (?{', ?' * len(columns)})"
    db.execute(statement, (row, *columns.values()))
    if rows.links:
        db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", [(row, *each) for each in rows.links])
    descent.add(db, row, rows.descent, is_new=is_new)


def add_damaged(db: Connection, damaged: Damaged) -> None:
    db.execute("INSERT OR REPLACE INTO damaged VALUES (?, ?, ?)", damaged)


def _columns(record: Record) -> dict[str, object]:
    binding, approval = record.binding, record.approval
    return {
        "path": record.path,
        "id": record.id,
        "id_backwards": record.id[::-1],
        "trail": record.trail,
        "namespace": record.namespace,
        "status": (
            Status.HELD
            if record.is_held
            else Status.UNVERIFIED
            if record.state is State.UNVERIFIED and record.status is Status.APPROVED
            else record.status
        ).value,
        "disputed": record.dispute is not None,
        "quarantined": holds.hold_of(record) is not None,
        "cleared": holds.is_cleared(record),
        "was_approved": record.was_approved,
        "successor_id": record.successor and record.successor.id,
        "successor_trail": record.successor and record.successor.trail,
        "retires_others": record.was_approved and bool(approval and approval.digest),
        "author": record.author,
        "source_type": record.source_type.value,
        "confidence": record.confidence,
        "created": record.created_at.timestamp(),
        "project": record.project,
        "branch": record.branch,
        "tags": json.dumps(record.tags),
        "title": record.title,
        "origin": record.origin,
        "reviewer_kind": record.review and record.review.kind,
        "decided_by_model": record.decided_by_model,
        "has_hidden": record.has_hidden_characters,
        "violated": bool(record.open_violations),
        "requested": record.requested,
        "request_reason": record.request_reason,
        "forbids": bool(binding.forbid),
        "binding_kind": binding.kind and binding.kind.value,
        "files": json.dumps(binding.files) if binding.files else None,
        "topic_key": binding.topic_key,
        "expires": binding.expires_at and binding.expires_at.timestamp(),
        "decided": approval and approval.at.timestamp(),
        "approver": approval and approval.reviewer_name,
        "batch": record.provenance and record.provenance.batch,
        "import_key": record.provenance and record.provenance.key,
        "digest": record.digest,
        "fingerprint": fingerprint(record.content),
        "twin_key": record.twin_key,
    }
