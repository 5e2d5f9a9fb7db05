"""Commands for a store that several machines share."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from fava_tui.cli import output
from fava_tui.cli.json_forms import conflict_json
from fava_tui.cli.mentions import mention_untrusted
from fava_tui.cli.opening import opened
from fava_tui.cli.options import Json, Operator, OptionalReason, RecordId, Repo, Yes, read_text
from store import InvalidInputError, Store
from store.api import Synced, record_json
from store.base.text import counted, one_line

commands = typer.Typer()


@commands.command()
def sync(as_json: Json = False, operator: Operator = None, repo: Repo = None) -> None:
    """Fetch from the remote and merge. It also pushes only if push_strategy is immediate."""
    with opened(repo) as store:
        _report(store, store.sync.sync(store.operator(operator)), as_json)


@commands.command()
def push(as_json: Json = False, operator: Operator = None, repo: Repo = None) -> None:
    """Merge what the remote has, then publish this machine's commits."""
    with opened(repo) as store:
        _report(store, store.sync.push(store.operator(operator)), as_json)


@commands.command()
def conflicts(as_json: Json = False, repo: Repo = None) -> None:
    """Show where machines disagree, and commits that went against a verdict."""
    with opened(repo) as store:
        found = store.conflicts.open()
    if as_json:
        output.as_json(list(map(conflict_json, found)))
        return
    from fava_tui.present.conflicts import conflict_page

    for conflict in found:
        output.page([*conflict_page(conflict), ""])
    output.say("End one with: fava-tui resolve --keep ID" if found else "No conflicts.")


@commands.command()
def resolve(
    keep: Annotated[str, typer.Option(metavar="ID", help="The side to keep, from `fava-tui conflicts`.")],
    content: Annotated[
        str | None, typer.Option(help="Write this merged text as the successor of all sides.")
    ] = None,
    file: Annotated[Path | None, typer.Option(help="Read the merged text from this file.")] = None,
    reason: OptionalReason = None,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """End a conflict by keeping one side, or by merging them."""
    with opened(repo) as store:
        actor, merged = store.operator(operator), None
        if (text := read_text(file) if file else content) is not None:
            merged = store.conflicts.merge(
                actor, keep, text, "Merged after a conflict." if reason is None else reason
            )
            said = f"Approved {merged.id}."
        else:
            said = f"Resolved the conflict over {store.conflicts.keep(actor, keep, reason).subject}."
        if as_json:
            output.as_json(
                {"merged": merged and record_json(merged), "conflicts": len(store.conflicts.open())}
            )
        else:
            output.say(said)


@commands.command()
def purge(
    record_id: RecordId, yes: Yes = False, as_json: Json = False, operator: Operator = None, repo: Repo = None
) -> None:
    """Erase a record's text from the store and its whole history, after a leak. This cannot be undone."""
    with opened(repo) as store, output.aside_if(as_json):
        plan = store.plan_purge(record_id)
        full_id = plan.records[0].id
        output.say(f"This rewrites {counted(plan.commits_rewritten, 'commit')}, and erases:")
        for record in plan.records:
            print(f"  {one_line(f'{record.id} in {record.trail}, by {record.author}')}")
        dropped = " ".join(commit[:8] for commit in plan.signatures_dropped[:20])
        output.say(f"It drops {counted(len(plan.signatures_dropped), 'signature')}. {dropped}")
        if plan.relatives:
            output.say(f"These may quote it, and stay unless you purge them too: {', '.join(plan.relatives)}")
        output.say(f"It cannot reach: {'; '.join(plan.out_of_reach)}. Rotate the secret in any case.")
        if not yes:
            print("Type the record's full id to go on: ", end="", file=sys.stderr, flush=True)
            if sys.stdin.readline().strip().upper() != full_id.upper():
                raise InvalidInputError(
                    "That is not its full id, so nothing was changed.", f"Type {full_id}, or pass --yes."
                )
        store.purge(store.operator(operator), full_id)
        output.say("Purged.")
        if plan.force_push:
            output.say(
                "Sync is refused until you run this, which also drops what others pushed since your "
                "last sync:"
            )
            print(f"  {plan.force_push}")
            output.say("Then every other clone must be deleted and cloned again.")
    if as_json:
        output.as_json(
            {
                "erased": [each.id for each in plan.records],
                "commits_rewritten": plan.commits_rewritten,
                "force_push": plan.force_push,
            }
        )


def _report(store: Store, synced: Synced, as_json: bool) -> None:
    count = len(store.conflicts.open())
    if as_json:
        output.as_json(synced._asdict() | {"conflicts": count, "notices": synced.notices})
    else:
        output.say(f"{synced} Run `fava-tui push`." if synced.unsent else str(synced))
        if count:
            output.say(f"{counted(count, 'conflict')} to resolve. See `fava-tui conflicts`.")
    mention_untrusted(store, synced.notices)
