"""Arguments that several tools take."""

from dataclasses import replace

from fava_tui.server import schema
from fava_tui.server.toolkit import Call
from store import Binding
from store.rules import intake

TRAIL = schema.text("Trail (scope), such as acme/payments.")
THOUGHT_ID = schema.text("Full id, or a unique start or end of it.")
AGENT_ID = schema.text("Leave out.")
LABELS = {"project": schema.text(), "branch": schema.text(), "tags": schema.texts()}


def binding_from(call: Call, inherited: Binding) -> Binding:
    given = {
        "kind": call.get("kind"),
        "files": call.get("file_paths"),
        "topic_key": call.get("topic_key"),
        "expires_at": intake.expiry(call.get("expires_at")),
        "forbid": call.get("forbid"),
    }
    return replace(inherited, **{name: value for name, value in given.items() if value is not None})
