"""Commands that show records."""

import re
from typing import Annotated, Any

import typer

from fava_tui.cli import listings, output
from fava_tui.cli.graphs import AsGraph, GraphFormat
from fava_tui.cli.help_pages import PlainCommand
from fava_tui.cli.json_forms import case_json
from fava_tui.cli.opening import opened
from fava_tui.cli.options import AsOf, Json, RecordId, Repo, ThisMachine, Trails, refuse_beside_json
from fava_tui.present.queue_order import Order
from store.api import record_json
from store.base.text import counted

commands = typer.Typer()

_FILTER_HELP = (
    'Words, "exact text", and terms such as trail:acme, agent:NAME, approver:NAME, state:rejected, '
    "tag:redis, file:src/app.py or batch:last. A minus before a term leaves its matches out."
)


class _WithFilter(PlainCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Put a blank before a term such as `-agent:x`, so that it is not read as short options."""
        return super().parse_args(ctx, [re.sub(r'^(?=-(\w+:|"))', " ", each) for each in args])


@commands.command(cls=_WithFilter)
def pending(
    terms: Annotated[list[str] | None, typer.Argument(metavar="[FILTER]", help=_FILTER_HELP)] = None,
    trail: Trails = None,
    order: Annotated[
        Order | None,
        typer.Option("--sort", case_sensitive=False, help="By risk, trail, agent or age, as the app sorts."),
    ] = None,
    as_json: Json = False,
    as_of: AsOf = None,
    this_machine: ThisMachine = False,
    repo: Repo = None,
) -> None:
    """List the drafts that wait for a verdict, proposed ones first."""
    listings.pending(
        terms, trail=trail, order=order, as_json=as_json, as_of=as_of, this_machine=this_machine, repo=repo
    )


@commands.command()
def show(
    record_id: RecordId,
    as_json: Json = False,
    as_of: AsOf = None,
    this_machine: ThisMachine = False,
    repo: Repo = None,
) -> None:
    """Show one record, with its reviews and what it changes."""
    with opened(repo, as_of, this_machine) as store:
        case = store.review.case(record_id)
    if as_json:
        output.as_json(case_json(case))
        return
    from fava_tui.present import blocks, records, text

    changes = records.comparison(case.base, case.record, side_by_side=False) if case.base else []
    page = records.record_page(case, compare=False)
    output.page(
        blocks.spaced([text.line(case.record.id, "code"), *page, *changes, *records.neighbours(case)])
    )


@commands.command(cls=_WithFilter)
def search(
    terms: Annotated[list[str], typer.Argument(metavar="QUERY", help=_FILTER_HELP)],
    trail: Trails = None,
    every_state: Annotated[
        bool, typer.Option("--all", help="Drafts, rejected and retired records too.")
    ] = False,
    limit: Annotated[
        int, typer.Option(min=1, max=10**9, help="The most records to print.")
    ] = listings.DEFAULT_LIMIT,
    as_json: Json = False,
    as_of: AsOf = None,
    this_machine: ThisMachine = False,
    repo: Repo = None,
) -> None:
    """Search the approved, current records, best match first."""
    listings.search(
        terms,
        trail=trail,
        every_state=every_state,
        limit=limit,
        as_json=as_json,
        as_of=as_of,
        this_machine=this_machine,
        repo=repo,
    )


@commands.command()
def lineage(
    record_id: RecordId,
    form: AsGraph = GraphFormat.TEXT,
    as_json: Json = False,
    as_of: AsOf = None,
    this_machine: ThisMachine = False,
    repo: Repo = None,
) -> None:
    """Show a record's versions and links. As JSON: its versions, oldest first."""
    from fava_tui.present import graph_formats, lanes

    refuse_beside_json(as_json, form is not GraphFormat.TEXT)
    with opened(repo, as_of, this_machine) as store:
        graph = store.lineage(record_id)
        if as_json:
            output.as_json([record_json(store.review.load(excerpt)) for excerpt in graph.versions])
        elif form is GraphFormat.TEXT:
            width = output.console().width
            output.page(line for row in lanes.graph_rows(graph) for line in lanes.row_lines(row, width))
        else:
            print(form.written(graph_formats.of_lineage(graph)))
        if graph.linked_left_out and not as_json:
            output.remark(f"{counted(graph.linked_left_out, 'more linked record')} not shown.")
