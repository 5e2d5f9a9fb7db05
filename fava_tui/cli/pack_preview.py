"""The work of `pack`, which `everyday.py` runs without Typer."""

import os
from collections.abc import Sequence
from pathlib import Path

from fava_tui.cli import output
from fava_tui.cli.opening import opened
from store.api import DEFAULT_BUDGET, Pack, find_project
from store.base import globs


def pack(
    paths: Sequence[str] | None = None,
    *,
    task: str = "",
    budget: int = DEFAULT_BUDGET,
    trail: str | None = None,
    as_json: bool = False,
    as_of: str | None = None,
    this_machine: bool = False,
    repo: Path | None = None,
) -> None:
    root, own_trail = find_project()
    with opened(repo, as_of, this_machine) as store:
        if trail and trail != own_trail:
            store.review.require_trail(store.memory.trail(trail))
        trail = store.memory.trail_to_read(store.operator(), trail)
        files = [_from_root(path, root) for path in paths or ()]
        made = store.memory.preview(trail, files, task, budget)
        for each in store.memory.other_trails(store.operator(), trail, files):
            output.remark(f"The trail {each.trail} binds files here too. Run `pack` in {each.root} for it.")
    if as_json:
        output.as_json(_pack_json(made))
    else:
        print(made.text)


def _from_root(path: str, root: Path) -> str:
    """Return a path from the working directory as one from the project's root, if it is inside it."""
    absolute = Path(os.path.normpath(Path.cwd() / path))
    inside = next((each for each in (absolute, absolute.resolve()) if each.is_relative_to(root)), None)
    if inside is None:
        return path
    relative = inside.relative_to(root).as_posix()
    return f"{relative}/" if inside.is_dir() or globs.is_folder(path) else relative


def _pack_json(made: Pack) -> dict[str, object]:
    return {
        **made.request._asdict(),
        "tokens": made.tokens,
        "items": [item._asdict() for item in made.items],
        "omitted": [each._asdict() for each in made.omitted],
        "deduplicated": [each._asdict() for each in made.duplicates],
        "proposals": made.proposals,
        "text": made.text,
    }
