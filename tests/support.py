"""What tests of every layer share. All names and texts in the tests are invented."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from store import Actor, Caller, Details, Query, StoreError

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"
FAVA_TUI = [sys.executable, "-m", "fava_tui"]

AGENT, OTHER, READER = Actor("agent-one"), Actor("agent-two"), Actor()
OPERATOR = Actor("operator-one", operator=True)
TRAIL = "shop/api"


def connected(store, actor=AGENT, session=None):
    """The actor on a connection, whose reads are logged."""
    return Caller(actor.name, actor.operator, connection=session or store.start_session(actor))


def git(path, *arguments, check=True):
    identity = ["-c", "user.name=A Person", "-c", "user.email=person@example.invalid"]
    done = subprocess.run(
        ["git", "-C", path, *identity, *arguments], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0 or not check, done.stderr
    return done.stdout.strip() if done.returncode == 0 else done.stderr


def commit_by_hand(store, files, message="By hand"):
    """`files` maps paths to text, bytes, or `None` to delete."""
    for name, data in files.items():
        file = store.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink() if data is None else file.write_bytes(data.encode() if isinstance(data, str) else data)
    git(store.path, "add", "--all", "--", *files)
    git(store.path, "commit", "--quiet", "--message", message)
    return git(store.path, "rev-parse", "HEAD")


def edit_by_hand(store, record, old, new):
    path = store.get(OPERATOR, record.id).path
    text = (store.path / path).read_text()
    assert old in text
    return commit_by_hand(store, {path: text.replace(old, new)})


def record_file(name, body="Text.", trail=TRAIL, **fields):
    """One file as a person or another program might write it, for `commit_by_hand`."""
    header = "".join(
        f"{key}: {value}\n" for key, value in {"validation_status": "approved", **fields}.items()
    )
    return {f"trails/{trail}/thoughts/decisions/{name}.md": f"---\nthought_id: {name}\n{header}---\n{body}"}


def assert_clean(path):
    assert git(path, "status", "--porcelain") == ""
    assert "error" not in git(path, "fsck", "--strict", "--no-dangling")
    assert not list(Path(path, ".git").glob("*.lock"))


def draft(store, text, trail=TRAIL, by=AGENT, **details):
    return store.save(by, trail, text, Details(**details)).record


def proposed(store, text, trail=TRAIL, by=AGENT, **details):
    return store.propose(by, draft(store, text, trail, by, **details).id)


def approved(store, text, trail=TRAIL, by=AGENT, **details):
    return store.approve(OPERATOR, draft(store, text, trail, by, **details).id)[0]


def successor(store, record, text, by=AGENT, **more):
    return store.supersede(by, record.id, text, "It changed.", **more).record


def corrected(store, record, text, **more):
    return store.approve(OPERATOR, successor(store, record, text, **more).id)[0]


def recalled(store, text="", by=READER, **query):
    return [record.content for record in store.recall(by, Query(text=text, **query)).records]


def state(store, record):
    return store.get(OPERATOR, record.id).state


def refusal(store, action, *arguments, **named):
    """The error that an action raises, having written nothing."""
    tip = store.tip
    with pytest.raises(StoreError) as raised:
        action(*arguments, **named)
    assert store.tip == tip
    assert raised.value.next_step
    return raised.value


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return outcome


def write_machine_settings(text, program="fava-tui"):
    file = Path(os.environ["XDG_CONFIG_HOME"], program, "config.yaml")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
