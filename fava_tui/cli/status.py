"""`status`: which memory this folder uses, and whether anything wants attention."""

import contextlib
from collections.abc import Iterator
from typing import Any

import typer

from fava_tui.cli import output
from fava_tui.cli.opening import opened
from fava_tui.cli.options import Json, Operator, Repo
from store import Actor, State, Store, StoreError, api
from store.base.text import counted, one_line

commands = typer.Typer()


@commands.command()
def status(as_json: Json = False, operator: Operator = None, repo: Repo = None) -> None:
    """Show the store, trail and identity in use, what waits, and the state of sync, server and hooks."""
    with opened(repo, create=False) as store:
        facts = _facts(store, store.operator(operator))
    if as_json:
        output.as_json(facts)
        return
    for label, text in _lines(facts):
        print(f"{label:9}{one_line(text)}")


def _facts(store: Store, operator: Actor) -> dict[str, Any]:
    # It loads tomlkit, which no other command should wait for.
    from fava_tui.clients import diagnosis

    project = api.find_project()
    standing, health = store.sync.standing(), store.sync.health()
    hook = store.attribution.hook_state()
    clients: list[api.Diagnosis] = []
    with contextlib.suppress(StoreError):
        clients = diagnosis.examine(project.root)
    return {
        "store": str(store.path),
        "approved": sum(each.counts.get(State.APPROVED, 0) for each in store.trails(operator)),
        "trail": project.trail,
        "project": str(project.root) if project.trail else None,
        "operator": operator.name,
        "agents": api.agent_name("CLIENT"),
        "waiting": store.review.queue_length(),
        "conflicts": len(store.conflicts.open()),
        "sync": standing
        and {
            "remote": standing.url,
            "ahead": standing.ahead,
            "behind": standing.behind,
            "distance": standing.distance,
            "automatic": store.sync.is_automatic,
            "pushes_each_write": store.sync.is_immediate,
            "interval_seconds": store.sync.interval,
            "problem": health and health.account,
        },
        "servers": store.servers.urls(),
        "clients": [each.finding for each in clients],
        "commit_hook": hook
        and {
            "path": str(hook.path),
            "installed": hook.is_installed,
            "sound": hook.sound,
            "finding": hook.finding,
        },
        "hook_failures": [f"{each.client}: {each.cause}" for each in api.recent_hook_failures(project.root)],
    }


def _lines(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Store", f"{facts['store']}, with {counted(facts['approved'], 'approved record')}"
    yield "Trail", f"{facts['trail']}, for {facts['project']}" if facts["trail"] else "none in this folder"
    yield "You", f"{facts['operator']}; your agents are {facts['agents']}"
    waiting = [f"{facts['waiting']:,} in the queue"] * bool(facts["waiting"])
    waiting += [counted(facts["conflicts"], "conflict")] * bool(facts["conflicts"])
    yield "Waiting", " and ".join(waiting) or "nothing"
    if sync := facts["sync"]:
        yield "Sync", f"{sync['remote']}, {_manner(sync)}; {sync['distance']}"
        yield from [("", sync["problem"])] * bool(sync["problem"])
    else:
        yield "Sync", "no remote, so the memory is on this machine alone"
    yield "Server", ", ".join(facts["servers"]) or "none over HTTP; each client starts its own"
    for number, line in enumerate(
        facts["clients"] or ["none in this folder; `fava-tui setup` connects them"]
    ):
        yield "" if number else "Clients", line
    yield from (("Hooks", f"failed in {line}") for line in facts["hook_failures"])
    if hook := facts["commit_hook"]:
        yield "Git hook", hook["finding"]


def _manner(sync: dict[str, Any]) -> str:
    if sync["automatic"]:
        return "automatic"
    seconds, at_once = sync["interval_seconds"], sync["pushes_each_write"]
    if not (seconds or at_once):
        return "by hand"
    fetched = f"every {seconds:g} s by an HTTP server or the app" if seconds else "by hand"
    return f"fetched {fetched}, and pushed {'at each write' if at_once else 'by hand'}"
