"""Operators' tools over history: see what a commit did, and take it back."""

from fava_tui.server import results, schema
from fava_tui.server.toolkit import Call, Effect, Result, Tool
from fava_tui.server.tools.common import TRAIL
from store import InvalidInputError
from store.audit.history import Difference
from store.base.text import counted
from store.records.operation import Operation

_MOST_RECORDS_IN_A_DIFF = 50
_REVISION = schema.text("A commit id. By default, the trail's latest operation.")


def diff(call: Call) -> Result:
    history = call.store.history
    revision = call.get("revision")
    operation = (
        history.operation(revision)
        if revision
        else history.last_in_trail(call["trail_name"], undone_too=True)
    )
    versions = [
        version for change in operation.changes for version in (change.before, change.after) if version
    ]
    return {
        **_listed(operation),
        "summary": f"{operation.subject} ({counted(len(operation.changes), 'record')} changed)",
        "files_changed": list(dict.fromkeys(version.path for version in versions)),
        "changes": [
            _change(each) for each in history.differences(operation.changes[:_MOST_RECORDS_IN_A_DIFF])
        ],
    }


def forget(call: Call) -> Result:
    history = call.store.history
    operation = history.undo(
        call.caller, call.get("revision") or history.last_in_trail(call["trail_name"]).commit
    )
    return {"message": f"Undid {operation.short_commit} ({operation.subject}) with a new commit."}


def rollback(call: Call) -> Result:
    if not call.get("op_id"):
        missing = InvalidInputError(
            "op_id is required.", "Choose one of these operations.", code="op_id_required"
        )
        return results.refusal(missing) | {"operations": list(map(_listed, call.store.history.log(limit=10)))}
    operation = call.store.history.rollback(call.caller, call["op_id"])
    return {"message": f"All records are as they were after {operation.short_commit}. A new commit says so."}


def _listed(operation: Operation) -> Result:
    return {
        "op_id": operation.commit,
        "description": operation.subject,
        "timestamp": operation.at.isoformat(),
        "actor": operation.actor,
    }


def _change(difference: Difference) -> Result:
    change = difference.change
    return {"thought_id": change.record_id, "action": change.action.value, "diff": difference.unified}


TOOLS = (
    Tool(
        name="diff",
        description="Show what one operation changed.",
        run=diff,
        operators_only=True,
        effect=Effect.READS,
        required={"trail_name": TRAIL},
        optional={"revision": _REVISION},
    ),
    Tool(
        name="forget",
        description=(
            "Undo one operation with a new commit. Refused if later work depends on it. History is kept."
        ),
        run=forget,
        operators_only=True,
        effect=Effect.OVERWRITES,
        required={"trail_name": TRAIL},
        optional={"revision": _REVISION},
    ),
    Tool(
        name="rollback",
        description=(
            "Restore the records of ALL trails to their state just after an operation, with a new commit. "
            "Without op_id it changes nothing and lists the recent operations."
        ),
        run=rollback,
        operators_only=True,
        effect=Effect.OVERWRITES,
        required={"trail_name": TRAIL},
        optional={"op_id": schema.text()},
    ),
)
