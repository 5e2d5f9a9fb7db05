"""The `fava-tui` command. Typer, Textual and the MCP SDK load slowly, so each is imported only if needed."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from store import StoreError


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line. An expected error is printed as one line that ends with the next step."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Bytes that are not UTF-8 arrive as lone surrogates, which nothing downstream can hold.
    arguments = [
        each.encode(errors="replace").decode() for each in (sys.argv[1:] if arguments is None else arguments)
    ]
    if arguments[:1] == ["hook"]:
        from fava_tui.client_hooks.run import everyday_client, run

        if client := everyday_client(arguments):
            return run(client, _acts_as_operator)
    from fava_tui.cli import everyday

    try:
        if "_FAVA_TUI_COMPLETE" in os.environ or (call := everyday.call_for(arguments)) is None:
            _run_command(arguments)
        call()
        sys.exit()
    except StoreError as error:
        candidates = f" It could be: {', '.join(error.candidates)}" if error.code == "ambiguous_id" else ""
        _fail(f"{error.for_person or error}{candidates}", 1)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _run_command(arguments: Sequence[str]) -> NoReturn:
    import typer

    from fava_tui.cli.catalog import app

    try:
        sys.exit(app(arguments, prog_name="fava-tui", standalone_mode=False))
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "fava-tui")
        message = error.format_message().replace(": Value error, ", ": ", 1)
        message += "" if message.endswith((".", "?", ")")) else "."
        _fail(f"{message} See `{command} --help`.", error.exit_code)
    except typer.Abort:
        _fail("Stopped, with nothing changed.", 1)


def _acts_as_operator(arguments: list[str]) -> bool:
    from typer.main import get_command

    from fava_tui.cli import catalog, operator_guard

    return operator_guard.would_act(get_command(catalog.app), arguments)


def _fail(message: str, status: int) -> NoReturn:
    from store.base.text import one_line

    print(f"fava-tui: {one_line(message)}", file=sys.stderr)
    sys.exit(status)
