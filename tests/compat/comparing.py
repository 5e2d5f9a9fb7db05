"""Getting a program's answers, and finding what a later one has lost. Adding a key loses nothing."""

import json
from pathlib import Path

# Keys whose values are our own sentences, which may be reworded.
PROSE = ("message", "hint", "description", "warning", "detail", "instructions", "resolution_hint")


def described(program, *what):
    return program.json(Path(__file__).with_name("describe.py"), *what, script="python")


def outcome(program, *arguments):
    done = program.run(*arguments, cwd=program.home / "code", status=None)
    assert "Traceback" not in done.stderr, done.stderr
    is_json = done.stdout.startswith(("{", "["))
    return {"exit": done.returncode} | ({"json": json.loads(done.stdout)} if is_json else {})


def losses(old, new, *, loose=(), values=True, at=""):
    """One line for each. Under a `loose` key, or without `values`, only keys and types have to stay."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                exact = values and key not in loose
                yield from losses(value, new[key], loose=loose, values=exact, at=f"{at}/{key}")
            else:
                yield f"{at}/{key} is gone"
    elif isinstance(old, list) and isinstance(new, list) and not values:
        for index, item in enumerate(old if new else ()):
            yield from min(
                (list(losses(item, each, values=False, at=f"{at}/{index}")) for each in new), key=len
            )
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from losses(*pair, loose=loose, at=f"{at}/{index}")
    elif old != new if values else None not in (old, new) and type(old) is not type(new):
        yield f"{at} was {old!r:.300}, and is {new!r:.300}"


def assert_kept(old, new, **options):
    assert old
    lost = list(losses(old, new, **options))
    assert not lost, "\n".join(lost)
