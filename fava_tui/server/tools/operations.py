"""Operators' tools over history: see what a commit did, and take it back."""

from fava_tui.server import results, schema
from fava_tui.server.toolkit import Call, Effect, Result, tool
from fava_tui.server.tools.common import TRAIL
from store import InvalidInputError
from store.api import Operation
from store.base.text import counted

_MOST_RECORDS_IN_A_DIFF = 50
_REVISION = schema.text("A commit id. By default, the trail's latest operation.")


@tool(
    "Show what one operation changed.",
    Effect.READS,
    operators_only=True,
    required={"trail_name": TRAIL},
    optional={"revision": _REVISION},
)
def diff(call: Call) -> Result:
    history = call.store.history
    if revision := call.get("revision"):
        operation = history.operation(revision)
    else:
        operation = history.last_in_trail(call["trail_name"], undone_too=True)
    paths = [each.path for change in operation.changes for each in (change.before, change.after) if each]
    differences = history.differences(operation.changes[:_MOST_RECORDS_IN_A_DIFF])
    return {
        **_listed(operation),
        "summary": f"{operation.subject} ({counted(len(operation.changes), 'record')} changed)",
        "files_changed": list(dict.fromkeys(paths)),
        "changes": [
            {"thought_id": each.change.record_id, "action": each.change.action.value, "diff": each.unified}
            for each in differences
        ],
    }


@tool(
    "Undo one operation with a new commit. Refused if later work depends on it. History is kept.",
    Effect.OVERWRITES,
    operators_only=True,
    required={"trail_name": TRAIL},
    optional={"revision": _REVISION},
)
def forget(call: Call) -> Result:
    history = call.store.history
    revision = call.get("revision") or history.last_in_trail(call["trail_name"]).commit
    operation = history.undo(call.caller, revision)
    return {"message": f"Undid {operation.short_commit} ({operation.subject}) with a new commit."}


@tool(
    "Restore the records of ALL trails to their state just after an operation, with a new commit. "
    "Without op_id it changes nothing and lists the recent operations.",
    Effect.OVERWRITES,
    operators_only=True,
    required={"trail_name": TRAIL},
    optional={"op_id": schema.text()},
)
def rollback(call: Call) -> Result:
    if not call.get("op_id"):
        missing = InvalidInputError(
            "op_id is required.", "Choose one of these operations.", code="op_id_required"
        )
        return results.refusal(missing) | {"operations": list(map(_listed, call.store.history.log(limit=10)))}
    operation = call.store.history.rollback(call.caller, call["op_id"])
    return {"message": f"All records are as they were after {operation.short_commit}. A new commit says so."}


TOOLS = (diff, forget, rollback)


def _listed(operation: Operation) -> Result:
    return {
        "op_id": operation.commit,
        "description": operation.subject,
        "timestamp": operation.at.isoformat(),
        "actor": operation.actor,
    }
