"""FAVA Trails' remaining commands, under the same names."""

from typing import Annotated

import typer

from fava_tui.cli import output
from fava_tui.cli.json_forms import records_json
from fava_tui.cli.opening import opened
from fava_tui.cli.options import TRAILS_HELP, Json, Operator, Repo
from store import NotFoundError
from store.base.text import counted, quoted, shortened, visible

commands = typer.Typer()

Scopes = Annotated[
    list[str] | None,
    typer.Option("--trail", "--scope", metavar="TRAIL", help=f"{TRAILS_HELP} Repeatable."),
]
Apply = Annotated[
    bool, typer.Option("--apply", help="Make the change, in one commit. Otherwise it is only listed.")
]


@commands.command()
def get(
    scope: Annotated[
        str, typer.Argument(metavar="TRAIL", help="A trail, without those below it, or a glob.")
    ],
    as_list: Annotated[
        bool, typer.Option("--list", help="Print the ids of all its approved records, newest first.")
    ] = False,
    exists: Annotated[
        bool, typer.Option("--exists", help="Print nothing; exit 1 if it has no approved record.")
    ] = False,
    with_frontmatter: Annotated[
        bool, typer.Option("--with-frontmatter", help="Print the whole file.")
    ] = False,
    as_json: Json = False,
    repo: Repo = None,
) -> None:
    """Print the text of a trail's newest approved record."""
    with opened(repo) as store:
        found = store.review.current_in(scope)
        if exists:
            if as_json:
                output.as_json(bool(found))
            raise typer.Exit(0 if found else 1)
        if not found:
            raise NotFoundError(f"{quoted(scope)} has no approved record.", "Check the trail's name.")
        if as_json:
            output.as_json(records_json(map(store.review.load, found if as_list else found[:1])))
        elif as_list:
            print(visible("\n".join(each.id for each in found)))
        else:
            print(
                visible(
                    store.review.file_text(found[0])
                    if with_frontmatter
                    else store.review.load(found[0]).content
                )
            )


@commands.command()
def duplicates(
    scopes: Scopes = None,
    canonical: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Keep this one, not the oldest. Repeatable.")
    ] = None,
    apply: Apply = False,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Find approved records of one trail with the very same text, and retire all but one of each."""
    with opened(repo) as store:
        for scope in scopes or ():
            store.review.require_trail(scope)
        chosen = (scopes or (), canonical or ())
        groups = (
            store.tidy.join_duplicates(store.operator(operator), *chosen)
            if apply
            else store.tidy.duplicates(*chosen)
        )
    if as_json:
        output.as_json(
            [
                {"trail": kept.trail, "keep": kept.id, "retire": [each.id for each in copies]}
                for kept, *copies in groups
            ]
        )
        return
    for kept, *copies in groups:
        output.say(
            f"{kept.trail}: keep {kept.id}, retire {' '.join(each.id for each in copies)}: "
            f"{shortened(kept.title, 50)}"
        )
    next_step = "`fava-tui undo` takes it back." if apply else "Pass --apply to do it."
    output.say(f"{counted(len(groups), 'group')}. {next_step}" if groups else "No duplicates.")


@commands.command("cleanup-empty-scopes")
def cleanup_empty_scopes(
    scopes: Scopes = None,
    apply: Apply = False,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Find trails that hold nothing, and remove them."""
    with opened(repo) as store:
        for scope in scopes or ():
            store.review.require_trail(scope)
        tidy = store.tidy
        empty = (
            tidy.remove_empty_trails(store.operator(operator), scopes or ())
            if apply
            else tidy.empty_trails(scopes or ())
        )
    if as_json:
        output.as_json([{"trail": each} for each in empty])
        return
    for trail in empty:
        output.say(f"{'Removed' if apply else 'Empty:'} {trail}")
    if not (empty and apply):
        output.say("Pass --apply to remove them." if empty else "No empty trails.")
