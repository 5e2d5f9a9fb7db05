"""SIGKILL in the middle of a supersession."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest

from store import State, Store
from tests.support import OPERATOR, approved, assert_clean, draft, git, recalled, successor

# Kills a fork of itself at each line that the write path runs, each time on a fresh copy of the store.
AT_EVERY_LINE = """
import os, shutil, signal, sys
import filelock
from store import Actor, Store

source, folder, successor = sys.argv[1:]
for point in range(1000):
    shutil.copytree(source, f"{folder}/{point}")
    if (child := os.fork()) == 0:
        store, seen = Store.open(f"{folder}/{point}"), set()
        def trace(frame, event, argument):
            watched = ("writer.py", "git/head.py", "staging.py", "working_files.py")
            if not frame.f_code.co_filename.endswith(watched):
                return None
            # The lines that follow a change on disk; between them there is nothing new to find.
            state = tuple(sorted((root, name, os.lstat(f"{root}/{name}").st_mtime_ns)
                for root, _, names in os.walk(f"{folder}/{point}") for name in names
                if "/objects" not in root and not root.endswith("fava-tui")))
            seen.add(state)
            if len(seen) > point:
                os.kill(os.getpid(), signal.SIGKILL)
            return trace
        sys.settrace(trace)
        store.approve(Actor("operator", operator=True), successor)
        os._exit(0)
    if os.waitpid(child, 0)[1] == 0:
        break
"""
FOR_EVER = """
import sys
from store import Actor, Query, Store
store, operator = Store.open(sys.argv[1]), Actor("operator", operator=True)
[current] = store.recall(operator, Query(text="version")).records
while True:
    saved = store.supersede(operator, current.id, f"Version after {current.id}", "Next.")
    print(saved.record.id, flush=True)
    [current] = store.approve(operator, saved.record.id)
"""


def assert_sound(path):
    with Store.open(path) as store:
        assert_clean(path)
        [current] = recalled(store, "version")
        draft(store, f"A write after {store.tip}")
        assert store.history.verify() == []
    assert_clean(path)
    return current


@pytest.mark.parametrize("head", ["attached", "detached"])
def test_a_kill_after_each_step_on_disk_mends_itself(store, tmp_path, head):
    if head == "detached":
        git(store.path, "checkout", "--detach")
    new = successor(store, approved(store, "Version 1"), "Version 2")
    store.close()
    (copies := tmp_path / "copies").mkdir()
    subprocess.run([sys.executable, "-c", AT_EVERY_LINE, store.path, copies, new.id], check=True)
    outcomes = [assert_sound(copy) for copy in sorted(copies.iterdir(), key=lambda copy: int(copy.name))]
    assert outcomes == sorted(outcomes)
    assert min(outcomes.count("Version 1"), outcomes.count("Version 2")) >= 3


@pytest.mark.parametrize("content", ["", "commit"])
def test_a_ref_lock_left_by_a_killed_writer_is_removed(store, content):
    """The one step that happens inside libgit2, where the test above cannot stop."""
    approved(store, "Version 1")
    commit = git(store.path, "commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Never published")
    (store.path / ".git/fava-tui-local/journal").write_text(f"{store.tip} {store.tip} {commit}")
    (store.path / ".git/refs/heads/main.lock").write_text(content and f"{commit}\n")
    assert assert_sound(store.path) == "Version 1"


def test_kills_at_random_times_lose_nothing_acknowledged(store):
    approved(store, "Version 1")
    delays = random.Random(7)
    for _ in range(8):
        with subprocess.Popen(
            [sys.executable, "-c", FOR_EVER, store.path], stdout=subprocess.PIPE, text=True
        ) as writer:
            acknowledged = [writer.stdout.readline().strip()]
            time.sleep(delays.uniform(0, 0.15))
            os.kill(writer.pid, signal.SIGKILL)
            acknowledged += writer.stdout.read().split()
        assert_sound(store.path)
        states = [store.get(OPERATOR, each).state for each in acknowledged]
        assert set(states[:-1]) <= {State.APPROVED, State.SUPERSEDED}
