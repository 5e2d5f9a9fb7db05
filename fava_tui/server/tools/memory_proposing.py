"""`memory_save` of a decision or a convention: a draft, its review, and what the agent is told of both."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from fava_tui.server import results
from fava_tui.server.toolkit import Call, Result
from fava_tui.server.tools.common import binding_from
from fava_tui.server.tools.memory_common import agent, write_result
from store import Binding, Details, Record, State
from store.api import Kind, SourceType
from store.base.text import one_line
from store.rules import intake
from store.serving import labels


def propose(call: Call, kind: Kind) -> Result:
    store = call.store
    details = Details(
        source_type=SourceType.DECISION,
        confidence=1,
        tags=call.get("tags", ()),
        evidence=call.get("evidence", ()),
        binding=binding_from(call, Binding(kind=kind)),
    )
    trail = store.memory.trail(call.get("trail_name"), call.caller.project)
    record, before, _, obstacle = store.proposals.save_and_propose(
        agent(call), trail, call["content"], details
    )
    on_save, on_propose = map(call.caller.remarks.from_hooks, ("save", "propose"))
    is_new = before is None or before.state is State.DRAFT
    if is_new:
        store.memory.sessions.saved(agent(call), record)
        sentences = [f"Saved {kind} {record.id} in {record.trail}."]
    else:
        sentences = [*_already_there(record, details.binding)]
    sentences += [*_state_in_words(record, store.memory.now), *filter(None, [obstacle])]
    sentences += _from_hooks(on_save, on_propose)
    result = write_result(call, record, "saved" if is_new else "duplicate", " ".join(sentences))
    return result | results.feedback(on_save) | ({"propose_feedback": on_propose} if on_propose else {})


def _already_there(record: Record, asked: Binding) -> Iterator[str]:
    yield f"Nothing was saved: {record.id} already has this text."
    held = record.binding.fields
    if unmet := [name for name, value in intake.binding(asked).fields.items() if held.get(name) != value]:
        yield f"It differs from what you gave in {', '.join(unmet)}: supersede it, or reword yours."


def _state_in_words(record: Record, now: datetime) -> Iterator[str]:
    replaced = ", ".join(pointer.id for pointer in record.predecessors)
    if record.state is State.APPROVED:
        by = "a model" if record.decided_by_model else "an operator"
        yield f"It was approved by {by}, {'and binds' if labels.binds(record, now) else 'but has expired'}."
        if replaced:
            yield f"It replaces {replaced}."
    elif record.state is State.REJECTED:
        reason = one_line(record.review.reasoning) if record.review else ""
        yield f"It was rejected and does not bind. Reason: {reason}"
    else:
        yield "It is proposed and does not bind unless an operator approves it."
        if replaced:
            yield f"Until then {replaced} stays current."
        if record.state is State.REVIEW_FAILED:
            yield "The automatic review failed."
        if record.binding.has_expired(now):
            yield "Its expiry has already passed."


def _from_hooks(*feedbacks: Mapping[str, Any] | None) -> Iterator[str]:
    """Yield the hooks' remarks as sentences, since many clients show a model only a result's text."""
    for feedback in filter(None, feedbacks):
        for remark in (*feedback.get("warnings", ()), *feedback.get("advice", ())):
            yield f"A hook says: {one_line(remark['message'])}"
