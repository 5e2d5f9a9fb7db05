"""The `report` and `lint` commands, which show what became of decisions and find faulty records."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from fava_tui import version
from fava_tui.cli import output
from fava_tui.cli.options import Repo, opened
from store import InvalidInputError
from store.attribution.figures import DEFAULT_DAYS, DEFAULT_GRACE_MINUTES, Report
from store.base.text import one_line

if TYPE_CHECKING:
    from store.attribution.chain import Chain
    from store.health.findings import Lint

commands = typer.Typer()


class OutputFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "md"
    JSON = "json"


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
    repo: Repo = None,
) -> None:
    """Show which decisions were packed, and what was then committed to their files."""
    if raw and (part or not decision):
        raise InvalidInputError("--raw lists the events of one decision.", "Use: report --decision ID --raw")
    with opened(repo) as store:
        if raw and decision:
            _print_chain(store.attribution.chain(decision, most=None), form)
        else:
            _print_report(store.attribution.report(days, grace_minutes=grace, decision=decision), part, form)


@commands.command()
def lint(
    trail: Annotated[str | None, typer.Option(help="Only this trail and those below it.")] = None,
    form: Form = OutputFormat.TEXT,
    raw: Annotated[bool, typer.Option("--raw", help="Print only the findings, one to a row.")] = False,
    aggregate: Annotated[
        bool, typer.Option("--aggregate", help="Print only numbers, with no ids, titles or paths.")
    ] = False,
    repo: Repo = None,
) -> None:
    """Look for expired, duplicate, conflicting and stale records. Findings do not change the exit status."""
    if raw and aggregate:
        raise InvalidInputError("--raw names records, and --aggregate must not.", "Leave one out.")
    with opened(repo) as store:
        found = store.health.lint(trail)
    if raw:
        _print_findings(found, form)
    else:
        _print_lint(found, form, aggregate=aggregate)


def _print_report(found: Report, part: ReportPart | None, form: OutputFormat) -> None:
    from fava_tui.cli import health_forms as forms
    from fava_tui.present import blocks, health

    if form is OutputFormat.JSON:
        output.as_json(forms.coverage_json(found) if part else forms.report_json(found))
    elif form is OutputFormat.MARKDOWN:
        print(forms.coverage_markdown(found) if part else forms.report_markdown(found))
    else:
        output.page(blocks.spaced(health.coverage_page(found) if part else health.report_page(found)))


def _print_chain(chain: "Chain", form: OutputFormat) -> None:
    from fava_tui.cli import health_forms as forms
    from fava_tui.present import blocks, health

    if form is OutputFormat.JSON:
        output.as_json(forms.chain_json(chain))
    elif form is OutputFormat.MARKDOWN:
        print(forms.chain_markdown(chain))
    else:
        output.say(f"{chain.record.id} {chain.record.title}")
        output.page(blocks.spaced([*map(health.event_line, chain.events), *health.limits()]))


def _print_lint(found: "Lint", form: OutputFormat, *, aggregate: bool) -> None:
    from fava_tui.cli import health_forms as forms
    from fava_tui.present import blocks, health

    if form is OutputFormat.JSON:
        output.as_json(forms.lint_json(found, aggregate=aggregate))
    elif form is OutputFormat.MARKDOWN:
        print(forms.lint_markdown(found, aggregate=aggregate))
    elif aggregate:
        output.page(blocks.spaced([f"fava-tui {version()}", *health.lint_page(found, most=0)]))
    else:
        output.page(blocks.spaced(health.lint_page(found)))


def _print_findings(found: "Lint", form: OutputFormat) -> None:
    from fava_tui.cli import health_forms as forms

    if form is OutputFormat.JSON:
        output.as_json(forms.findings_json(found))
    elif form is OutputFormat.MARKDOWN:
        print(forms.findings_markdown(found))
    else:
        for code, finding in found.findings:
            print("\t".join(map(one_line, forms.finding_row(code, finding))))
