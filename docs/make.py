"""Write the reference pages from the code. Run `make docs`; a test fails while they are out of date."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer.main

from fava_tui.cli.catalog import app
from fava_tui.cli.help_pages import by_job
from fava_tui.server.toolkit import Effect
from fava_tui.server.tools import TOOLS
from fava_tui.ui.actions import GROUPS, VIEWS
from fava_tui.ui.keymap import Keymap

MADE = "<!-- Made from the code by `make docs`. -->"
SHARED_OPTIONS = ("--repo", "--as", "--json", "--as-of", "--person-asked")
SHARED_FLAGS = """
## Shared flags

| Flag | Meaning |
|---|---|
| `--trail` | In a command that lists or searches: that trail and those below it, or those that a glob \
matches. `*` stays within one part of a name, and `**` spans any number. A command that works on one \
trail, such as `add`, `move`, `pack` or `check`, refuses a glob |
| `-m`, `--reason` | Why you did it. `log` shows it |
| `--json` | Standard output holds one JSON value. Previews, questions, remarks and errors go to \
standard error |

| With `--json` | Prints |
|---|---|
| `search`, `get`, and `add`, `approve`, `reject`, `review`, `supersede`, `repeal`, `move`, `merge`, \
`promote`, `release`, `put-back`, `dismiss` | An array of the records as they now are, each with \
`thought_id`, `trail`, `state` and its other fields. Check `state` after an approval, since a team may \
need more votes |
| `undo` | The action that was taken back, as `log --json` has it |
| `sync`, `push` | The numbers of commits `received`, `sent` and `unsent`, the number of open \
`conflicts`, and `notices` |
| `resolve` | The `merged` record or null, and the number of `conflicts` left |
| `scan` | The numbers of `commits` and of those that `matched` a decision, and what was `violated`, \
`resolved` and `waived` |
| `quarantine` | The records that it `held`, `flagged` and `marked` |
| `export --output FILE` | The `output` and the number of `records`. Without a file, the export itself |
| `get --exists` | `true` or `false` |
| `import` | The `batch`, its `records`, what was `skipped`, `notes`, and what approval `retires` |"""


def row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def table(*headings: str) -> list[str]:
    return ["", row(*headings), "|---" * len(headings) + "|"]


def keys() -> Iterator[str]:
    yield "# Keys\n\nTo change one, give the action's name under `keys` in the [settings](settings.md)."
    keymap = Keymap()
    for group, actions in GROUPS.items():
        yield from (f"\n## {group}", *table("Keys", "Does", "Where", "Name"))
        for action in actions:
            where = "everywhere" if action.views == VIEWS else ", ".join(action.views)
            yield row(
                " ".join(f"`{key}`" for key in keymap.all_shown(action.name)),
                action.help,
                where,
                f"`{action.name}`",
            )


def commands() -> Iterator[str]:
    yield (
        "# Commands\n\nAn id may be any unique start or end of one, in either letter case. An "
        "expected error is one\n"
        "line on standard error; the exit status is then 1, or 2 for a mistake in the command line."
    )
    yield (
        "\n`fava-tui --install-completion` has your shell complete commands, flags, trails, agents, and\n"
        "short or full ids. `approve`, `reject` and `review` offer the queue's ids; `repeal`, `release`\n"
        "and `put-back` offer only those of records in a state that they take."
    )
    yield SHARED_FLAGS
    root: Any = typer.main.get_command(app)
    yield from command("fava-tui", root, "##")
    for job, names in by_job(root.list_commands(None)).items():
        yield f"\n## {job}"
        for name in names:
            yield from command(f"fava-tui {name}", root.get_command(None, name))


def command(name: str, found: Any, level: str = "###") -> Iterator[str]:
    shown = [each for each in found.params if not getattr(each, "hidden", False)]
    arguments = [each.metavar or each.name.upper() for each in shown if each.param_type_name == "argument"]
    shared = [each.opts[0] for each in shown if each.opts[0] in SHARED_OPTIONS and name != "fava-tui"]
    yield f"\n{level} `{' '.join([name, *arguments])}`\n\n{' '.join(found.help.split())}"
    if shared:
        yield f"Takes {', '.join(f'`{option}`' for option in shared)}."
    if own := [each for each in shown if each.help and each.opts[0] not in shared]:
        yield from table("Argument", "Meaning")
    for each in own:
        label = (
            " ".join([*each.opts, *each.secondary_opts])
            if each.param_type_name == "option"
            else each.metavar or each.name.upper()
        )
        default = f" Default: {each.default}." if each.default not in (None, False, "") else ""
        yield row(f"`{label}`", each.help + default)
    for child in found.list_commands(None) if hasattr(found, "commands") and name != "fava-tui" else ():
        yield from command(f"{name} {child}", found.get_command(None, child))


def tools() -> Iterator[str]:
    yield "# MCP tools\n"
    yield "Required arguments are in bold. [The agents' guide](agents.md) describes the results."
    for tool in TOOLS.values():
        who = (
            "operators"
            if tool.operators_only
            else "anyone"
            if tool.effect is Effect.READS
            else "any identity"
        )
        yield f"\n## `{tool.name}`\n\n{tool.description} For {who}."
        if arguments := tool.required | tool.optional:
            yield from table("Argument", "Type", "Meaning")
        for name, schema in arguments.items():
            kind = ", ".join(schema.get("enum") or schema.get("properties") or [schema["type"]])
            default = f" Default: {schema['default']}." if "default" in schema else ""
            yield row(
                f"**`{name}`**" if name in tool.required else f"`{name}`",
                kind,
                schema.get("description", "") + default,
            )


def pages() -> dict[Path, str]:
    return {
        Path(__file__).with_name(f"{page.__name__}.md"): "\n".join([MADE, *page(), ""])
        for page in (keys, commands, tools)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
