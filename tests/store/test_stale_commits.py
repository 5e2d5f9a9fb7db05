"""A person's `git commit` that was made from a staging area older than our latest writes."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from store import State, Store
from store.git import staging, writer
from tests.support import (
    OPERATOR,
    approved,
    assert_clean,
    commit_by_hand,
    corrected,
    draft,
    eventually,
    git,
    recalled,
    refusal,
    state,
)

COMMITS = {"all": ["--all"], "plain": [], "amend": ["--amend"], "amend all": ["--amend", "--all"]}


@contextmanager
def staging_area_written_back(store):
    """As by a Git command that read it before these writes, and locked it after them."""
    before = (store.path / ".git/index").read_bytes()
    yield
    (store.path / ".git/index").write_bytes(before)


def commit(store, *options):
    git(store.path, "commit", "--allow-empty", "--message", "Mine", *options)


@pytest.mark.parametrize("options", COMMITS.values(), ids=COMMITS)
def test_git_reads_the_staging_area_before_our_catch_up_and_locks_it_after(
    store, tmp_path, monkeypatch, options
):
    """The race itself. Git runs a file monitor's hook between those two steps."""
    old = approved(store, "Repealed.")
    monkeypatch.setattr(staging, "_QUICK_BYTES", 0)
    monkeypatch.setattr(writer, "_STAGING_DELAY_SECONDS", 600)
    store.repeal(OPERATOR, old.id, reason="Wrong.")
    approved(store, "Kept.")
    ours, read, released = store.tip, tmp_path / "read", tmp_path / "released"
    (hook := tmp_path / "hook").write_text(
        f"#!/bin/sh\ntouch {read}\nuntil [ -e {released} ]; do sleep 0.01; done\nexit 1\n"
    )
    hook.chmod(0o755)
    arguments = ["-c", f"core.fsmonitor={hook}", "commit", "--allow-empty", "-m", "Mine", *options]
    with ThreadPoolExecutor() as pool:
        person = pool.submit(git, store.path, *arguments)
        try:
            eventually(read.exists)
            store.close()
        finally:
            released.touch()
        person.result()
    theirs = git(store.path, "rev-parse", "HEAD")
    assert "Kept." not in git(store.path, "grep", "Kept", "HEAD", check=False)

    with Store.open(store.path) as reader, Store.open(store.path, read_only=True) as other:
        assert (recalled(reader), other.tip) == (["Kept."], reader.tip)
    assert git(store.path, "rev-parse", "HEAD") == theirs

    with Store.open(store.path) as later:
        draft(later, "Later.")
        assert (recalled(later), later.conflicts.open()) == (["Kept."], [])
        [restoration] = [each for each in later.history.log() if each.action == "restore"]
        assert "Kept." in [change.title for change in restoration.changes]
    git(store.path, "merge-base", "--is-ancestor", ours, "HEAD")
    git(store.path, "merge-base", "--is-ancestor", theirs, "HEAD")
    assert_clean(store.path)


def test_several_commits_keep_the_persons_own_changes_and_their_uncommitted_ones(store):
    with staging_area_written_back(store):
        kept, edited = approved(store, "Kept."), approved(store, "Edited.")
    file = store.path / edited.path
    file.write_text(file.read_text().replace("Edited.", "Not committed."))
    for number in range(3):
        commit_by_hand(store, {"notes.txt": f"Mine {number}"})
        assert sorted(recalled(store)) == ["Edited.", "Kept."]
    store.repeal(OPERATOR, kept.id, reason="Wrong.")
    assert git(store.path, "show", "HEAD:notes.txt") == "Mine 2"
    assert git(store.path, "status", "--porcelain") == f"M {edited.path}"


@pytest.mark.parametrize("huge", [2**30, 0], ids=["by libgit2", "by Git"])
def test_the_next_write_corrects_a_stale_staging_area_and_keeps_what_the_person_staged(
    store, monkeypatch, huge
):
    monkeypatch.setattr(staging, "_HUGE_BYTES", huge)
    old = approved(store, "Repealed.")
    with staging_area_written_back(store):
        approved(store, "Kept.")
        store.repeal(OPERATOR, old.id, reason="Wrong.")
    (store.path / "staged.txt").write_text("Mine.")
    git(store.path, "add", "staged.txt")
    draft(store, "Later.")
    assert git(store.path, "status", "--porcelain") == "A  staged.txt"


@pytest.mark.parametrize("options", COMMITS.values(), ids=COMMITS)
def test_a_correction_and_an_undo_are_put_back_whole(store, options):
    old, undone = approved(store, "Old."), approved(store, "Undone.")
    with staging_area_written_back(store):
        store.history.undo(OPERATOR)
        corrected(store, old, "New.")
    commit(store, *options)
    assert (recalled(store), store.conflicts.open()) == (["New."], [])
    assert state(store, undone) is State.DRAFT
    # An amend takes over the changes of the commit that it replaces, which are then a person's.
    assert store.history.verify() == [] or "--amend" in options


def test_a_commit_of_named_paths_and_then_one_of_everything(store):
    commit_by_hand(store, {"notes.txt": "One."})
    with staging_area_written_back(store):
        approved(store, "Kept.")
    (store.path / "notes.txt").write_text("Two.")
    commit(store, "notes.txt")
    assert store.tip == git(store.path, "rev-parse", "HEAD")
    commit(store, "--all")
    assert recalled(store) == ["Kept."]


def test_it_holds_twice_running_with_the_reflog_off_and_after_a_prune(store):
    git(store.path, "config", "core.logAllRefUpdates", "false")
    shutil.rmtree(store.path / ".git/logs")
    for count in (1, 2):
        with staging_area_written_back(store):
            approved(store, f"Fact {count}")
        commit(store)
        assert len(recalled(store)) == count
        git(store.path, "prune", "--expire=now")
        assert len(recalled(store)) == count


def test_what_a_sync_brought_is_put_back_and_a_push_sends_the_restoration(store, tmp_path):
    git(tmp_path, "clone", "--bare", store.path, "remote.git")
    git(tmp_path, "clone", "remote.git", "other")
    Store.bootstrap(store.path, remote=str(tmp_path / "remote.git"))
    with Store.open(tmp_path / "other") as other:
        approved(other, "From elsewhere.")
        commit_by_hand(other, {"theirs.txt": "By hand."})
        other.sync.push(OPERATOR)
        with staging_area_written_back(store):
            store.sync.sync(OPERATOR)
        commit(store)
        store.sync.push(OPERATOR)
        assert_clean(store.path)
        other.sync.sync(OPERATOR)
        assert (recalled(other), (other.path / "theirs.txt").exists()) == (["From elsewhere."], True)


def test_a_refused_write_does_not_publish_the_restoration(store):
    edited = draft(store, "Edited.")
    with staging_area_written_back(store):
        approved(store, "Kept.")
    commit(store)
    (store.path / edited.path).write_text("Mine.")
    head = git(store.path, "rev-parse", "HEAD")
    assert refusal(store, store.approve, OPERATOR, edited.id).code == "uncommitted_edit"
    assert git(store.path, "rev-parse", "HEAD") == head


def test_a_person_who_deletes_the_lock_of_a_killed_writer_and_commits(store):
    killed = """
import os, sys
from store import Actor, Store
from store.git import staging, writer
staging._QUICK_BYTES, writer._STAGING_DELAY_SECONDS = 0, 600
store = Store.open(sys.argv[1])
store.approve(Actor("operator", operator=True), store.save(Actor("agent"), "shop/api", "Kept.").record.id)
os._exit(0)
"""
    subprocess.run([sys.executable, "-c", killed, store.path], check=True)
    (store.path / ".git/index.lock").unlink()
    commit(store, "--all")
    with Store.open(store.path) as reopened:
        assert recalled(reopened) == ["Kept."]
        draft(reopened, "Later.")
    assert_clean(store.path)


@pytest.mark.parametrize("deed", ["rm", "revert", "reset", "untrack own file", "stage an edit"])
def test_what_a_person_meant_is_left_as_it_is(store, deed):
    commit_by_hand(store, {"own.txt": "Mine."})
    file = store.path / approved(store, "Text.").path
    if deed == "rm":
        git(store.path, "rm", file)
    elif deed == "revert":
        git(store.path, "revert", "--no-commit", "HEAD")
    elif deed == "reset":
        git(store.path, "reset", "HEAD~1")
    elif deed == "untrack own file":
        git(store.path, "rm", "--cached", "own.txt")
    else:
        ours = file.read_text()
        file.write_text(ours.replace("Text.", "Edited."))
        git(store.path, "add", file)
        file.write_text(ours)
    commit(store)
    assert store.tip == git(store.path, "rev-parse", "HEAD")
