"""Commands that are run in a code project."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from fava_tui.cli import output
from fava_tui.cli.json_forms import records_json, scan_json
from fava_tui.cli.opening import opened
from fava_tui.cli.options import Json, Operator, RecordId, Repo, Trails
from store import InvalidInputError, State, Store, api
from store.api import (
    ENV_FILE,
    PROJECT_FILE,
    SCOPE_VARIABLE,
    CommitHook,
    Scope,
    find_project,
    find_scope,
    write_scope,
)
from store.base import trails
from store.base.text import counted, quoted, visible

commands = typer.Typer()
scope_commands = typer.Typer()
commands.add_typer(scope_commands, name="scope")

WriteEnv = Annotated[bool, typer.Option("--write-env", help=f"Set {SCOPE_VARIABLE} in {ENV_FILE} too.")]
# Without -P, a package in the code project would be imported in place of ours; -E ignores PYTHONPATH.
_THIS_PROGRAM = (sys.executable, "-E", "-P", "-m", "fava_tui")


@commands.command()
def init(
    scope: Annotated[
        str | None,
        typer.Option(
            "--trail", "--scope", metavar="TRAIL", help="The project's trail. Default: the one that it has."
        ),
    ] = None,
    no_hooks: Annotated[bool, typer.Option("--no-hooks", help="Install no post-commit hook.")] = False,
    write_env: WriteEnv = False,
    repo: Repo = None,
) -> None:
    """Give this code project its trail, and follow its commits from now on."""
    trail = find_project().trail if scope is None else scope
    if trail is None:
        raise InvalidInputError("This project has no trail yet.", "Give one, as in --trail acme/payments.")
    with opened(repo) as store:
        done = follow_project(store, trail, hook=not no_hooks, write_env=write_env)
    _say_written(done.trail, done.written)
    if not done.followed:
        output.remark(f"{done.root} is not the top of a Git repository, so its commits are not followed.")
        return
    output.say(f"Its commits are followed in {store.path.resolve()}. Commit {PROJECT_FILE} for the team.")
    if done.hook:
        _say_hook(done.hook)
    if write_env and not done.env_is_ignored:
        output.remark(f"Git does not ignore {ENV_FILE}; add it to .gitignore.")


def follow_project(
    store: Store, trail: str, *, hook: bool, write_env: bool = False, remote: str | None = None
) -> "api.SetUp":
    command = [*_THIS_PROGRAM, "scan", "--quiet", "--repo", str(store.path.resolve())] if hook else None
    return store.attribution.set_up(trail, write_env=write_env, hook_command=command, remote=remote)


@scope_commands.callback(invoke_without_command=True)
def scope(context: typer.Context, as_json: Json = False) -> None:
    """Show this project's trail, and where it is set."""
    if context.invoked_subcommand:
        return
    found = find_scope()
    if as_json:
        output.as_json({"trail": found and found.trail, "source": found and _source(found)})
        return
    output.say(f"Scope: {found.trail if found else '(not configured)'}")
    output.say(f"Source: {_source(found)}" if found else "Set one with: fava-tui init --trail TRAIL")


@scope_commands.command("set")
def set_scope(
    trail: Annotated[str, typer.Argument(metavar="TRAIL", help="A trail, such as acme/payments.")],
    write_env: WriteEnv = False,
) -> None:
    """Change this project's trail."""
    trail = trails.checked(trail)
    _say_written(trail, write_scope(find_project().root, trail, env_too=write_env))


@scope_commands.command("list")
def list_scopes(trail: Trails = None, as_json: Json = False, repo: Repo = None) -> None:
    """List the store's trails."""
    with opened(repo) as store:
        wanted = set(store.review.trail_names(trail or ""))
        summaries = [each for each in store.trails(store.operator()) if each.name in wanted]
    if as_json:
        output.as_json(
            [
                {"trail": each.name, "approved": each.counts.get(State.APPROVED, 0), "pending": each.pending}
                for each in summaries
            ]
        )
        return
    for each in summaries:
        output.say(f"{each.name} ({each.counts.get(State.APPROVED, 0):,} approved, {each.pending:,} pending)")
    if not summaries:
        output.say("The store has no trails yet. Saving a record creates its trail.")


@commands.command()
def scan(
    backfill: Annotated[bool, typer.Option("--backfill", help="Commits from before `init` too.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only errors.")] = False,
    as_json: Json = False,
    repo: Repo = None,
) -> None:
    """Check this project's new commits against its decisions, and record violations."""
    with opened(repo) as store:
        if quiet:
            store.report_progress_to(None)
        found = store.attribution.scan(backfill=backfill)
    if as_json:
        output.as_json(scan_json(found))
    if as_json or quiet:
        return
    output.say(f"Observed {counted(found.commits, 'new commit')}; {found.matched:,} touched a decision.")
    for record, violation in found.opened:
        output.say(f"Violated {record.short_id} by commit {violation.commit[:8]}: {violation.cause}")
    for record, violation in found.closed:
        output.say(f"Resolved {record.short_id}, commit {violation.commit[:8]}: {violation.closing_reason}")
    for record, commit, hit in found.waived:
        place = f"{hit.path}:{hit.line}"
        output.say(f"Waived {record.short_id} in commit {commit[:8]}, at {place}: {hit.waiver}")


@commands.command()
def dismiss(
    record_id: RecordId,
    reason: Annotated[
        str, typer.Option("--reason", "-m", help="Why the commit does not go against the decision.")
    ],
    commit: Annotated[str | None, typer.Option(metavar="SHA", help="Only this commit's violation.")] = None,
    as_json: Json = False,
    operator: Operator = None,
    repo: Repo = None,
) -> None:
    """Dismiss a decision's open violations."""
    with opened(repo) as store:
        record = store.attribution.dismiss(store.operator(operator), record_id, reason, commit=commit)
    if as_json:
        output.as_json(records_json([record]))
        return
    output.say(f"Dismissed. {record.short_id} has {counted(len(record.open_violations), 'open violation')}.")


def _say_written(trail: str, files: list[Path]) -> None:
    output.say(f"Set the trail {trail} in {' and '.join(map(str, files))}.")
    if (winner := find_scope()) and winner.trail != trail:
        output.remark(f"{_source(winner)} names {quoted(winner.trail)}, which wins. Change or remove it.")


def _say_hook(hook: CommitHook) -> None:
    if hook.obstacle is None:
        output.say(f"Installed the hook in {hook.path}.")
        return
    output.say(f"Left {hook.path} as it is, since {hook.obstacle}. Have it run this shell line:")
    print(visible(hook.line))


def _source(scope: Scope) -> str:
    return str(scope.file or f"${SCOPE_VARIABLE}")
