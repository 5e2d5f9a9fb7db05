"""Commands for auditors."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from fava_tui.cli import output
from fava_tui.cli.json_forms import operation_json
from fava_tui.cli.log_csv import log_csv
from fava_tui.cli.opening import opened
from fava_tui.cli.options import Json, Repo, Trails
from store import InvalidInputError
from store.api import Action, VerdictKind
from store.base.text import counted

commands = typer.Typer()

_MOST_RECORDS_IN_A_DIFF = 200

Since = Annotated[str | None, typer.Option(metavar="DATE", help="A date, a time, or an age such as 2d.")]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="Up to this time, or the end of this day.")]


@commands.command()
def log(
    trail: Trails = None,
    actor: Annotated[str | None, typer.Option(help="Only this agent, operator or model.")] = None,
    since: Since = None,
    until: Until = None,
    action: Annotated[
        list[Action] | None,
        typer.Option(
            metavar="NAME",
            case_sensitive=False,
            help="Only this action, such as approve. It can be repeated.",
        ),
    ] = None,
    model: Annotated[bool, typer.Option("--model", help="Only a model's verdicts and advice.")] = False,
    forced: Annotated[bool, typer.Option("--forced", help="Only approvals forced without evidence.")] = False,
    unsigned: Annotated[
        bool, typer.Option("--unsigned", help="Only verdicts that no allowed key signed.")
    ] = False,
    record: Annotated[str | None, typer.Option(metavar="ID", help="Only what touched this record.")] = None,
    limit: Annotated[
        int | None, typer.Option("--limit", "-n", min=1, max=10**9, help="The most actions to print.")
    ] = None,
    diff: Annotated[bool, typer.Option("--diff", "-p", help="Show what each action changed.")] = False,
    as_json: Json = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV that is safe in a spreadsheet.")] = False,
    repo: Repo = None,
) -> None:
    """List every action, newest first: who, when, why, and whether a person or a model decided."""
    from fava_tui.present import operations

    if as_csv and (as_json or diff):
        raise InvalidInputError("--csv does not go with --json or --diff.", "Leave one out.")
    asked = {VerdictKind.MODEL: model, VerdictKind.FORCED: forced, VerdictKind.UNSIGNED: unsigned}
    with opened(repo) as store:
        found = store.history.log(
            trail=trail,
            actor=actor,
            since=since,
            until=until,
            actions=action or (),
            kinds=[kind for kind, is_asked in asked.items() if is_asked],
            record=record,
            limit=limit,
        )
        signatures = store.history.signatures(found)
        if as_csv:
            by_force = {each.commit for each in store.history.verdicts_of_kind(found, VerdictKind.FORCED)}
            sys.stdout.buffer.write(log_csv(found, signatures, by_force))
            return
        if as_json:
            changes = [store.history.differences(each.changes) if diff else None for each in found]
            output.as_json(
                list(map(operation_json, found, changes, (signatures.get(each.commit) for each in found)))
            )
            return
        if not found:
            output.say("No action matches.")
        console = output.console()
        for operation in found:
            if diff:
                differences = store.history.differences(operation.changes[:_MOST_RECORDS_IN_A_DIFF])
                output.page(
                    [*operations.operation_page(operation, differences, signatures.get(operation.commit)), ""]
                )
            else:
                console.print(
                    operations.log_entry(operation, signatures.get(operation.commit)), soft_wrap=True
                )


@commands.command()
def audit(
    since: Since = None,
    until: Until = None,
    drafts: Annotated[
        bool, typer.Option("--drafts", help="Include the text of drafts, rejected records and notes.")
    ] = False,
    file: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Default: audit.html at a terminal, else standard output."
        ),
    ] = None,
    repo: Repo = None,
) -> None:
    """Write one HTML report: what was current, every verdict, exceptions, incidents, lineage and verify."""
    from fava_tui.report import evidence, page

    if file is None and sys.stdout.isatty() and (file := Path("audit.html")).exists():
        raise InvalidInputError(f"{file} is there already.", "Name the file to write with --output.")
    with opened(repo) as store:
        found = evidence.gather(store, since, until, drafts=drafts, report=output.ProgressBars())
        text = page.html(found)
    problems = counted(len(found.findings), "problem")
    output.document(text, file, f"Wrote {file}: {counted(len(found.current), 'current record')}, {problems}.")


@commands.command()
def verify(
    since: Annotated[
        str | None, typer.Option(metavar="COMMIT", help="Report only what came after this commit.")
    ] = None,
    as_json: Json = False,
    repo: Repo = None,
) -> None:
    """Replay history, and exit 1 if what is served is not what somebody approved."""
    with opened(repo) as store:
        findings = store.history.verify(since)
        signers = store.history.signers_of_approvals()
        remarks = store.history.checkpoint_remarks()
    if as_json:
        output.as_json(
            [
                {
                    "fault": each.fault,
                    "thought_id": each.record_id,
                    "commit": each.commit,
                    "detail": each.detail,
                }
                for each in findings
            ]
        )
    else:
        for each in findings:
            output.say(f"{each.record_id}: {each.fault}, in commit {each.commit}. {each.detail}")
        for signer, count in signers.items():
            output.say(f"{counted(count, 'approval')} {signer}.")
        verdict = f"{counted(len(findings), 'problem')}. See `fava-tui log --record ID --diff`."
        output.say(verdict if findings else "No problems: every approved record is as it was reviewed.")
    for remark in remarks:
        output.remark(remark)
    raise typer.Exit(1 if findings else 0)
