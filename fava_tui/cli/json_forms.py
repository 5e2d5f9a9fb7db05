"""Records and operations as `--json` prints them. Scripts depend on these keys."""

from collections.abc import Sequence
from typing import Any

from store.api import Conflict, Difference, Operation, Signature, record_json


def operation_json(
    operation: Operation, differences: Sequence[Difference] | None, signature: Signature | None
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


def conflict_json(conflict: Conflict) -> dict[str, Any]:
    sides = [
        (record_json(side.record) if side.record else {}) | {"id": side.id, "content": side.text}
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
