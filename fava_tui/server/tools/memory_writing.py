"""Memory tools that write: notes at once, and decisions only by way of review."""

from fava_tui.server import schema
from fava_tui.server.toolkit import Call, Effect, Result
from fava_tui.server.tools import memory_common as common
from fava_tui.server.tools.memory_common import IN_TRAIL, agent, memory_tool, write_result
from fava_tui.server.tools.memory_proposing import propose
from store import Actor, InvalidInputError, State
from store.api import NoteFields
from store.serving import labels

_ONLY_FOR_DECISIONS = ("evidence", "expires_at", "forbid")


@memory_tool(
    "Save a note (unreviewed, kept at once), or propose a decision or convention, which binds only "
    "once approved. No secrets.",
    Effect.ADDS,
    required={"content": schema.text()},
    optional={
        "type": schema.text("note (default), decision or convention."),
        "tags": schema.texts(),
        "file_paths": schema.texts("Globs such as src/db/**; for a note, exact paths."),
        "topic_key": schema.text("Replaces the earlier one with this key."),
        "evidence": schema.texts("commit:SHA, pr:N, test:NAME, file:PATH or url:URL."),
        "expires_at": schema.text("ISO date."),
        "forbid": schema.texts("Texts that no commit may add to those files."),
        **IN_TRAIL,
    },
)
def memory_save(call: Call) -> Result:
    if kind := labels.kind_named(call.get("type")):
        return propose(call, kind)
    if given := [name for name in _ONLY_FOR_DECISIONS if call.get(name)]:
        raise InvalidInputError(
            f"A note cannot have {given[0]}.", "Leave it out, or set type to decision or convention."
        )
    return _save_note(call, call.get("tags"))


@memory_tool(
    "Change one of your notes. Lists are replaced.",
    Effect.OVERWRITES,
    required={"id": schema.text()},
    optional={
        "content": schema.text(),
        "type": schema.text(),
        "tags": schema.texts(),
        "file_paths": schema.texts(),
        "confidence": schema.fraction(),
    },
)
def memory_update(call: Call) -> Result:
    if kind := labels.kind_named(call.get("type")):
        raise InvalidInputError(
            f"A note cannot be made a {kind}, which needs review.",
            f"Call memory_save with type {kind}, or ask an operator to promote the note.",
            code="needs_review",
        )
    fields = NoteFields(
        content=call.get("content"),
        tags=call.get("tags"),
        files=call.get("file_paths"),
        confidence=call.get("confidence"),
    )
    note = call.store.memory.update_note(agent(call), call["id"], fields)
    return write_result(call, note, "updated", f"Updated note {note.id}.")


@memory_tool(
    "By id, delete your note or proposal, or ask an operator to withdraw a decision. "
    "By query, list candidates.",
    Effect.OVERWRITES,
    optional={"id": schema.text(), "query": schema.text(), "reason": schema.text(), **IN_TRAIL},
)
def memory_forget(call: Call) -> Result:
    memory = call.store.memory
    if not call.get("id"):
        return _candidates(call)
    record = memory.get(Actor(call.caller.name), call["id"])
    if record.state is State.NOTE:
        memory.delete_note(agent(call), record.id)
        return write_result(
            call, record, "deleted", f"Deleted note {record.id}. The store's Git history keeps it."
        )
    record = call.store.request_repeal(agent(call), record.id, call.get("reason"))
    if record.state.pending:
        message = f"Withdrew your proposal {record.id}. The store's Git history keeps it."
        return write_result(call, record, "deleted", message) | {"state": "withdrawn"}
    message = f"Nothing was deleted: your request to withdraw {record.id} waits for an operator."
    if labels.binds(record, memory.now):
        message += " It still binds."
    return write_result(call, record, "requested", message)


@memory_tool(
    "Keep the user's request as a note tagged prompt.",
    Effect.ADDS,
    required={"content": schema.text()},
    optional={"file_paths": schema.texts(), **IN_TRAIL},
)
def memory_prompt(call: Call) -> Result:
    return _save_note(call, ["prompt"])


TOOLS = (memory_save, memory_update, memory_forget, memory_prompt)


def _candidates(call: Call) -> Result:
    if not call.get("query"):
        raise InvalidInputError("Neither id nor query was given.", "Give the id, or a query to look for it.")
    memory = call.store.memory
    found = memory.recall(agent(call), common.trail_to_read(call), call["query"], 5)
    next_step = "Call again with the id that you mean." if found else "Nothing matches."
    result = common.search_result(f"Nothing was deleted. {next_step}", found, memory.now)
    return result | {"outcome": "candidates"}


def _save_note(call: Call, tags: list[str] | None) -> Result:
    memory = call.store.memory
    note, is_new = memory.save_note(
        agent(call),
        memory.trail(call.get("trail_name"), call.caller.project),
        NoteFields(content=call["content"], tags=tags, files=call.get("file_paths")),
        topic_key=call.get("topic_key"),
    )
    memory.sessions.saved(agent(call), note)
    outcome = "saved" if is_new else "updated"
    message = f"{outcome.capitalize()} note {note.id} in {note.trail}. It is unreviewed and binds nobody."
    return write_result(call, note, outcome, message)
