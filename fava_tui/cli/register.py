"""The command that registers the server with MCP clients."""

import os
import re
import shlex
import sys
from functools import partial
from pathlib import Path
from subprocess import list2cmdline
from typing import Annotated

import typer

from fava_tui.cli import output
from fava_tui.cli.app_start import DEFAULT_PORT
from fava_tui.cli.options import Repo, opened
from fava_tui.clients import catalog, edits, endpoints, instructions
from fava_tui.clients.catalog import KnownClient
from fava_tui.clients.endpoints import Address, Command, Endpoint
from store import Actor, InvalidInputError, UnavailableError
from store.base.text import counted

commands = typer.Typer()

_CLIENTS = "claude-code, claude-desktop, codex, cursor, vscode, windsurf, gemini or opencode"


@commands.command()
def register(
    agent_id: Annotated[str, typer.Option(metavar="NAME", help="The identity that its drafts will carry.")],
    client_name: Annotated[
        str | None, typer.Option("--client", metavar="CLIENT", help=f"{_CLIENTS}. Default: detected.")
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Edit the client's file; do not print.")] = False,
    verify: Annotated[bool, typer.Option("--verify", help="Reach the server and list its tools.")] = False,
    with_instructions: Annotated[
        bool, typer.Option("--instructions", help="Also tell the agent when to recall and propose.")
    ] = False,
    user_level: Annotated[bool, typer.Option("--global", help="Your own file, not the project's.")] = False,
    config: Annotated[Path | None, typer.Option(metavar="PATH", help="Another file to edit.")] = None,
    http: Annotated[bool, typer.Option("--http", help="Connect to a running server, with a token.")] = False,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="That server's address.")] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="Or its port on this machine.")] = DEFAULT_PORT,
    executable: Annotated[
        str | None, typer.Option(metavar="PATH", help="The fava-tui to start. Default: this one.")
    ] = None,
    wsl: Annotated[
        bool | None, typer.Option("--wsl/--no-wsl", help="Start it with wsl.exe, for a client on Windows.")
    ] = None,
    with_operator_rights: Annotated[
        bool, typer.Option("--operator", help="Let it approve, undo and read all drafts. Print only.")
    ] = False,
    repo: Repo = None,
) -> None:
    """Print or write the settings with which an MCP client reaches this store."""
    # It loads tomlkit, which no other command should wait for.
    from fava_tui.clients import settings

    actor = Actor(agent_id, operator=with_operator_rights)
    http = http or url is not None or port != DEFAULT_PORT
    _refuse_if(actor.operator and write, "--operator", "--write", "Print it, and paste it in yourself.")
    _refuse_if(actor.operator and http, "--operator", "--http", "Use `fava-tui agents add NAME --operator`.")
    _refuse_if(executable is not None and http, "--executable", "--http", "Leave one out.")
    _refuse_if(url is not None and port != DEFAULT_PORT, "--url", "--port", "Put the port in the URL.")

    config = config and config.expanduser().absolute()
    client = _choose(client_name, config, user_level=user_level, write=write)
    own_file = client.user_file if user_level else client.project_file or client.user_file
    is_users_file = own_file == client.user_file
    file = config or own_file.absolute()
    instructions_file = _instructions_file(client, user_level=user_level) if with_instructions else None
    if wsl is None:
        # An editor opens a project inside WSL, but keeps its user's settings on Windows.
        wsl = bool(endpoints.wsl_distribution()) and client.desktop_app and is_users_file
    on_windows = wsl and config is None and is_users_file
    if write and on_windows:
        raise InvalidInputError(
            f"{client.title} keeps its settings on Windows.",
            "Name the file with --config /mnt/c/Users/..., or pass --no-wsl if it runs in Linux.",
        )

    endpoint: Endpoint
    if http:
        endpoint = endpoints.address(actor, f"http://127.0.0.1:{port}/mcp" if url is None else url)
    else:
        with opened(repo) as store:
            endpoint = endpoints.command(actor, store.path, executable)
        endpoint = endpoints.from_windows(endpoint) if wsl else endpoint
    snippet = settings.snippet(client, endpoint)
    if verify:
        _verify(endpoint, agent_id)

    if write:
        planned = [edits.plan(file, partial(settings.with_entry, client, endpoint))]
        planned += (
            [edits.plan(instructions_file, partial(instructions.with_block, instructions_file))]
            if instructions_file
            else []
        )
        _save(planned, client)
    else:
        print(snippet)
        _say_where(client, "its settings on Windows" if on_windows else file, instructions_file)
    _advise(client, endpoint, agent_id, verified=verify, wsl=wsl)


def _refuse_if(both: bool, option: str, other: str, next_step: str) -> None:
    if both:
        raise InvalidInputError(f"{option} cannot be used with {other}.", next_step)


def _choose(name: str | None, config: Path | None, *, user_level: bool, write: bool) -> KnownClient:
    if name is not None:
        return catalog.named(name)
    if config:
        return catalog.owning(config)
    found = catalog.detected(user_level=user_level)
    names = ", ".join(client.name for client in found)
    if write and len(found) > 1:
        raise InvalidInputError(f"Found several clients: {names}.", "Choose one with --client.")
    chosen = found[0] if found else catalog.named("claude-code")
    output.remark(f"Found {names or 'no client'}; using {chosen.name}. Choose another with --client.")
    return chosen


def _instructions_file(client: KnownClient, *, user_level: bool) -> Path:
    file = client.user_instructions if user_level else client.project_instructions
    if file is None:
        raise InvalidInputError(
            f"There is no {'user-level ' if user_level else ''}instructions file to edit for {client.title}.",
            "Leave out --instructions.",
        )
    return file.absolute()


def _verify(endpoint: Endpoint, agent_id: str) -> None:
    from fava_tui.server import probe

    if isinstance(endpoint, Command):
        tools = probe.tools_over_stdio(*endpoint)
    else:
        token = os.environ.get(endpoint.token_variable, "").strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise InvalidInputError(
                f"${endpoint.token_variable} does not hold a token.", _how_to_get_token(endpoint, agent_id)
            )
        tools = probe.tools_over_http(endpoint.url, token)
    if "recall" not in tools:
        raise UnavailableError(
            "An MCP server answered, but it has no `recall` tool.",
            "Check that --executable or the address is fava-tui's.",
            code="verify_failed",
        )
    output.remark(f"The server answered with {counted(len(tools), 'tool')}: {', '.join(tools)}.")


def _save(planned: list[edits.Edit], client: KnownClient) -> None:
    for edit in planned:
        edit.save()
        output.say(f"Wrote {edit.path}." if edit.changes else f"{edit.path} is up to date.")
    if any(edit.changes for edit in planned):
        output.remark(f"Registered with {client.title}. {client.next_step}")


def _say_where(client: KnownClient, file: Path | str, instructions_file: Path | None) -> None:
    output.remark(f"For {client.title}, this goes in {file}.")
    if instructions_file:
        output.remark(f"This goes in {instructions_file}:")
        print(instructions.with_block(instructions_file, ""), end="", file=sys.stderr)


def _advise(client: KnownClient, endpoint: Endpoint, agent_id: str, *, verified: bool, wsl: bool) -> None:
    if isinstance(endpoint, Address) and client.prompts_for_token:
        output.remark(
            f"{client.title} will ask for the token of: fava-tui agents add {shlex.quote(agent_id)}"
        )
    elif isinstance(endpoint, Address):
        output.remark(f"{client.title} reads its token from ${endpoint.token_variable}.")
        if not verified:
            output.remark(_how_to_get_token(endpoint, agent_id))
    elif endpoints.wsl_distribution() and not wsl:
        outer = endpoints.from_windows(endpoint)
        output.remark(f"A client on Windows needs --wsl: {list2cmdline([outer.program, *outer.arguments])}")


def _how_to_get_token(address: Address, agent_id: str) -> str:
    return f"Set it with: export {address.token_variable}=$(fava-tui agents add {shlex.quote(agent_id)})"
