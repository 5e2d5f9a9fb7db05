"""Prints results to standard output, and progress and remarks to standard error.

Commands import Rich and `present` only to print with them, as that would add a tenth to a `--json` run.
"""

import json
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from store import InvalidInputError
from store.base.files import replace_file
from store.base.text import one_line

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

_PIPED_WIDTH = 160
_BAR_WIDTH = 30


class OutputFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "md"
    JSON = "json"


def console() -> "Console":
    from rich.console import Console
    from rich.theme import Theme

    from fava_tui.present.styles import TERMINAL_STYLES

    width = None if sys.stdout.isatty() else _PIPED_WIDTH
    return Console(theme=Theme(TERMINAL_STYLES), markup=False, highlight=False, emoji=False, width=width)


def page(blocks: "Iterable[RenderableType]") -> None:
    from fava_tui.present.lines import print_page

    print_page(console(), blocks)


def as_json(value: object) -> None:
    # The output is ASCII, so that no control or bidi character in a record reaches the terminal.
    print(json.dumps(value, indent=2))


def aside_if(as_json: bool) -> AbstractContextManager[object]:
    """With `--json`, send what is printed meanwhile to standard error."""
    return redirect_stdout(sys.stderr) if as_json else nullcontext()


def document(text: str, file: Path | None, when_written: str) -> None:
    """Write a whole document to a file, or else to standard output."""
    if file is None or str(file) == "-":
        sys.stdout.buffer.write(text.encode())
        return
    try:
        if file.exists() and not file.is_file():
            file.write_text(text, "utf-8")
        else:
            replace_file(file, text)
    except OSError as error:
        raise InvalidInputError(f"Cannot write {file}: {error.strerror}.", "Choose another path.") from error
    say(when_written)


def say(message: str) -> None:
    print(one_line(message))


def remark(message: str) -> None:
    print(one_line(message), file=sys.stderr)


class ProgressBars:
    """Draws a progress bar on a terminal. Elsewhere it prints one line as each task starts."""

    def __init__(self) -> None:
        self._task: str | None = None

    def __call__(self, task: str, done: int, total: int) -> None:
        if sys.stderr.isatty():
            bar = ("█" * (_BAR_WIDTH * done // max(total, 1))).ljust(_BAR_WIDTH, "░")
            shown = f"{task} {bar} {done:,}/{total:,}" if done < total else ""
            print(f"\r\x1b[K{shown}", end="", file=sys.stderr, flush=True)
        elif task != self._task and done < total:
            remark(f"{task} ({total:,})...")
        self._task = task if done < total else None
