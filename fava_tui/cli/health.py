"""The `report` and `lint` commands, which show what became of decisions and find faulty records."""

from enum import StrEnum
from typing import Annotated

import typer

from fava_tui.cli.opening import opened
from fava_tui.cli.options import Json, Repo, Trails
from fava_tui.cli.output import OutputFormat
from store import InvalidInputError
from store.api import DEFAULT_DAYS, DEFAULT_GRACE_MINUTES

commands = typer.Typer()


class ReportPart(StrEnum):
    COVERAGE = "coverage"


Form = Annotated[OutputFormat, typer.Option("--format", help="How to print it.")]


@commands.command()
def report(
    part: Annotated[
        ReportPart | None, typer.Argument(metavar="[coverage]", help="Print coverage alone.")
    ] = None,
    days: Annotated[int, typer.Option(help="The length of the period.")] = DEFAULT_DAYS,
    grace: Annotated[
        int, typer.Option(metavar="MINUTES", help="How long after a session a commit still counts for it.")
    ] = DEFAULT_GRACE_MINUTES,
    decision: Annotated[str | None, typer.Option(metavar="ID", help="Only this decision.")] = None,
    raw: Annotated[bool, typer.Option("--raw", help="With --decision: all of its events.")] = False,
    form: Form = OutputFormat.TEXT,
    as_json: Json = False,
    repo: Repo = None,
) -> None:
    """Show which decisions were packed, and what was then committed to their files."""
    from fava_tui.cli import health_forms as forms

    form = OutputFormat.JSON if as_json else form
    if raw and (part or not decision):
        raise InvalidInputError("--raw lists the events of one decision.", "Use: report --decision ID --raw")
    with opened(repo) as store:
        if raw and decision:
            forms.print_chain(store.attribution.chain(decision, most=None), form)
        else:
            found = store.attribution.report(days, grace_minutes=grace, decision=decision)
            forms.print_report(found, form, coverage_only=part is not None)


@commands.command()
def lint(
    trail: Trails = None,
    form: Form = OutputFormat.TEXT,
    as_json: Json = False,
    raw: Annotated[bool, typer.Option("--raw", help="Print only the findings, one to a row.")] = False,
    aggregate: Annotated[
        bool, typer.Option("--aggregate", help="Print only numbers, with no ids, titles or paths.")
    ] = False,
    every_record: Annotated[
        bool, typer.Option("--all", help="Check the signals of every served record, not only the latest.")
    ] = False,
    repo: Repo = None,
) -> None:
    """Look for expired, duplicate, conflicting and stale records. Findings do not change the exit status."""
    from fava_tui.cli import health_forms as forms

    form = OutputFormat.JSON if as_json else form
    if raw and aggregate:
        raise InvalidInputError("--raw names records, and --aggregate must not.", "Leave one out.")
    with opened(repo) as store:
        found = store.health.lint(trail, every_record=every_record)
    if raw:
        forms.print_findings(found, form)
    else:
        forms.print_lint(found, form, aggregate=aggregate)
