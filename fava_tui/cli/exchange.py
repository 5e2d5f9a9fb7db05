"""Commands that bring records in and write them out."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from fava_tui.cli import output
from fava_tui.cli.json_forms import records_json
from fava_tui.cli.opening import opened
from fava_tui.cli.options import (
    AsOf,
    Json,
    Operator,
    Repo,
    ThisMachine,
    Trails,
    Yes,
    confirm,
    refuse_beside_json,
)
from store import Store, api
from store.api import IMPORTED_BEFORE, LAST, Format, ImportPlan, ImportReport, Remark, SourceKind, short_id
from store.base.text import counted, one_line, shortened
from store.rules.intake import member

commands = typer.Typer()

_UNDO = "undo"
_MOST_LISTED = 10
# Characters that take a noticeable time to screen, in a few long records or in many short ones.
_MUCH_TEXT = 100_000
_SUFFIXES = {".md": Format.MARKDOWN, ".markdown": Format.MARKDOWN, ".html": Format.HTML, ".htm": Format.HTML}


@commands.command("import")
def import_(
    source: Annotated[
        str | None, typer.Argument(metavar="[SOURCE]", help=f"{', '.join(SourceKind)}; or {_UNDO}.")
    ] = None,
    path: Annotated[
        str | None,
        typer.Argument(metavar="[PATH]", help="Default: the source's usual place. After undo: a batch."),
    ] = None,
    trail: Annotated[str | None, typer.Option(help="Default: the project's trail, else its name.")] = None,
    project: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only this project's, from codex, claude-mem or engram."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would be done, and stop.")] = False,
    yes: Yes = False,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Bring rule files, decision records or agents' own memory into the queue.

    With no SOURCE, list those that are found here. `import undo [BATCH]` takes back a batch's untouched
    records; by default, the last batch's.
    """
    result: object
    with output.aside_if(as_json):
        if source is None:
            result = _list_sources()
        elif source.lower() == _UNDO:
            with opened(repo) as store:
                result = _undo(store, operator, path or LAST, dry_run)
        else:
            kind = member("source", source, SourceKind)
            plan = api.Exchange.read(
                kind,
                Path(path) if path else None,
                trail=trail,
                project=project,
                progress=output.ProgressBars(),
            )
            with opened(repo) as store:
                report = _import(store, operator, plan, dry_run=dry_run, yes=yes)
            result = as_json and _report_json(report)
    if as_json:
        output.as_json(result)


@commands.command()
def export(
    form: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="Default: by the output's suffix, else json."),
    ] = None,
    trail: Trails = None,
    file: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: standard output.")
    ] = None,
    as_of: AsOf = None,
    this_machine: ThisMachine = False,
    as_json: Json = False,
    repo: Repo = None,
) -> None:
    """Write out every record, in every state, with its evidence, reviews and lineage."""
    refuse_beside_json(as_json, form not in (None, Format.JSON))
    form = Format.JSON if as_json else form or _SUFFIXES.get(file.suffix.lower() if file else "", Format.JSON)
    with opened(repo, as_of, this_machine) as store:
        text, count = store.exchange.export(form, trail)
        if damaged := store.review.damaged():
            output.remark(f"Left out {counted(len(damaged), 'damaged file')}; `fava-tui verify` lists them.")
    with output.aside_if(reports := as_json and file not in (None, Path("-"))):
        output.document(text, file, f"Exported {counted(count, 'record')} to {file}.")
    if reports:
        output.as_json({"output": str(file), "records": count})


def _list_sources() -> list[dict[str, object]]:
    found = api.Exchange.survey()
    for source, path, items, fault in found:
        print(f"{source:<11} {one_line(str(path))}: {fault or counted(items, 'item')}")
    if found:
        output.say(f"Nothing was imported. Next: fava-tui import {found[0].source} --dry-run")
    else:
        output.say(f"Found no source here. Name one: fava-tui import {'|'.join(SourceKind)} PATH")
    return [each._asdict() | {"path": str(each.path)} for each in found]


def _import(
    store: Store, operator: str | None, plan: ImportPlan, *, dry_run: bool, yes: bool
) -> ImportReport:
    actor = store.operator(operator)
    if dry_run:
        report = store.exchange.rehearse(actor, plan)
        _preview(plan, report, None)
        _mention_dangers(store, report)
        output.say("Nothing was written." + " Next: the same, without --dry-run." * bool(report.records))
        return report
    if not yes and (report := store.exchange.rehearse(actor, plan)).records:
        _preview(plan, report, _MOST_LISTED)
        confirm("Import them?", yes)
    report = store.exchange.land(actor, plan)
    _summarise("Imported", plan, report, _MOST_LISTED)
    _mention_dangers(store, report)
    if report.batch:
        batch = short_id(report.batch)
        output.say(f"They wait in the queue as batch {report.batch}.")
        output.say(
            f"Next: read them with `fava-tui pending batch:{batch}`, then `fava-tui approve --batch {batch}`."
        )
        output.say(f"To take them back: `fava-tui import undo {batch}`.")
    return report


def _report_json(report: ImportReport) -> dict[str, object]:
    remarks = {"skipped": report.skipped, "notes": report.notes, "retires": report.retires}
    return {"batch": report.batch, "records": records_json(report.records)} | {
        name: [{"where": where, "cause": cause} for where, cause in listed]
        for name, listed in remarks.items()
    }


def _undo(store: Store, operator: str | None, batch: str, dry_run: bool) -> dict[str, object]:
    batch, removed, left = store.exchange.undo(store.operator(operator), batch, dry_run=dry_run)
    output.say(
        f"{'Would take' if dry_run else 'Took'} back {counted(len(removed), 'record')} of batch {batch}."
    )
    if left:
        output.say(f"Left {len(left):,}, each decided, changed or linked to from a record that stays:")
    for record in left[:_MOST_LISTED]:
        print(f"  {record.short_id} {record.state:<10} {shortened(record.title, 80)}")
    _say_more(len(left), _MOST_LISTED)
    return {"batch": batch, "removed": [each.id for each in removed], "left": [each.id for each in left]}


def _preview(plan: ImportPlan, report: ImportReport, most: int | None) -> None:
    for record in report.records[:most]:
        fate = record.provenance and record.provenance.fate
        flags = (tag for tag in record.tags if tag in (api.ON_REQUEST_TAG, api.CHECK_STATUS_TAG))
        marks = [fate, record.predecessors and "successor", *flags, *record.binding.files[:3]]
        marked = one_line(", ".join(str(mark) for mark in marks if mark))
        print(f"  {shortened(record.title, 80)}" + (f"  [{marked}]" if marked else ""))
    _say_more(len(report.records), most)
    _summarise("Would import", plan, report, most)


def _summarise(verb: str, plan: ImportPlan, report: ImportReport, most: int | None) -> None:
    _list_remarks("Skipped", report.skipped, most)
    _list_remarks("Noted for", report.notes, most)
    _list_remarks("Approval retires", report.retires, most)
    trails = {record.trail for record in report.records} or {plan.trail}
    place = f"the trail {trails.pop()}" if len(trails) == 1 else counted(len(trails), "trail")
    output.say(
        f"{verb} {counted(len(report.records), 'record')} from {plan.source} "
        f"{shlex.quote(str(plan.path))} into {place}; skipped {len(report.skipped):,}."
    )
    if report.retires:
        output.say(
            f"Approving them all retires {len(report.retires):,}, to be kept as history, out of recall."
        )


def _mention_dangers(store: Store, report: ImportReport) -> None:
    found, progress, total = [], output.ProgressBars(), len(report.records)
    is_slow = sum(len(record.content) for record in report.records) > _MUCH_TEXT
    for done, record in enumerate(report.records):
        if is_slow:
            progress("Looking for dangers", done, total)
        if signals := store.judging.dangers_in(record):
            found.append(Remark(shortened(record.title, 80), f"it has a danger signal ({signals[0].kind})"))
    if is_slow:
        progress("Looking for dangers", total, total)
    _list_remarks("Take care with", found, _MOST_LISTED)


def _list_remarks(verb: str, remarks: Sequence[Remark], most: int | None) -> None:
    by_cause: dict[str, list[str]] = defaultdict(list)
    for where, cause in remarks:
        by_cause[cause].append(where)
    for cause, places in by_cause.items():
        output.say(f"{verb} {len(places):,}: {cause}")
        # On a second run this would list every item, which tells the user nothing.
        if cause != IMPORTED_BEFORE:
            # The sections of one file may share a place.
            places = list(dict.fromkeys(places))
            print("".join(f"  {place}\n" for place in places[:most]), end="")
            _say_more(len(places), most)


def _say_more(count: int, most: int | None) -> None:
    if most is not None and count > most:
        print(f"  and {count - most:,} more")
