"""Tools that write drafts and offer them for review."""

from typing import Any

from ulid import ULID

from fava_tui.server import results, schema
from fava_tui.server.toolkit import Call, Effect, Result, tool
from fava_tui.server.tools.common import AGENT_ID, LABELS, THOUGHT_ID, TRAIL, binding_from
from store import Amendment, Binding, Details, Grounds, Record, State
from store.api import Kind, RelationshipType, Saved, SourceType
from store.rules import intake

_METADATA = schema.mapping("", **LABELS, extra=schema.mapping())
_SUCCESSOR = {
    "thought_id": THOUGHT_ID,
    "content": schema.text("The whole new text."),
    "reason": schema.text("What changed, and how you know."),
    "trail_name": TRAIL,
}
_SUCCESSOR_OPTIONS = {
    "confidence": schema.fraction(),
    "file_paths": schema.texts(),
    "evidence": schema.texts(),
    "agent_id": AGENT_ID,
}


@tool(
    "Save one lasting fact or decision as a private draft, then call propose_truth. Write it "
    "to stand alone, with its reason or evidence. To correct an existing record, use supersede.",
    Effect.ADDS,
    required={"content": schema.text("Markdown. No secrets."), "trail_name": TRAIL},
    optional={
        "source_type": schema.one_of(SourceType, default="observation"),
        "confidence": schema.fraction(default=0.5),
        "metadata": _METADATA,
        "parent_id": schema.text("Your rejected draft that this revises."),
        "intent_ref": schema.text("The record that states the goal."),
        "relationships": schema.list_of(
            schema.mapping(
                "", "type", "target_id", type=schema.one_of(RelationshipType), target_id=schema.text()
            )
        ),
        "file_paths": schema.texts("Globs of the code that it governs."),
        "evidence": schema.texts("commit:, pr:, test:, file: or url: references."),
        "kind": schema.one_of(Kind),
        "topic_key": schema.text(),
        "expires_at": schema.text(),
        "forbid": schema.texts(),
        "namespace": schema.text("Leave out."),
        "agent_id": AGENT_ID,
    },
)
def save_thought(call: Call) -> Result:
    named = ("source_type", "confidence", "namespace", "parent_id", "intent_ref")
    given = {name: call[name] for name in named if call.get(name, "") != ""}
    links = [(each["type"], each["target_id"]) for each in call.get("relationships", ())]
    details = Details(
        **given,
        **_metadata(call),
        relationships=links,
        binding=binding_from(call, Binding()),
        evidence=call.get("evidence", ()),
    )
    return _save(call, details)


@tool(
    "Submit your draft for review. It is shared only once approved; do not wait for that.",
    Effect.ADDS,
    required={"thought_id": THOUGHT_ID, "trail_name": TRAIL},
    optional={"approval": schema.one_of(("advisory", "human"), "human approves at once; operators only.")},
)
def propose_truth(call: Call) -> Result:
    grounds = Grounds() if call.get("approval") == "human" else None
    record, _, egress, obstacle = call.store.proposals.propose(call.caller, _target(call).id, approve=grounds)
    first, call.connection.told_of_egress = not call.connection.told_of_egress, True
    result = {
        "thought": results.summary(record),
        "message": " ".join(filter(None, (_next_step(record), obstacle))),
        "trust_gate_egress": {**egress, "first_in_process": first},
        **results.feedback(call.caller.remarks.from_hooks()),
    }
    if (review := record.review) and not review.by_person and not obstacle:
        result["trust_gate"] = {
            "verdict": review.verdict.value,
            "reasoning": review.reasoning,
            "reviewer": review.reviewer,
            **review.details,
        }
    if record.state is State.REJECTED:
        result["status"] = "rejected"
    elif record.state is State.REVIEW_FAILED:
        result |= {"status": "error", "code": "review_failed", "hint": "Carry on, or propose it again later."}
    return result


@tool(
    "Replace the text of your own draft or proposal. Approved and rejected records are frozen.",
    Effect.OVERWRITES,
    required={"thought_id": THOUGHT_ID, "content": schema.text(), "trail_name": TRAIL},
)
def update_thought(call: Call) -> Result:
    saved = call.store.update(call.caller, _target(call).id, call["content"])
    message = f"Updated. {_next_step(saved.record)}"
    return {"thought": results.summary(saved.record), "message": message, **results.feedback(saved.feedback)}


@tool(
    "Draft a replacement for a record that is wrong or out of date, then call propose_truth on "
    "new_thought. The old record stays current until that is approved.",
    Effect.ADDS,
    required=_SUCCESSOR,
    optional=_SUCCESSOR_OPTIONS,
)
def supersede(call: Call) -> Result:
    return _supersede(call, _target(call), None)[0]


@tool(
    "Like supersede, but the replacement goes in another trail, as when a rule applies more widely.",
    Effect.ADDS,
    required={**_SUCCESSOR, "target_trail_name": schema.text()},
    optional=_SUCCESSOR_OPTIONS,
)
def change_scope(call: Call) -> Result:
    target = _target(call)
    result, successor = _supersede(call, target, call["target_trail_name"])
    return result | {"source_trail": target.trail, "target_trail": successor.trail}


@tool(
    "Optional: label your next saves in the audit log with the task that they belong to.",
    Effect.ADDS,
    required={"trail_name": TRAIL},
    optional={"description": schema.text()},
)
def start_thought(call: Call) -> Result:
    change_id = str(ULID()).lower()[-12:]
    description = intake.label(call.get("description", ""))
    call.connection.label = f"{change_id} {description}".strip()
    return {
        "change_id": change_id,
        "description": description,
        "message": "Your next saves carry this label in the log. No record was made.",
    }


@tool(
    "Save a preference that a person stated, as a draft with full confidence. It still needs approval.",
    Effect.ADDS,
    operators_only=True,
    required={"content": schema.text(), "trail_name": TRAIL},
    optional={
        "preference_type": schema.one_of(("client", "firm"), default="firm"),
        "metadata": _METADATA,
        "agent_id": AGENT_ID,
    },
)
def learn_preference(call: Call) -> Result:
    namespace = f"preferences/{call.get('preference_type', 'firm')}"
    details = Details(source_type=SourceType.USER_INPUT, confidence=1, namespace=namespace, **_metadata(call))
    return _save(call, details)


TOOLS = (
    save_thought,
    propose_truth,
    update_thought,
    supersede,
    change_scope,
    start_thought,
    learn_preference,
)


def _target(call: Call) -> Record:
    return call.store.get(call.actor, call["thought_id"], trail=call["trail_name"])


def _metadata(call: Call) -> dict[str, Any]:
    """Keys that FAVA Trails would drop go into `extra`, where the reviewer sees them."""
    given = dict(call.get("metadata", {}))
    labels = {name: given.pop(name) for name in LABELS if name in given}
    extra = given.pop("extra", {})
    return {**labels, "extra": {**given, **extra}}


def _save(call: Call, details: Details) -> Result:
    saved = call.store.save(call.caller, call["trail_name"], call["content"], details)
    result = {"thought": results.summary(saved.record), **_outcome(saved)}
    if "/" not in saved.record.trail:
        result["warning"] = "This is a top-level trail. One such as team/project keeps topics apart."
    return result


def _supersede(call: Call, target: Record, trail: str | None) -> tuple[Result, Record]:
    change = Amendment(
        content=call["content"],
        confidence=call.get("confidence"),
        binding=binding_from(call, target.binding),
        evidence=call.get("evidence"),
    )
    saved = call.store.supersede(call.caller, target.id, change, call["reason"], trail=trail)
    result = {"new_thought": results.summary(saved.record), "supersedes_thought_id": target.id}
    return result | {"reason": saved.record.reason, **_outcome(saved)}, saved.record


def _outcome(saved: Saved) -> Result:
    record = saved.record
    if saved.is_new:
        message = f"Saved in {record.trail}. {_next_step(record)}"
        return {"message": message, **results.feedback(saved.feedback)}
    message = f"Nothing was saved: {record.id} already has this text. {_next_step(record)}"
    return {"message": message, "duplicate_of": record.id}


def _next_step(record: Record) -> str:
    if record.state is State.APPROVED:
        return "It is approved, and every agent can recall it."
    why = record.review.reasoning if record.review else ""
    if record.state is State.REJECTED:
        return f"It was rejected: {why} To try again, save a new text with parent_id set to its id."
    if record.state is State.REVIEW_FAILED:
        return f"The review failed, so it waits for an operator. {why}"
    meanwhile = " The record that it replaces stays current until then." if record.predecessors else ""
    if record.state is State.PROPOSED:
        return f"It is proposed and waits for an operator. Carry on; others see it once approved.{meanwhile}"
    return f"It is a draft. Call propose_truth to have it reviewed; others see it once approved.{meanwhile}"
