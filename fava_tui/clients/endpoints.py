"""The two ways in which a client reaches the server: a command to start, or an HTTP address."""

import os
import re
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from store import Actor, InvalidInputError, NotFoundError
from store.base.text import has_hidden, quoted

NAME = "fava-tui"
AGENT_VARIABLE = "FAVA_TRAILS_AGENT_ID"
STORE_VARIABLE = "FAVA_TRAILS_DATA_REPO"
OPERATOR_VARIABLE = "FAVA_TRAILS_OPERATOR"

# Clients replace these wherever they occur, and have no common way to escape them.
_REFERENCE = re.compile(r"\$[{A-Za-z_]|\{(?:env|file):")


class Command(NamedTuple):
    program: str
    arguments: list[str]
    environment: dict[str, str]


class Address(NamedTuple):
    url: str
    token_variable: str


Endpoint = Command | Address


def command(actor: Actor, store: Path, executable: str | None) -> Command:
    program, *arguments = [_find(executable)] if executable else _this_program()
    environment = {AGENT_VARIABLE: actor.require_name(), STORE_VARIABLE: str(store)}
    if actor.operator:
        environment[OPERATOR_VARIABLE] = "1"
    for value in (program, *environment.values()):
        if _REFERENCE.search(value) or has_hidden(value):
            raise InvalidInputError(
                f"A client would not read {quoted(value)} as it is written.",
                "Use a name or path with no variable reference and no hidden characters.",
            )
    return Command(program, [*arguments, "serve"], environment)


def address(actor: Actor, url: str) -> Address:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    # The message does not repeat the address, which may hold a secret.
    if not usable or re.search(r"[\s?#]", url) or has_hidden(url) or "@" in parts.netloc:
        raise InvalidInputError(
            "The server's address must be a plain http or https URL, with no password, query or port 0.",
            "Give one like https://memory.example.com/mcp.",
        )
    # A variable for each identity, so that two clients started from one shell can differ.
    suffix = re.sub(r"[^A-Z0-9]+", "_", actor.require_name().upper())
    return Address(url, f"FAVA_TUI_TOKEN_{suffix}".rstrip("_"))


def wsl_distribution() -> str | None:
    return os.environ.get("WSL_DISTRO_NAME") or None


def from_windows(inner: Command) -> Command:
    """Wrap a command in `wsl.exe`. Windows passes no variables on to WSL, so `env` sets them there."""
    distribution = wsl_distribution()
    chosen = ["--distribution", distribution] if distribution else []
    settings = [f"{name}={value}" for name, value in inner.environment.items()]
    return Command("wsl.exe", [*chosen, "--exec", "env", *settings, inner.program, *inner.arguments], {})


def _this_program() -> list[str]:
    """Return the command that starts fava-tui. A link is kept, since it still works after an upgrade."""
    for script in (Path(sys.argv[0]), Path(sysconfig.get_path("scripts"), NAME)):
        if script.name == NAME and script.is_file():
            return [str(script.absolute())]
    return [sys.executable, "-m", "fava_tui"]


def _find(executable: str) -> str:
    found = shutil.which(os.path.expanduser(executable))  # noqa: PTH111 (Path would drop a leading ./)
    if found is None:
        raise NotFoundError(
            f"{quoted(executable)} is not a program that can be run.", "Correct --executable, or omit it."
        )
    return str(Path(found).absolute())
