"""Commands for when a memory proves false."""

from collections.abc import Iterable
from typing import Annotated

import typer

from fava_tui.cli import output
from fava_tui.cli.graphs import AsGraph, GraphFormat
from fava_tui.cli.json_forms import records_json
from fava_tui.cli.opening import opened
from fava_tui.cli.options import (
    Json,
    Operator,
    Reason,
    RecordId,
    RecordIds,
    Repo,
    Trails,
    Yes,
    confirm,
    refuse_beside_json,
    remark_if_unpushed,
)
from store import Record
from store.base.text import counted, shortened

commands = typer.Typer()

Roots = Annotated[
    list[str] | None, typer.Argument(metavar="ID...", help="Ids, or a unique start or end of each.")
]
Agent = Annotated[str | None, typer.Option(metavar="NAME", help="Start from all that this identity wrote.")]
Since = Annotated[
    str | None, typer.Option(metavar="DATE", help="With --agent: a date, a time, or an age such as 2d.")
]


@commands.command()
def trace(
    record_ids: Roots = None,
    agent: Agent = None,
    since: Since = None,
    form: AsGraph = GraphFormat.TEXT,
    as_json: Json = False,
    repo: Repo = None,
) -> None:
    """Show what descends from a record, which sessions were served any of it, and their code commits."""
    from fava_tui.cli import incident_forms

    refuse_beside_json(as_json, form is not GraphFormat.TEXT)
    with opened(repo) as store:
        found = store.incidents.trace(*record_ids or (), agent=agent, since=since)
    if as_json:
        output.as_json(incident_forms.trace_json(found))
    elif form is GraphFormat.TEXT:
        print("\n".join(incident_forms.trace_lines(found)))
    else:
        from fava_tui.present import graph_formats

        print(form.written(graph_formats.of_trace(found)))


@commands.command()
def quarantine(
    reason: Reason,
    record_ids: Roots = None,
    agent: Agent = None,
    since: Since = None,
    yes: Yes = False,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Hold records and their declared and echoed descendants in one commit, after a preview."""
    from fava_tui.cli import incident_forms

    with opened(repo) as store, output.aside_if(as_json):
        actor, ids, shown = store.operator(operator), record_ids or (), None
        if not yes:
            shown = store.incidents.preview(actor, *ids, agent=agent, since=since)
            print("\n".join(incident_forms.quarantine_lines(shown)), flush=True)
            confirm(f"Hold {counted(len(shown.held), 'record')}?", yes)
        done = store.incidents.quarantine(actor, *ids, reason=reason, agent=agent, since=since, shown=shown)
        if yes and not as_json:
            print("\n".join(incident_forms.quarantine_lines(done)))
        output.say(
            f"Held {counted(len(done.held), 'record')}. See `fava-tui held`; `fava-tui undo` takes it back."
        )
        for root in store.incidents.projects_with_copies(done.held):
            output.say(f"The rule files in {root} still have a copy. Run `fava-tui rules --write` there.")
        remark_if_unpushed(store)
    if as_json:
        output.as_json(incident_forms.quarantine_json(done))


@commands.command()
def held(trail: Trails = None, as_json: Json = False, repo: Repo = None) -> None:
    """List the held records, and those that descend from a quarantined one and are waiting or served."""
    from fava_tui.cli import incident_forms

    with opened(repo) as store:
        found = store.incidents.unsettled(trail)
    if as_json:
        output.as_json([incident_forms.record_json(each) | {"quarantined": cause} for each, cause in found])
    else:
        print("\n".join(incident_forms.unsettled_lines(found)))


@commands.command()
def release(
    record_ids: RecordIds,
    note: Annotated[
        str | None, typer.Option("--note", "--reason", "-m", help="A remark to keep with the release.")
    ] = None,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Give held records the state that they had, or clear descendants that arrived later."""
    with opened(repo) as store:
        _report(
            "Released", store.incidents.release(store.operator(operator), *record_ids, note=note), as_json
        )


@commands.command()
def put_back(
    record_id: RecordId, reason: Reason, as_json: Json = False, operator: Operator = None, repo: Repo = None
) -> None:
    """Supersede a held record with the text that it replaced."""
    with opened(repo) as store:
        _report("Put back as", store.incidents.put_back(store.operator(operator), record_id, reason), as_json)


def _report(verb: str, records: Iterable[Record], as_json: bool) -> None:
    if as_json:
        output.as_json(records_json(records))
        return
    for each in records:
        output.say(f"{verb} {each.id} in {each.trail}, now {each.state}: {shortened(each.title, 60)}")
