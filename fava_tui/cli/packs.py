"""Commands for the packs and notes that coding agents are served."""

from typing import Annotated

import typer

from fava_tui.cli import output, pack_preview
from fava_tui.cli.opening import opened
from fava_tui.cli.options import AsOf, Json, Operator, RecordId, Repo, ThisMachine, Trails
from store.api import DEFAULT_BUDGET, Kind, Promotion, record_json
from store.base.text import counted, one_line

commands = typer.Typer()


@commands.command()
def pack(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Files or folders of the code project.")
    ] = None,
    task: Annotated[str, typer.Option(metavar="TEXT", help="What the agent is about to do.")] = "",
    budget: Annotated[int, typer.Option(metavar="TOKENS", help="From 500 to 100,000.")] = DEFAULT_BUDGET,
    trail: Annotated[str | None, typer.Option(help="Default: that of the project you are in.")] = None,
    as_json: Json = False,
    as_of: AsOf = None,
    this_machine: ThisMachine = False,
    repo: Repo = None,
) -> None:
    """Print what an agent would be told about these files."""
    pack_preview.pack(
        paths,
        task=task,
        budget=budget,
        trail=trail,
        as_json=as_json,
        as_of=as_of,
        this_machine=this_machine,
        repo=repo,
    )


@commands.command()
def notes(
    trail: Trails = None,
    mark_stale: Annotated[
        bool, typer.Option("--mark-stale", help="Stop serving this project's notes whose files have changed.")
    ] = False,
    delete: Annotated[str | None, typer.Option(metavar="ID", help="Delete this note.")] = None,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """List agents' unreviewed notes, the latest first."""
    with opened(repo) as store:
        actor, memory = store.operator(operator), store.memory
        if delete is not None:
            output.remark(f"Deleted note {memory.delete_note(actor, delete).short_id}.")
        if mark_stale:
            marked = memory.mark_stale(actor)
            output.remark(f"Marked {counted(len(marked), 'note')} stale.")
        listed = memory.notes(actor, trail or "")
    if as_json:
        output.as_json(
            [
                record_json(note) | {"note_status": status, "file_paths": note.binding.files}
                for note, status in listed
            ]
        )
    elif not listed:
        output.say("There are no notes.")
    else:
        rows = [
            (note.short_id, status, one_line(note.trail), one_line(note.author)) for note, status in listed
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row, (note, _) in zip(rows, listed, strict=True):
            print(*map(str.ljust, row, widths), note.title, sep="  ")


@commands.command()
def promote(
    note_id: RecordId,
    title: Annotated[str | None, typer.Option(help="A heading to put above the note's text.")] = None,
    kind: Annotated[Kind, typer.Option(case_sensitive=False, help="What it becomes.")] = Kind.DECISION,
    scope: Annotated[
        list[str] | None,
        typer.Option(
            "--files", "--scope", metavar="GLOB", help="In place of the note's paths. Can be repeated."
        ),
    ] = None,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Turn a note into a proposal. Approving that retires the note."""
    with opened(repo) as store:
        promotion = Promotion(title=title, kind=kind, files=scope or None)
        proposal = store.memory.promote(store.operator(operator), note_id, promotion)
    if as_json:
        output.as_json([record_json(proposal)])
    else:
        output.say(f"Proposed {proposal.short_id} in {proposal.trail}: {proposal.title}")
    output.remark(f"It binds once approved: fava-tui approve {proposal.short_id}")
