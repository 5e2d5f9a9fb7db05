"""Commands with which an operator decides."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from fava_tui.cli import output
from fava_tui.cli.json_forms import operation_json, records_json
from fava_tui.cli.opening import opened
from fava_tui.cli.options import (
    Json,
    Operator,
    OptionalReason,
    Reason,
    RecordId,
    RecordIds,
    Repo,
    Yes,
    read_text,
)
from fava_tui.cli.second_look import ask_about_dangers
from fava_tui.cli.team import say_votes
from fava_tui.cli.tending import Expires, Files, Forbid, Tags, field_changes
from fava_tui.editor import edit_text
from store import Grounds, Record, State, Store
from store.api import FieldChanges
from store.base import trails
from store.base.text import shortened

commands = typer.Typer()

Evidence = Annotated[
    list[str] | None, typer.Option(metavar="KIND:REF", help="commit:, pr:, test:, file: or url:. Repeatable.")
]
Force = Annotated[
    bool, typer.Option("--force", help="Approve a record with file globs without evidence. That is recorded.")
]
Digest = Annotated[
    str | None, typer.Option("--digest", help="Refuse unless the record still has this digest, from --json.")
]


@commands.command()
def approve(
    record_ids: Annotated[
        list[str] | None, typer.Argument(metavar="ID...", help="Ids, or a unique start or end of each.")
    ] = None,
    batch: Annotated[
        str | None, typer.Option(metavar="ID|last", help="All that is pending from one import.")
    ] = None,
    evidence: Evidence = None,
    force: Force = False,
    note: Annotated[
        str | None, typer.Option("--note", "--reason", "-m", help="A remark to keep with the approval.")
    ] = None,
    supersedes: Annotated[
        str | None, typer.Option(metavar="ID", help="Approve it as this record's successor.")
    ] = None,
    edit: Annotated[bool, typer.Option("--edit", help="Change the text in $EDITOR first.")] = False,
    despite_hold: Annotated[
        bool,
        typer.Option("--despite-hold", help="Approve it although it descends from a quarantined record."),
    ] = False,
    digest: Digest = None,
    yes: Yes = False,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Approve drafts, all in one commit, and retire what they replace.

    At a terminal, it asks first if one of them has a danger signal.
    """
    with opened(repo) as store:
        actor, content = store.operator(operator), None
        record_ids = [*(record_ids or ()), *(store.exchange.pending_in(batch) if batch else ())]
        if edit and record_ids:
            draft = store.get(actor, record_ids[0])
            content, digest = edit_text(draft.content), digest or draft.digest
        checked = {} if yes else ask_about_dangers(store, record_ids, content)
        seen = checked | _seen(store, record_ids, digest)
        grounds = Grounds(note=note, evidence=evidence or (), force=force, despite_hold=despite_hold)
        done = store.approve(
            actor, *record_ids, grounds=grounds, change=content, replacing=supersedes, seen=seen
        )
        _report(store, done, as_json)


@commands.command()
def reject(
    record_ids: RecordIds,
    reason: Reason,
    digest: Digest = None,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Reject drafts, or dismiss the flags on approved records. Authors can read the reason."""
    with opened(repo) as store:
        seen = _seen(store, record_ids, digest)
        _report(store, store.reject(store.operator(operator), *record_ids, reason=reason, seen=seen), as_json)


@commands.command()
def supersede(
    record_id: RecordId,
    reason: Reason,
    content: Annotated[str | None, typer.Option(help="The new text.")] = None,
    file: Annotated[
        Path | None, typer.Option(help="Read the new text from this file; - is standard input.")
    ] = None,
    trail: Annotated[str | None, typer.Option(help="Put the successor in this trail.")] = None,
    files: Files = None,
    forbid: Forbid = None,
    tags: Tags = None,
    expires: Expires = None,
    draft: Annotated[
        bool, typer.Option("--draft", help="Leave it in the queue for someone else to approve.")
    ] = False,
    evidence: Evidence = None,
    force: Force = False,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Replace a record with your own text or with other fields, approved at once.

    --files, --forbid, --tag and --expires each replace that field, and an empty value clears it. With none
    of those, and without --content or --file, the text is read from a pipe or written in $EDITOR.
    """
    fields = field_changes(files, forbid, tags, expires)
    # Before the editor opens, so that no text is written in vain.
    trails.refuse_glob(trail or "")
    with opened(repo) as store:
        actor = store.operator(operator)
        target = store.get(actor, record_id)
        if content is None and (file or fields == FieldChanges()):
            # A move to another trail needs no new text.
            content = _new_text(target, file) or (target.content if trail else "")
        keeps_text = content is None or content.strip() == target.content
        change, seen = fields.amendment(target, content), {target.id: target.digest}
        if keeps_text:
            evidence = [*target.evidence, *(evidence or ())]
        if draft:
            change = replace(change, evidence=evidence)
            done = [store.proposals.propose_successor(actor, target.id, change, reason, trail).record]
        elif keeps_text and target.state is State.APPROVED:
            fields = replace(fields, evidence=evidence or ())
            done = store.tending.change(actor, [target.id], fields, reason, trail=trail, seen=seen)
        else:
            grounds = Grounds(evidence=evidence or (), force=force)
            saved = store.supersede(actor, target.id, change, reason, trail=trail, approve=grounds, seen=seen)
            done = [saved.record]
        _report(store, done, as_json)


@commands.command()
def repeal(
    record_ids: RecordIds, reason: Reason, as_json: Json = False, operator: Operator = None, repo: Repo = None
) -> None:
    """Withdraw approved records. No earlier version comes back."""
    with opened(repo) as store:
        repealed = store.repeal(store.operator(operator), *record_ids, reason=reason)
        _report(store, repealed, as_json)
        dependents = store.tending.dependents([record.id for record in repealed])
    with output.aside_if(as_json):
        for each in dependents:
            output.say(f"Depends on it: {each.id} in {each.trail}, {each.state}: {shortened(each.title, 60)}")


@commands.command()
def review(record_id: RecordId, as_json: Json = False, operator: Operator = None, repo: Repo = None) -> None:
    """Have the trail's model review a draft, or review it again."""
    with opened(repo) as store:
        proposal = store.proposals.propose(store.operator(operator), record_id, again=True)
        _report(store, [proposal.record], as_json)
    latest = proposal.record.review
    with output.aside_if(as_json):
        output.say(
            proposal.obstacle
            or (f"{latest.reviewer_name}: {latest.verdict}. {latest.reasoning}" if latest else "")
        )


@commands.command()
def undo(
    commit: Annotated[
        str | None, typer.Argument(help="From `fava-tui log`. Default: your last decision.")
    ] = None,
    reason: OptionalReason = None,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Take back a decision, or any one commit, with a new commit."""
    with opened(repo) as store:
        undone = store.history.undo(store.operator(operator), commit, reason)
        if as_json:
            output.as_json(
                operation_json(undone, None, store.history.signatures([undone]).get(undone.commit))
            )
        else:
            output.say(f"Undid {undone.short_commit}: {undone.subject}")


def _seen(store: Store, record_ids: list[str], digest: str | None) -> dict[str, str]:
    return {store.get(store.operator(), each).id: digest for each in record_ids} if digest else {}


def _new_text(target: Record, file: Path | None) -> str:
    return edit_text(target.content) if file is None and sys.stdin.isatty() else read_text(file)


def _report(store: Store, records: Sequence[Record], as_json: bool) -> None:
    if as_json:
        output.as_json(records_json(records))
    else:
        _say_verdicts(records)
    with output.aside_if(as_json):
        say_votes(store, records)


def _say_verdicts(records: Sequence[Record]) -> None:
    for record in records:
        declined = record.requests and record.state is State.APPROVED and record.requests[-1].declined_at
        is_a_vote = (
            record.state.pending and record.review and record.review.by_person and record.review.is_advice
        )
        verb = "Kept" if declined else "Voted for" if is_a_vote else record.state.capitalize()
        output.say(f"{verb} {record.id} in {record.trail}: {shortened(record.title, 60)}")
