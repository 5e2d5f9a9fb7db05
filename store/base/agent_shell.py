"""Telling that this process was started by a coding agent, and not by the person at the machine."""

import os

from store.base.text import one_line, shortened

# Each client sets its variable for the commands that its model runs.
VARIABLES = {
    "CLAUDECODE": "claude-code",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "GEMINI_CLI": "gemini-cli",
    "CURSOR_AGENT": "cursor",
}


def agent_of_this_shell() -> str | None:
    """Return the agent's name, if any. An agent can unset these variables, so this is no proof."""
    client = next(
        (name for each, name in VARIABLES.items() if os.environ.get(each, "") not in ("", "0")), None
    )
    if os.environ.get("FAVA_TRAILS_OPERATOR") == "1":
        return client
    return shortened(one_line(os.environ.get("FAVA_TRAILS_AGENT_ID", "")), 60) or client
