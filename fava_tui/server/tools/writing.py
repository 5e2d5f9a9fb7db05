"""Tools that write drafts and offer them for review."""

from dataclasses import replace
from typing import Any

from ulid import ULID

from fava_tui.server import results, schema
from fava_tui.server.toolkit import Call, Effect, Result, Tool
from fava_tui.server.tools.common import AGENT_ID, LABELS, THOUGHT_ID, TRAIL
from store import Amendment, Binding, Details, Grounds, Record, State
from store.records.binding import Kind
from store.records.record import RelationshipType, SourceType
from store.rules import intake
from store.writing.authoring import Saved

_METADATA = schema.mapping("", **LABELS, extra=schema.mapping())
_SUCCESSOR = {
    "thought_id": THOUGHT_ID,
    "content": schema.text("The whole new text."),
    "reason": schema.text("What changed, and how you know."),
    "trail_name": TRAIL,
}
_TEXTS = schema.list_of(schema.text())
_SUCCESSOR_OPTIONS = {
    "confidence": schema.fraction(),
    "file_paths": _TEXTS,
    "evidence": _TEXTS,
    "agent_id": AGENT_ID,
}


def save_thought(call: Call) -> Result:
    named = ("source_type", "confidence", "namespace", "parent_id", "intent_ref")
    given = {name: call[name] for name in named if call.get(name, "") != ""}
    links = [(each["type"], each["target_id"]) for each in call.get("relationships", ())]
    return _save(
        call,
        Details(
            **given,
            **_metadata(call),
            relationships=links,
            binding=_binding(call, Binding()),
            evidence=call.get("evidence", ()),
        ),
    )


def learn_preference(call: Call) -> Result:
    namespace = f"preferences/{call.get('preference_type', 'firm')}"
    return _save(
        call, Details(source_type=SourceType.USER_INPUT, confidence=1, namespace=namespace, **_metadata(call))
    )


def update_thought(call: Call) -> Result:
    saved = call.store.update(call.caller, _target(call).id, call["content"])
    message = f"Updated. {_next_step(saved.record)}"
    return {"thought": results.summary(saved.record), "message": message, **results.feedback(saved.feedback)}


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


def supersede(call: Call) -> Result:
    return _supersede(call, _target(call), None)[0]


def change_scope(call: Call) -> Result:
    target = _target(call)
    result, successor = _supersede(call, target, call["target_trail_name"])
    return result | {"source_trail": target.trail, "target_trail": successor.trail}


def start_thought(call: Call) -> Result:
    change_id = str(ULID()).lower()[-12:]
    description = intake.label(call.get("description", ""))
    call.connection.label = f"{change_id} {description}".strip()
    return {
        "change_id": change_id,
        "description": description,
        "message": "Your next saves carry this label in the log. No record was made.",
    }


def _target(call: Call) -> Record:
    return call.store.get(call.actor, call["thought_id"], trail=call["trail_name"])


def _binding(call: Call, inherited: Binding) -> Binding:
    given = {
        "kind": call.get("kind"),
        "files": call.get("file_paths"),
        "topic_key": call.get("topic_key"),
        "expires_at": intake.expiry(call.get("expires_at")),
        "forbid": call.get("forbid"),
    }
    return replace(inherited, **{name: value for name, value in given.items() if value is not None})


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
    saved = call.store.supersede(
        call.caller,
        target.id,
        Amendment(
            content=call["content"],
            confidence=call.get("confidence"),
            binding=_binding(call, target.binding),
            evidence=call.get("evidence"),
        ),
        call["reason"],
        trail=trail,
    )
    result = {"new_thought": results.summary(saved.record), "supersedes_thought_id": target.id}
    return result | {"reason": saved.record.reason, **_outcome(saved)}, saved.record


def _outcome(saved: Saved) -> Result:
    record = saved.record
    if saved.is_new:
        return {
            "message": f"Saved in {record.trail}. {_next_step(record)}",
            **results.feedback(saved.feedback),
        }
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


TOOLS = (
    Tool(
        name="save_thought",
        description=(
            "Save one lasting fact or decision as a private draft, then call propose_truth. Write it "
            "to stand alone, with its reason or evidence. To correct an existing record, use supersede."
        ),
        run=save_thought,
        effect=Effect.ADDS,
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
            "file_paths": schema.list_of(schema.text(), "Globs of the code that it governs."),
            "evidence": schema.list_of(schema.text(), "commit:, pr:, test:, file: or url: references."),
            "kind": schema.one_of(Kind),
            "topic_key": schema.text(),
            "expires_at": schema.text(),
            "forbid": _TEXTS,
            "namespace": schema.text("Leave out."),
            "agent_id": AGENT_ID,
        },
    ),
    Tool(
        name="propose_truth",
        description="Submit your draft for review. It is shared only once approved; do not wait for that.",
        run=propose_truth,
        effect=Effect.ADDS,
        required={"thought_id": THOUGHT_ID, "trail_name": TRAIL},
        optional={
            "approval": schema.one_of(("advisory", "human"), "human approves at once; operators only.")
        },
    ),
    Tool(
        name="update_thought",
        description=(
            "Replace the text of your own draft or proposal. Approved and rejected records are frozen."
        ),
        run=update_thought,
        effect=Effect.OVERWRITES,
        required={"thought_id": THOUGHT_ID, "content": schema.text(), "trail_name": TRAIL},
    ),
    Tool(
        name="supersede",
        description=(
            "Draft a replacement for a record that is wrong or out of date, then call propose_truth on "
            "new_thought. The old record stays current until that is approved."
        ),
        run=supersede,
        effect=Effect.ADDS,
        required=_SUCCESSOR,
        optional=_SUCCESSOR_OPTIONS,
    ),
    Tool(
        name="change_scope",
        description=(
            "Like supersede, but the replacement goes in another trail, as when a rule applies more widely."
        ),
        run=change_scope,
        effect=Effect.ADDS,
        required={**_SUCCESSOR, "target_trail_name": schema.text()},
        optional=_SUCCESSOR_OPTIONS,
    ),
    Tool(
        name="start_thought",
        description="Optional: label your next saves in the audit log with the task that they belong to.",
        run=start_thought,
        effect=Effect.ADDS,
        required={"trail_name": TRAIL},
        optional={"description": schema.text()},
    ),
    Tool(
        name="learn_preference",
        description=(
            "Save a preference that a person stated, as a draft with full confidence. It still needs "
            "approval."
        ),
        run=learn_preference,
        operators_only=True,
        effect=Effect.ADDS,
        required={"content": schema.text(), "trail_name": TRAIL},
        optional={
            "preference_type": schema.one_of(("client", "firm"), default="firm"),
            "metadata": _METADATA,
            "agent_id": AGENT_ID,
        },
    ),
)
