"""Records and operations as `--json` prints them. Scripts depend on these keys."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from store import Record, api
from store.api import Case, Signal, Signature

if TYPE_CHECKING:
    from store.api import Conflict, Difference, Operation, Scanned


def records_json(records: Iterable[Record]) -> list[dict[str, Any]]:
    return [api.record_json(each) for each in records]


def signals_json(signals: Sequence[Signal]) -> list[dict[str, Any]]:
    return [
        {
            "kind": each.kind.value,
            "severity": each.severity.value,
            "why": each.why,
            "record": each.record,
            "span": each.span and list(each.span),
        }
        for each in signals
    ]


def case_json(case: Case) -> dict[str, Any]:
    similar = [
        {"thought_id": each.record.id, "similarity": round(each.similarity, 2), "duplicate": each.duplicate}
        for each in case.neighbours
    ]
    related = [
        {
            "thought_id": record.id,
            "state": record.state.value,
            "relation": likeness.relation.value,
            "only_here": likeness.only_first,
            "only_there": likeness.only_second,
        }
        for record, likeness in case.related
    ]
    return api.record_json(case.record) | {
        "reason": case.reason,
        "neighbours": similar,
        "signed_by": case.signature and case.signature.signer,
        "signals": signals_json(case.signals),
        "related": related,
        "reading": case.record.reading and asdict(case.record.reading),
        "files_matched": {glob: None if files is None else len(files) for glob, files in case.files},
        "evidence_resolves": dict(case.evidence),
        "track_record": case.track_record and case.track_record._asdict(),
    }


def operation_json(
    operation: "Operation", differences: "Sequence[Difference] | None", signature: Signature | None
) -> dict[str, Any]:
    diffs = [{"diff": each.unified} for each in differences] if differences else [{}] * len(operation.changes)
    return {
        "commit": operation.commit,
        "time": operation.at.isoformat(),
        "action": operation.action.value,
        "actor": operation.actor,
        "role": operation.role,
        "via": operation.via,
        "decided_by": operation.decided_by,
        "reason": operation.reason,
        "label": operation.label,
        "undoes": operation.undoes,
        "written_by": operation.source.value,
        "signed_by": signature and signature.signer,
        "subject": operation.subject,
        "records": [
            {
                "thought_id": change.record_id,
                "trail": change.trail,
                "action": change.action.value,
                "title": change.title,
                **diff,
            }
            for change, diff in zip(operation.changes, diffs, strict=True)
        ],
    }


def scan_json(found: "Scanned") -> dict[str, Any]:
    return {
        "commits": found.commits,
        "matched": found.matched,
        "violated": [
            {"thought_id": record.id, "commit": each.commit, "cause": each.cause}
            for record, each in found.opened
        ],
        "resolved": [
            {"thought_id": record.id, "commit": each.commit, "reason": each.closing_reason}
            for record, each in found.closed
        ],
        "waived": [
            {
                "thought_id": record.id,
                "commit": commit,
                "path": hit.path,
                "line": hit.line,
                "reason": hit.waiver,
            }
            for record, commit, hit in found.waived
        ],
    }


def conflict_json(conflict: "Conflict") -> dict[str, Any]:
    sides = [
        (api.record_json(side.record) if side.record else {}) | {"id": side.id, "content": side.text}
        for side in conflict.sides
    ]
    return {
        "kind": conflict.kind.value,
        "subject": conflict.subject,
        "description": conflict.kind.meaning,
        "base": conflict.base,
        "sides": sides,
        "records": [{"thought_id": loss.record.id, "account": loss.account} for loss in conflict.losses],
    }
