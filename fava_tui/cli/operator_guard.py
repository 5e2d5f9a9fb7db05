"""In a coding agent's shell, a command acts in the operator's name only with `--person-asked`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from store import NotAllowedError
from store.api import agent_of_this_shell

FLAG = "--person-asked"
HELP = "In a coding agent's shell: the person asked for this."

# A command that takes `--as` acts in the operator's name, and no other does, unless this says otherwise.
_ACTS_IF: dict[str, Callable[[Mapping[str, Any]], object] | None] = {
    **dict.fromkeys(("trust", "team key", "agents add", "agents revoke"), lambda given: True),
    **dict.fromkeys(("duplicates", "cleanup-empty-scopes"), lambda given: given["apply"]),
    **dict.fromkeys(("ace setup", "rlm setup", "secom setup"), lambda given: given["write"]),
    "bootstrap": lambda given: given["review_endpoint"],
    "import": lambda given: given["source"] and not given["dry_run"],
    "rename": lambda given: not given["dry_run"],
    "setup": lambda given: not given["dry_run"],
    "notes": lambda given: given["mark_stale"] or given["delete"] is not None,
    # The demo's store is thrown away, agents have a tool that syncs, and `status` only shows the name.
    **dict.fromkeys(("demo", "sync", "status"), None),
}


def refuse_in_an_agents_shell(what: str, person_asked: bool) -> None:
    if not person_asked and (agent := agent_of_this_shell()):
        raise NotAllowedError(
            f"{what} acts in the operator's name, and this shell belongs to the agent {agent}.",
            f"Leave it to the person at their own terminal. Only if they asked for just this, add {FLAG}.",
            code="agent_shell",
        )


def guard(command: Any, name: str, flag: Any) -> None:
    """Add the flag and its check to a command that acts as the operator, or to those in a group."""
    for inner_name, inner in getattr(command, "commands", {}).items():
        guard(inner, f"{name} {inner_name}", flag)
    takes_a_name = any(each.name == "operator" for each in command.params)
    if (acts := _ACTS_IF.get(name, (lambda given: True) if takes_a_name else None)) is None:
        return
    run = command.callback

    def checked(person_asked: bool, **given: Any) -> Any:
        if acts(given):
            refuse_in_an_agents_shell(f"`{name}`", person_asked)
        return run(**given)

    command.params.append(flag)
    command.callback = checked
    command.acts_as_operator = acts


def would_act(root: Any, arguments: Sequence[str]) -> bool:
    """Say whether a command line acts in the operator's name. It is only parsed, and nothing is run."""
    if not {"-h", "--help", "--version"}.isdisjoint(arguments):
        return False
    command, context, rest = root, None, list(arguments)
    while True:
        context = command.make_context(command.name, [*rest], context, resilient_parsing=True)
        if not hasattr(command, "commands") or not (rest := command.make_parser(context).parse_args(rest)[1]):
            break
        if (command := command.get_command(context, rest.pop(0))) is None:
            return False
    if command is root:
        # The program's name alone is more often an argument, and the app refuses an agent by itself.
        return bool(context.params["person_asked"])
    return hasattr(command, "acts_as_operator") and bool(command.acts_as_operator(context.params))
