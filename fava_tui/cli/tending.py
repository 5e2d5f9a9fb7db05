"""Commands with which an operator writes and rearranges approved records."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from fava_tui.cli import output
from fava_tui.cli.json_forms import records_json
from fava_tui.cli.opening import opened
from fava_tui.cli.options import (
    Json,
    Operator,
    OptionalReason,
    Reason,
    RecordIds,
    Repo,
    Yes,
    confirm,
    read_text,
)
from fava_tui.editor import edit_text
from store import Binding, Details, InvalidInputError, Record, State
from store.api import KEEP, FieldChanges, Kind, find_project
from store.base.text import shortened
from store.rules import intake

commands = typer.Typer()

Content = Annotated[str | None, typer.Option(metavar="TEXT", help="The text.")]
TextFile = Annotated[Path | None, typer.Option(help="Read the text from this file; - is standard input.")]
Files = Annotated[
    list[str] | None, typer.Option("--files", metavar="GLOB", help="Files that it binds. Repeatable.")
]
Forbid = Annotated[
    list[str] | None, typer.Option(metavar="TEXT", help="A text that no commit may add to them. Repeatable.")
]
Tags = Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="Repeatable.")]
Expires = Annotated[str | None, typer.Option(metavar="DATE", help="When it stops binding, as in 2027-03-01.")]
Evidence = Annotated[
    list[str] | None, typer.Option(metavar="KIND:REF", help="commit:, pr:, test:, file: or url:. Repeatable.")
]


@commands.command()
def add(
    trail: Annotated[str | None, typer.Option(help="Default: the trail of this project.")] = None,
    content: Content = None,
    file: TextFile = None,
    files: Files = None,
    forbid: Forbid = None,
    evidence: Evidence = None,
    tags: Tags = None,
    expires: Expires = None,
    kind: Annotated[
        Kind | None, typer.Option(help="Default: a decision if it has globs, else a convention.")
    ] = None,
    topic: Annotated[
        str | None, typer.Option(metavar="KEY", help="Replace the trail's record with this topic key.")
    ] = None,
    reason: OptionalReason = None,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Write a record of your own, approved at once, and print its id.

    Without --content or --file, the text is read from a pipe or written in $EDITOR.
    """
    binding = Binding(
        kind=kind,
        files=tuple(files or ()),
        forbid=tuple(forbid or ()),
        topic_key=topic,
        expires_at=intake.expiry(expires),
    )
    with opened(repo) as store:
        # Only a name that was typed can be mistyped.
        known = store.review.trail_names() if trail and trail != find_project().trail else []
        trail = store.memory.trail(trail, None)
        details = Details(tags=tags or (), evidence=evidence or (), binding=binding)
        record, is_new, _ = store.tending.add(
            store.operator(operator), trail, _text(content, file), details, reason
        )
        tally = store.team.tallies([record]).get(record.id)
    if as_json:
        output.as_json(records_json([record]))
    else:
        print(record.id)
    if known and record.trail not in known:
        output.remark(f"{record.trail} is a new trail. If you meant another, run `fava-tui undo`.")
    if not is_new:
        output.remark(f"Nothing was written: {record.trail} already has this record.")
    elif record.state is not State.APPROVED:
        needs = f" It needs {tally.still_needed}." if tally and tally.missing else ""
        output.remark(f"It is {record.state}, and does not bind yet.{needs}")


def _text(content: str | None, file: Path | None, start: str = "") -> str:
    if content is not None and file is not None:
        raise InvalidInputError("Both --content and --file were given.", "Give one of them.")
    if content is not None:
        return content
    return edit_text(start) if file is None and sys.stdin.isatty() else read_text(file)


@commands.command()
def move(
    record_ids: RecordIds,
    trail: Annotated[str, typer.Option("--trail", "--to", help="The trail that they go to.")],
    reason: OptionalReason = None,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Move records to another trail, in one commit. They keep their authors."""
    with opened(repo) as store:
        moved = store.tending.move(store.operator(operator), record_ids, trail, reason)
    _report("Moved to", moved, as_json)


@commands.command()
def merge(
    record_ids: RecordIds,
    reason: Reason,
    content: Annotated[str | None, typer.Option(help="The merged text. Default: that of the first.")] = None,
    file: TextFile = None,
    trail: Annotated[str | None, typer.Option(help="Needed if they are in different trails.")] = None,
    files: Files = None,
    forbid: Forbid = None,
    tags: Tags = None,
    expires: Expires = None,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Replace several approved records with one, which has the globs, tags and evidence of them all."""
    text = None if content is None and file is None else _text(content, file)
    changes = field_changes(files, forbid, tags, expires)
    with opened(repo) as store:
        actor = store.operator(operator)
        merged = store.tending.merge(actor, record_ids, text, reason, changes=changes, trail=trail)
    _report("Merged in", [merged], as_json)


@commands.command()
def rename(
    old: Annotated[str, typer.Argument(metavar="TRAIL", help="It goes with all the trails below it.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="If this trail exists, the two are merged.")],
    reason: OptionalReason = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what it would do.")] = False,
    yes: Yes = False,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Rename a trail or merge it into another, in one commit. The old name goes on working for agents.

    A merge asks first.
    """
    from fava_tui.present.renames import consequences, outcome, question

    with opened(repo) as store, output.aside_if(as_json):
        actor = store.operator(operator)
        plan = store.tending.plan_rename(actor, old, new)
        for sentence in consequences(plan):
            output.say(sentence)
        if not dry_run:
            confirm(question(plan), yes or not plan.is_merge)
            store.tending.rename(actor, old, new, reason, seen=plan.seen)
            output.say(f"{outcome(plan)} `fava-tui undo` takes it back.")
    if as_json:
        moved = {"trails": plan.trails, "records": len(plan.records), "merge": plan.is_merge}
        output.as_json({"old": plan.old, "new": plan.new, **moved, "applied": not dry_run})


def field_changes(
    files: list[str] | None, forbid: list[str] | None, tags: list[str] | None, expires: str | None
) -> FieldChanges:
    """An option that is not given keeps its field, and an empty one clears it."""

    def listed(values: list[str] | None) -> Any:
        return KEEP if values is None else [each for each in values if each.strip()]

    cleared = (expires or "").strip().lower() in ("", "never")
    return FieldChanges(
        files=listed(files),
        forbid=listed(forbid),
        tags=listed(tags),
        expires_at=KEEP if expires is None else None if cleared else intake.expiry(expires),
    )


def _report(verb: str, records: Sequence[Record], as_json: bool) -> None:
    if as_json:
        output.as_json(records_json(records))
        return
    for record in records:
        waits = f" (it is {record.state})" if record.state is not State.APPROVED else ""
        output.say(f"{verb} {record.trail} as {record.id}{waits}: {shortened(record.title, 60)}")
