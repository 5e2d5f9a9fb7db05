"""Options that many commands share."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from fava_tui.cli import output
from store import InvalidInputError, Store
from store.base import limits
from store.base.text import file_text, plain_lines

Repo = Annotated[
    Path | None,
    typer.Option(
        "--repo",
        metavar="PATH",
        help="The store. Default: the project's, else $FAVA_TRAILS_DATA_REPO, else ~/.fava-trails.",
    ),
]
Operator = Annotated[
    str | None,
    typer.Option("--as", metavar="NAME", help="Your name. Default: Git's user.name, else your login."),
]
AsOf = Annotated[
    str | None,
    typer.Option("--as-of", metavar="DATE|COMMIT", help="Show what was published then, read-only."),
]
ThisMachine = Annotated[
    bool, typer.Option("--this-machine", help="With --as-of: what this clone had then, published or not.")
]
Json = Annotated[
    bool, typer.Option("--json", help="Print the result as JSON, and all else to standard error.")
]
TRAILS_HELP = "Only this trail and those below it, or those that a glob such as 'shop/*' matches."
Trails = Annotated[str | None, typer.Option("--trail", help=TRAILS_HELP)]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]
Reason = Annotated[str, typer.Option("--reason", "-m", help="Why. It is kept with the record.")]
OptionalReason = Annotated[str | None, typer.Option("--reason", "-m", help="Why. It is kept in the log.")]
RecordId = Annotated[str, typer.Argument(metavar="ID", help="A record's id, or a unique start or end of it.")]
RecordIds = Annotated[
    list[str], typer.Argument(metavar="ID...", help="Ids, or a unique start or end of each.")
]


def remark_if_unpushed(store: Store) -> None:
    if (standing := store.sync.standing()) and (standing.ahead or standing.not_compared):
        output.remark("Other machines do not know yet. Run `fava-tui push`.")


def refuse_beside_json(as_json: bool, has_another_format: bool) -> None:
    if as_json and has_another_format:
        raise InvalidInputError("That --format does not go with --json.", "Leave one out.")


def confirm(question: str, yes: bool) -> None:
    """Ask the question unless `yes` is set, and raise an error if the answer is no."""
    if not yes and not sys.stdin.isatty():
        raise InvalidInputError("There is no terminal to ask on, so nothing was changed.", "Pass --yes.")
    if not yes:
        typer.confirm(question, abort=True, err=True)


def read_text(file: Path | None) -> str:
    """Return the text of a file, or of standard input if `file` is `None` or `-`."""
    most = limits.RECORD_FILE.most + 1
    name = "standard input" if file is None or str(file) == "-" else file
    try:
        with name.open("rb") if isinstance(name, Path) else nullcontext(sys.stdin.buffer) as source:
            data = source.read(most)
    except OSError as error:
        raise InvalidInputError(f"Cannot read {name}: {error.strerror}.", "Check the path.") from error
    limits.RECORD_FILE.check(len(data))
    text = plain_lines(file_text(data, name))
    if "\0" in text:
        raise InvalidInputError(f"Cannot read {name}: it holds zero bytes.", "Save it as text, in UTF-8.")
    return text
