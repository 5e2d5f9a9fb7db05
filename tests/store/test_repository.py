"""The store beside people and other programs that use the same repository."""

import shutil
import subprocess
import sys
import threading

import pytest

from store import NotFoundError, Store
from store.base.locks import SharedLock
from store.git import pauses, staging, writer
from tests.support import OPERATOR, approved, assert_clean, commit_by_hand, draft, git, recalled, refusal

CYCLES = """
import sys
from store import Actor, Store
with Store.open(sys.argv[1]) as store:
    for number in range(25):
        saved = store.save(Actor(sys.argv[2]), "shop/api", f"Fact {number} from {sys.argv[2]}")
        store.approve(Actor("operator", operator=True), saved.record.id)
"""
LARGE = "from store.git import staging; staging._QUICK_BYTES = 0\n"


@pytest.mark.parametrize("setup", ["", LARGE], ids=["small store", "staging in the background"])
def test_four_processes_lose_and_refuse_nothing(store, setup):
    workers = [
        subprocess.Popen([sys.executable, "-c", setup + CYCLES, store.path, f"agent-{n}"]) for n in range(4)
    ]
    assert [worker.wait() for worker in workers] == [0] * 4
    assert len(recalled(store, limit=200)) == 100
    assert git(store.path, "rev-list", "--count", "HEAD") == "201"
    assert_clean(store.path)


def test_threads_share_one_store(store):
    threads = [threading.Thread(target=approved, args=[store, f"Fact {number}"]) for number in range(12)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(recalled(store)) == 12
    assert_clean(store.path)


def test_the_default_store_is_made_once_by_processes_that_start_together(own_home):
    script = "from store import *; import os; Store.open().save(Actor('a'), 't', str(os.getpid()))"
    workers = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(3)]
    assert [worker.wait() for worker in workers] == [0] * 3
    assert git(own_home / ".fava-trails", "rev-list", "--count", "HEAD") == "4"


def test_a_named_path_without_a_store_names_the_remedy(tmp_path, store, monkeypatch):
    git(tmp_path, "init", "code")
    git(tmp_path / "code", "commit", "--allow-empty", "-m", "Code")
    for path in (tmp_path / "missing", tmp_path / "code", store.path / "trails"):
        monkeypatch.setenv("FAVA_TRAILS_DATA_REPO", str(path))
        with pytest.raises(NotFoundError, match=f"fava-tui bootstrap {path}"):
            Store.open()
    assert not (tmp_path / "missing").exists()


def test_bootstrap_keeps_what_is_in_the_folder(tmp_path):
    (tmp_path / "README.md").write_text("Mine.")
    assert (Store.bootstrap(tmp_path), Store.bootstrap(tmp_path)) == (True, False)
    assert git(tmp_path, "status", "--porcelain") == "?? README.md"


@pytest.mark.parametrize("moment", ["claim", "publish"])
def test_a_persons_commit_between_our_read_and_our_write_survives(store, monkeypatch, moment):
    def commit():
        monkeypatch.undo()
        if moment == "claim":
            commit_by_hand(store, {"notes.txt": "Mine."})
        else:
            # The end of a `git commit` that passed the staging area before we claimed it.
            git(
                store.path,
                "update-ref",
                "HEAD",
                git(store.path, "commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "By hand"),
            )

    owner, name = (staging.StagingArea, "claim") if moment == "claim" else (writer.Writer, "_publish")
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: (commit(), original(*arguments))[1])
    record = draft(store, "Ours.")
    assert git(store.path, "log", "-2", "--format=%s").splitlines() == [
        f"Save {record.short_id} in shop/api",
        "By hand",
    ]
    assert_clean(store.path)


def test_a_persons_uncommitted_work_is_neither_served_nor_committed_nor_lost(store):
    edited, other = draft(store, "Original."), draft(store, "Other.")
    file = store.path / edited.path
    file.write_text(file.read_text().replace("Original.", "Edited."))
    (store.path / "untracked.txt").write_text("Mine.")
    (store.path / "staged.txt").write_text("Mine.")
    git(store.path, "add", "staged.txt")
    store.approve(OPERATOR, other.id)
    assert store.get(OPERATOR, edited.id).content == "Original."
    assert refusal(store, store.approve, OPERATOR, edited.id).code == "uncommitted_edit"
    assert git(store.path, "status", "--porcelain").splitlines() == [
        "A  staged.txt",
        f" M {edited.path}",
        "?? untracked.txt",
    ]
    git(store.path, "commit", "--all", "-m", "Mine")
    assert store.approve(OPERATOR, edited.id)[0].content == "Edited."


def test_git_commit_cannot_undo_a_record_while_the_staging_area_lags(store, monkeypatch):
    monkeypatch.setattr(staging, "_QUICK_BYTES", 0)
    monkeypatch.setattr(writer, "_STAGING_DELAY_SECONDS", 600)
    approved(store, "Ours.")
    assert "index.lock" in git(store.path, "commit", "--allow-empty", "-m", "Mine", check=False)
    store.close()
    git(store.path, "commit", "--allow-empty", "-m", "Mine")
    assert recalled(store) == ["Ours."]


@pytest.mark.parametrize("trouble", ["none", "split", "damaged", "no Git"])
def test_a_huge_staging_area_is_rewritten_by_git_where_that_can_be_done(store, monkeypatch, trouble):
    monkeypatch.setattr(staging, "_HUGE_BYTES", 0)
    commit_by_hand(store, {"é *.txt": "Mine."})
    first = draft(store, "First.")
    with monkeypatch.context() as meanwhile:
        if trouble == "split":
            git(store.path, "update-index", "--split-index")
        if trouble == "damaged":
            (store.path / ".git/index").write_bytes(b"Not an index. " * 10)
        elif trouble == "no Git":
            meanwhile.setenv("PATH", "")
        else:
            meanwhile.delattr(staging, "InMemory")
        store.approve(OPERATOR, first.id)
    assert not (store.path / ".git/index.lock").exists()
    assert_clean(store.path)


def test_a_stream_of_writes_shares_one_thread_that_rewrites_the_staging_area(store, monkeypatch):
    monkeypatch.setattr(staging, "_QUICK_BYTES", 0)
    monkeypatch.setattr(writer, "_STAGING_DELAY_SECONDS", 0)
    monkeypatch.setattr(pauses, "_WRITING_SECONDS", 600)
    before = set(threading.enumerate())
    with SharedLock(store.path / ".git/fava-tui-local/staging.lock").held():
        for number in range(10):
            draft(store, f"Fact {number}")
        [rewriting] = set(threading.enumerate()) - before
    rewriting.join()
    assert_clean(store.path)


def test_someone_elses_lock_is_left_alone(store, monkeypatch):
    monkeypatch.setattr(staging, "_PATIENCE_SECONDS", 0.05)
    (store.path / ".git/index.lock").touch()
    assert "index.lock" in refusal(store, draft, store, "Text.").message
    assert (store.path / ".git/index.lock").exists()


def test_nothing_is_written_into_an_unfinished_merge(store):
    (store.path / ".git/MERGE_HEAD").write_text(store.tip)
    assert refusal(store, draft, store, "Text.").code == "git_operation_unfinished"


def test_a_detached_head_is_committed_on_and_its_branch_left(store):
    git(store.path, "checkout", "--detach")
    main = store.tip
    approved(store, "Text.")
    assert git(store.path, "rev-parse", "main") == main != git(store.path, "rev-parse", "HEAD")
    assert_clean(store.path)


def test_a_pulled_record_is_found_without_a_restart(store, tmp_path):
    assert recalled(store) == []
    git(tmp_path, "clone", store.path, "other")
    with Store.open(tmp_path / "other") as other:
        approved(other, "From elsewhere.")
    git(store.path, "pull", tmp_path / "other", "main")
    assert recalled(store) == ["From elsewhere."]


@pytest.mark.parametrize("harm", ["folder deleted", "file deleted", "truncated", "overwritten"])
def test_the_index_rebuilds_itself_under_a_running_store(store, harm):
    approved(store, "One.")
    assert recalled(store) == ["One."]
    [file] = (store.path / ".git/fava-tui").glob("records-*.sqlite")
    if harm == "folder deleted":
        shutil.rmtree(file.parent)
    elif harm == "file deleted":
        file.unlink()
    else:
        store.close()
        file.write_bytes(file.read_bytes()[:5000] if harm == "truncated" else b"not a database" * 999)
    approved(store, "Two.")
    assert sorted(recalled(store)) == ["One.", "Two."]


def test_reset_and_gc_under_a_running_store(store):
    approved(store, "One.")
    tip = store.tip
    approved(store, "Two.")
    assert (len(recalled(store)), len(store.history.log())) == (2, 5)
    git(store.path, "reset", "--hard", tip)
    git(store.path, "reflog", "expire", "--expire=now", "--all")
    git(store.path, "gc", "--prune=now")
    approved(store, "Three.")
    assert (sorted(recalled(store)), len(store.history.log())) == (["One.", "Three."], 5)


def test_links_in_the_tree_are_neither_read_nor_written_through(store, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "secret.md").write_text("Secret.")
    folder = store.path / "trails/a/thoughts/drafts"
    folder.mkdir(parents=True)
    (folder / "link.md").symlink_to(outside / "secret.md")
    (store.path / "trails/committed").symlink_to(outside)
    git(store.path, "add", "--all")
    git(store.path, "commit", "-m", "Links")
    (store.path / "trails/untracked").symlink_to(outside)
    assert (store.desk.queue(), len(store.desk.damaged())) == ([], 1)
    for trail in ("committed", "untracked"):
        refusal(store, draft, store, "Text.", trail)
    assert [file.name for file in outside.iterdir()] == ["secret.md"]


def test_reads_never_commit_and_a_bare_clone_can_be_read(store, tmp_path):
    approved(store, "Text.")
    git(tmp_path, "clone", "--bare", store.path, "bare.git")
    with Store.open(tmp_path / "bare.git", read_only=True) as bare:
        assert (recalled(bare), bare.history.verify(), bare.tip) == (["Text."], [], store.tip)
        assert refusal(bare, draft, bare, "More.").code == "read_only"


def test_another_trails_folder_is_honoured(store):
    commit_by_hand(store, {"config.yaml": "\ufefftrails_dir: ./memory/\r\n"})
    with Store.open(store.path) as reopened:
        assert draft(reopened, "Text.").path.startswith("memory/shop/api/thoughts/")
