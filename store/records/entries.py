"""The small mappings inside our own fields, to and from their types."""

import re
from dataclasses import asdict
from datetime import datetime
from typing import Any

from store.records.binding import Binding, Dispute, Fate, Kind, Provenance, Request, Violation
from store.records.header import Fields

# Format 1 began by saying that in the cause alone.
_REVERTED_IN_WORDS = re.compile(r"Reverts its evidence, commit (\w+)")


def stored(entry: Provenance | Violation | Request | Dispute) -> dict[str, Any]:
    values = {name: value for name, value in asdict(entry).items() if value is not None}
    return {
        name: value.isoformat() if isinstance(value, datetime) else str(value)
        for name, value in values.items()
    }


def read_binding(fields: Fields) -> Binding:
    return Binding(
        kind=fields.choice("kind", None, Kind) if fields.has("kind") else None,
        files=fields.texts("files"),
        topic_key=fields.text("topic_key"),
        expires_at=fields.time("expires_at"),
        forbid=fields.texts("forbid"),
    )


def read_provenance(fields: Fields) -> Provenance:
    return Provenance(
        source=fields.text("source") or "",
        batch=fields.text("batch") or "",
        key=fields.text("key") or "",
        fate=fields.choice("fate", None, Fate) if fields.has("fate") else None,
    )


def read_violation(fields: Fields, default_time: datetime) -> Violation:
    cause = fields.text("cause") or ""
    in_words = _REVERTED_IN_WORDS.match(cause)
    return Violation(
        commit=fields.text("commit") or "",
        at=fields.time("at") or default_time,
        cause=cause,
        reverted_evidence=fields.text("reverted_evidence") or (in_words[1] if in_words else None),
        closed_at=fields.time("closed_at"),
        closed_by=fields.text("closed_by"),
        closing_reason=fields.text("closing_reason"),
    )


def read_request(fields: Fields, default_time: datetime) -> Request:
    return Request(
        by=fields.text("by") or "unknown",
        at=fields.time("at") or default_time,
        reason=fields.text("reason"),
        declined_at=fields.time("declined_at"),
        declined_by=fields.text("declined_by"),
        answer=fields.text("answer"),
    )


def read_dispute(fields: Fields) -> Dispute:
    return Dispute(rival_id=fields.text("rival_id"), base_blob=fields.text("base_blob"))
