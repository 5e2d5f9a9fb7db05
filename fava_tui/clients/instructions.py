"""The block that tells an agent to use the memory, in the file that its client reads at each start."""

from pathlib import Path

from store.api import BLOCK_END, BLOCK_START

BLOCK = f"""{BLOCK_START}
## Team memory

The `fava-tui` MCP server holds what this team has reviewed and agreed.

- Before you start a task, call `recall` with one to three keywords. `list_scopes` shows the trails.
- When you learn something that will still matter next month, call `save_thought`, then `propose_truth`.
  It is not shared until it is approved. Do not wait for that.
- To correct a record, call `supersede`, and propose the draft that it makes.
- Never save credentials or personal data. `get_usage_guide` has the details.
{BLOCK_END}"""

# Without these, a file in a folder of rules is loaded only on request.
_RULE_HEADERS = {
    "fava-tui.mdc": "---\nalwaysApply: true\n---\n",
    "fava-tui.md": "---\ntrigger: always_on\n---\n",
}


def with_block(path: Path, text: str) -> str:
    if BLOCK_START not in text and BLOCK_END not in text:
        text = text or _RULE_HEADERS.get(path.name, "")
        gap = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
        return f"{text}{gap}{BLOCK}\n"
    before, _, rest = text.partition(BLOCK_START)
    if text.count(BLOCK_START) != 1 or text.count(BLOCK_END) != 1 or BLOCK_END not in rest:
        raise ValueError(f"it needs one {BLOCK_START} and then one {BLOCK_END}, or neither")
    return before + BLOCK + rest.partition(BLOCK_END)[2]
