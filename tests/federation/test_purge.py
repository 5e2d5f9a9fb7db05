import io
import shlex
import subprocess

from store import Grounds, Query, State
from tests.support import (
    AGENT,
    OPERATOR,
    OTHER,
    approved,
    assert_clean,
    connected,
    draft,
    git,
    recalled,
    refusal,
    successor,
)

LEAK = "correct-horse-battery-9f3"


def holders(path):
    objects = subprocess.check_output(["git", "-C", path, "cat-file", "--batch-all-objects", "--batch"])
    files = [str(file) for file in path.rglob("*") if file.is_file() and LEAK.encode() in file.read_bytes()]
    return files + ["a Git object"] * (LEAK.encode() in objects)


def leaked(store):
    record = successor(store, approved(store, "The password is in the vault."), f"The password is {LEAK}.")
    store.update(AGENT, record.id, f"The password is {LEAK}!")
    store.approve(OPERATOR, record.id, grounds=Grounds(note=f"Tried {LEAK}."))
    store.recall(connected(store), Query(text=LEAK))
    return record


def test_after_a_purge_the_text_is_in_no_file_and_no_object(cli, store, monkeypatch):
    earlier = approved(store, "Earlier.")
    untouched, record = store.tip, leaked(store)
    draft(store, f"The password is {LEAK}!", by=OTHER, trail="ops")
    approved(store, "Later.")
    git(store.path, "branch", "backup")
    git(store.path, "update-ref", "refs/jj/keep/one", "HEAD")
    git(store.path, "gc")
    (store.path / earlier.path).write_text("An uncommitted edit.")

    monkeypatch.setattr("sys.stdin", io.StringIO("yes\n"))
    assert "nothing was changed" in cli("purge", record.short_id, status=1).err
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{record.id}\n"))
    assert "other clones" in cli("purge", record.short_id).out

    assert holders(store.path) == []
    purged = store.get(OPERATOR, record.id)
    assert (purged.content, purged.state, sorted(recalled(store))) == (
        "[purged]",
        State.REPEALED,
        ["Earlier.", "Later."],
    )
    assert (git(store.path, "merge-base", untouched, "HEAD"), store.history.verify()) == (untouched, [])
    assert git(store.path, "branch", "--list", "backup")
    assert git(store.path, "status", "--porcelain") == f"M {earlier.path}"


def test_a_record_that_quotes_the_text_is_named(store):
    record = leaked(store)
    quoting = draft(store, f"Log in with {LEAK}! as usual", trail="ops")
    assert quoting.id in store.plan_purge(record.id).relatives


def test_the_text_cannot_come_back_by_sync(store, clone):
    record = leaked(store)
    stale = clone()
    approved(stale, "Unpushed.")
    done = store.purge(OPERATOR, record.id)
    assert done.force_push in refusal(store, store.sync.sync, OPERATOR).next_step
    subprocess.run(shlex.split(done.force_push), check=True, capture_output=True)
    assert "clone again" in refusal(stale, stale.sync.push, OPERATOR).next_step
    assert store.sync.sync(OPERATOR).received == 0
    assert holders(store.path) == []
    assert recalled(clone("fresh")) == []


def test_a_refused_purge_changes_nothing_and_can_be_run_again_and_again(store, remote):
    record = store.reject(OPERATOR, draft(store, LEAK).id, reason="A leak.")[0]
    (store.path / record.path).write_text("An edit.")
    assert refusal(store, store.purge, OPERATOR, record.id).code == "uncommitted_edit"
    store.sync.sync(OPERATOR)
    git(store.path, "restore", ".")
    assert [bool(store.purge(OPERATOR, record.id).roots) for _ in range(2)] == [True, False]
    assert holders(store.path) == []
    assert_clean(store.path)


def test_a_save_that_was_undone_can_be_purged(store):
    record = draft(store, LEAK)
    store.history.undo(OPERATOR, "HEAD")
    store.purge(OPERATOR, record.short_id)
    assert holders(store.path) == []


def test_an_approved_record_that_equals_a_harmless_version_is_spared(store):
    innocent = approved(store, "It is in the vault.", trail="ops")
    record = store.update(AGENT, draft(store, LEAK).id, innocent.content).record
    assert store.purge(OPERATOR, record.id).relatives == (innocent.id,)
    assert (recalled(store), holders(store.path)) == ([innocent.content], [])
