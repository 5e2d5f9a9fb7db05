"""Commands for the tokens with which agents reach the HTTP server."""

import shlex
from typing import Annotated

import typer

from fava_tui.cli import output
from fava_tui.cli.opening import opened
from fava_tui.cli.options import Json, Operator, OptionalReason, Repo, remark_if_unpushed
from store import Actor, State
from store.api import Identity
from store.base.text import counted, one_line

commands = typer.Typer()
agents = typer.Typer(help="List and block agents, and give out tokens for the HTTP server.")
commands.add_typer(agents, name="agents")

Name = Annotated[str, typer.Argument(help="The identity that the agent's drafts will carry.")]


@agents.command()
def add(
    name: Name,
    with_operator_rights: Annotated[
        bool, typer.Option("--operator", help="Let it approve, undo and read all drafts.")
    ] = False,
    expires: Annotated[
        str | None, typer.Option(metavar="WHEN", help="A span such as 90d, or a date. Default: never.")
    ] = None,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Print a new token, alone on standard output. It cannot be shown again."""
    with opened(repo) as store:
        holder = Actor(name, operator=with_operator_rights)
        print(store.logged_tokens.issue(store.operator(operator), holder, expires))
    output.remark(f"This is {name}'s token. Only its hash is kept, so copy it now.")


@agents.command("list")
def list_agents(
    everyone: Annotated[
        bool, typer.Option("--all", help="Every identity, with what became of its records.")
    ] = False,
    as_json: Json = False,
    repo: Repo = None,
) -> None:
    """List the identities that have a token."""
    from fava_tui.present.text import ago, local_time

    with opened(repo) as store:
        if everyone:
            _list_identities(store.incidents.identities(), as_json)
            return
        holders = store.tokens.holders()
    if as_json:
        output.as_json(
            [
                {
                    "name": each.name,
                    "operator": each.operator,
                    "issued_at": each.issued_at.isoformat(),
                    "last_used_at": each.last_used_at and each.last_used_at.isoformat(),
                    "expires_at": each.expires_at and each.expires_at.isoformat(),
                }
                for each in holders
            ]
        )
        return
    width = max((len(each.name) for each in holders), default=0)
    for each in holders:
        used = f"last used {ago(each.last_used_at)}" if each.last_used_at else "never used"
        if each.expires_at:
            used += f"  {'expired' if each.has_expired else 'expires'} {local_time(each.expires_at)}"
        print(
            f"{each.name:{width}}  {'operator' if each.operator else 'agent':8}  issued "
            f"{local_time(each.issued_at)}  {used}"
        )
    if not holders:
        output.say("No agent has a token. Give one out with: fava-tui agents add NAME")


@agents.command()
def revoke(name: Name, reason: OptionalReason = None, operator: Operator = None, repo: Repo = None) -> None:
    """Revoke an identity's token, with effect from its next request."""
    with opened(repo) as store:
        store.logged_tokens.revoke(store.operator(operator), name, reason)
    output.say(f"Revoked {name}'s token.")


@agents.command()
def block(name: Name, reason: OptionalReason = None, operator: Operator = None, repo: Repo = None) -> None:
    """Refuse an identity every read and write, over stdio and HTTP, on each machine that has synced."""
    with opened(repo) as store:
        store.incidents.block(store.operator(operator), name, reason)
        known = [each for each in store.incidents.identities() if each.name.casefold() == name.casefold()]
        live = sum(each.counts.get(state, 0) for each in known for state in (State.APPROVED, State.NOTE))
        output.say(f"Blocked {name}.")
        if live:
            output.say(
                f"That leaves its {counted(live, 'live record')} in use. To hold its work: "
                f"fava-tui quarantine --agent {shlex.quote(name)} --reason TEXT"
            )
        elif not any(each.counts or each.token or each.last_seen_here for each in known):
            output.remark("No identity of that name is known here. See `fava-tui agents list --all`.")
        remark_if_unpushed(store)


@agents.command()
def unblock(name: Name, reason: OptionalReason = None, operator: Operator = None, repo: Repo = None) -> None:
    """Let a blocked identity read and write again. What is held stays held."""
    with opened(repo) as store:
        store.incidents.unblock(store.operator(operator), name, reason)
        output.say(f"Unblocked {name}.")
        remark_if_unpushed(store)


def _list_identities(identities: list[Identity], as_json: bool) -> None:
    if as_json:
        output.as_json(
            [
                {
                    "name": each.name,
                    "blocked": each.is_blocked,
                    "has_token": each.token is not None,
                    "records": {state.value: count for state, count in each.counts.items()},
                }
                for each in identities
            ]
        )
        return
    width = max((len(one_line(each.name)) for each in identities), default=0)
    for each in identities:
        counts = [f"{each.counts[state]:,} {state}" for state in State if each.counts.get(state)]
        about = (
            ["BLOCKED"] * each.is_blocked + ["has a token"] * bool(each.token) + (counts or ["no records"])
        )
        print(f"{one_line(each.name):{width}}  {', '.join(about)}")
    if not identities:
        output.say("No identity has used this store yet.")
