"""Which step a record may take from the state that it is in."""

from collections.abc import Callable
from enum import StrEnum

from store.errors import ConflictError
from store.records.excerpt import Excerpt
from store.records.record import Record, State


class Step(StrEnum):
    """Each value completes "It cannot be ..."."""

    CHANGE = "changed"
    PROPOSE = "proposed"
    REVIEW_AGAIN = "reviewed again"
    APPROVE = "approved"
    # For an approved record, it is the request for its repeal that is rejected.
    REJECT = "rejected"
    SUPERSEDE = "superseded"
    REPEAL = "repealed"
    ASK_TO_WITHDRAW = "withdrawn"


REPEALABLE = (State.APPROVED, State.REVIVED, State.HELD)

_ALLOWED: dict[Step, Callable[[Record | Excerpt], bool]] = {
    Step.CHANGE: lambda record: record.state.pending,
    Step.PROPOSE: lambda record: record.state.pending,
    Step.REVIEW_AGAIN: lambda record: record.state.pending or _model_left_it(record, State.REJECTED),
    Step.APPROVE: lambda record: (
        record.state.undecided
        or record.state is State.HELD
        or _model_left_it(record, State.APPROVED, State.REJECTED)
    ),
    Step.REJECT: lambda record: (
        record.state.undecided or (record.state is State.APPROVED and record.requested)
    ),
    Step.SUPERSEDE: lambda record: record.state not in (State.SUPERSEDED, State.NOTE, State.REVIVED),
    Step.REPEAL: lambda record: record.state in REPEALABLE,
    Step.ASK_TO_WITHDRAW: lambda record: record.state is State.APPROVED or record.state.pending,
}


def why_not(step: Step, record: Record | Excerpt) -> ConflictError | None:
    """Return the refusal, or `None` if the record may take the step."""
    if _ALLOWED[step](record):
        return None
    said = f"{record.short_id} is {record.state}"
    if step is Step.ASK_TO_WITHDRAW:
        return ConflictError(f"{said}, so it binds nobody.", "Nothing more is needed.")
    if step is Step.REPEAL:
        return ConflictError(
            f"{said}; only a current, approved record can be repealed.",
            "Reject it instead." if record.state.pending else "Agents are not served it as it is.",
            code="not_current",
        )
    successor = f", {record.successor.id}" if isinstance(record, Record) and record.successor else ""
    next_steps = {
        State.APPROVED: "Supersede it to correct it; an operator can also repeal it.",
        State.REJECTED: "Revise it in a new draft with parent_id set to its id.",
        State.REVIVED: "It was withdrawn, and a commit brought it back. Settle that among the conflicts.",
        State.HELD: "Release, supersede or repeal it.",
        State.SUPERSEDED: f"Use its successor{successor}.",
    }
    refusal = ConflictError(
        f"{said}, so it cannot be {step}.", next_steps.get(record.state, "Save a new draft."), code="frozen"
    )
    if record.state is State.REJECTED:
        refusal.for_person = f"{refusal.message} Undo the rejection, or supersede it with a text of your own."
    return refusal


def require(step: Step, record: Record) -> None:
    if refusal := why_not(step, record):
        raise refusal


def _model_left_it(record: Record | Excerpt, *states: State) -> bool:
    return record.decided_by_model and record.state in states
