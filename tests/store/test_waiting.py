"""Nobody waits for a writer that is stopped, and a person can commit beside writers that never rest."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from store import Query, Store
from store.git import pauses, staging, writer
from store.index import database
from tests.server.clients import over_stdio
from tests.support import AGENT, OPERATOR, approved, assert_clean, connected, draft, eventually, git, recalled

# Repeals a record and reads, and stops itself just after the call that is named.
STOPS = """
import signal, sys, threading
from store import Actor, Caller, Query, Store
from store.git import staging, writer
from store.index import record_index
from store.usage import log as usage
path, record, call = sys.argv[1:]
staging._QUICK_BYTES = 0
store, operator = Store.open(path), Actor("operator", operator=True)
store.recall(operator, Query())
owner, _, name = call.rpartition(".")
original = getattr(owner := eval(owner), name)
def stopping(*arguments):
    setattr(owner, name, original)
    result = original(*arguments)
    signal.raise_signal(signal.SIGSTOP)
    return result
setattr(owner, name, stopping)
store.repeal(operator, record, reason="Wrong.")
for thread in threading.enumerate()[1:]:
    thread.daemon or thread.join()
store.recall(Caller(operator.name, connection=store.start_session(operator)), Query())
store.close()
"""
STEADY = """
import itertools, os, sys
from store import Actor, Store
from store.git import staging
staging._QUICK_BYTES = 0
with Store.open(sys.argv[1]) as store:
    for number in itertools.count():
        print(store.save(Actor("agent"), "shop/api", f"{os.getpid()} {number}").record.id, flush=True)
        if os.path.exists(sys.argv[2]):
            break
"""


@contextmanager
def stopped_after(call, store, record):
    with subprocess.Popen([sys.executable, "-c", STOPS, store.path, record.id, call]) as process:
        try:
            assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
            yield
        finally:
            process.send_signal(signal.SIGCONT)
    assert process.returncode == 0


@pytest.mark.parametrize(
    "call",
    [
        "writer.Head.move",
        "staging.StagingArea.prepare",
        "record_index.advance",
        "usage._without_secrets",
    ],
)
def test_reads_answer_rightly_beside_a_stopped_writer(store, cli, caplog, call):
    approved(store, "Kept.")
    with stopped_after(call, store, approved(store, "Repealed.")):
        with Store.open(store.path) as reader:
            found = reader.recall(connected(reader), Query())
            assert [each.content for each in found.records] == ["Kept."]
        assert "Repealed" not in cli("search", "repealed").out
        cli("doctor")
        cli("pending")
        assert "Resume or end" not in caplog.text
    assert recalled(store) == ["Kept."]
    assert not list(store.path.glob(".git/fava-tui/copy-*"))
    assert_clean(store.path)


async def test_a_new_server_answers_beside_a_stopped_writer(store):
    approved(store, "Kept.")
    with stopped_after("writer.Head.move", store, approved(store, "Repealed.")):
        async with over_stdio(store.path, AGENT) as agent:
            assert await agent.recalls() == ["Kept."]


def test_a_command_frees_gits_lock_from_a_stopped_catch_up(store, monkeypatch):
    monkeypatch.setattr(writer, "_STALLED_SECONDS", -1)
    with stopped_after("staging.StagingArea.prepare", store, approved(store, "Repealed.")):
        Store.open(store.path).close()
        git(store.path, "commit", "--allow-empty", "--message", "Mine")
    assert (recalled(store), store.tip) == ([], git(store.path, "rev-parse", "HEAD"))


@pytest.mark.parametrize("locking", ["NORMAL", "EXCLUSIVE"])
def test_a_store_works_on_while_its_index_is_locked_and_then_returns_to_it(store, monkeypatch, locking):
    monkeypatch.setattr(database, "_STALLED_SECONDS", 0.1)
    old = approved(store, "Repealed.")
    store.close()
    [file] = store.path.glob(".git/fava-tui/records-*.sqlite")
    with closing(sqlite3.connect(file)) as holder:
        holder.executescript(f"PRAGMA locking_mode = {locking}; BEGIN IMMEDIATE")
        store.repeal(OPERATOR, old.id, reason="Wrong.")
        approved(store, "Kept.")
        assert recalled(store) == ["Kept."]
    assert recalled(store) == ["Kept."]
    with closing(sqlite3.connect(file)) as shared:
        assert database.stamp(shared) == store.tip


def test_reads_are_logged_once_the_usage_log_is_free(store):
    session, usage = store.start_session(AGENT), store._engine.usage
    approved(store, "Text.")
    with closing(sqlite3.connect(usage.path)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        store.recall(connected(store, session=session), Query())
    with usage.transaction() as db:
        assert db.execute("SELECT count(*) FROM served").fetchone() == (1,)


def test_a_write_that_is_due_to_pause_leaves_a_level_staging_area_free(store, monkeypatch):
    monkeypatch.setattr(staging, "_QUICK_BYTES", 0)
    monkeypatch.setattr(writer, "_STAGING_DELAY_SECONDS", 600)
    first = draft(store, "One.")
    monkeypatch.setattr(pauses, "_WRITING_SECONDS", 0)
    monkeypatch.setattr(pauses.Pauses, "wait", lambda _: git(store.path, "commit", "--allow-empty", "-mMine"))
    with store._engine.writer.turn():
        store._engine.writer._claim()
    assert git(store.path, "log", "-1", "--format=%s") == "Mine"
    assert git(store.path, "ls-tree", "--name-only", "HEAD", first.path) == first.path


def test_a_person_commits_beside_three_steady_writers(store, tmp_path):
    command = [sys.executable, "-c", STEADY, store.path, tmp_path / "stop"]
    writers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    try:
        saved = [each.stdout.readline().strip() for each in writers]
        for options in (["--all"], []):
            attempt = ["commit", "--quiet", "--allow-empty", "--message", "Mine", *options]
            eventually(lambda attempt=attempt: git(store.path, *attempt, check=False) == "")
    finally:
        (tmp_path / "stop").touch()
        saved += [line.strip() for each in writers for line in each.stdout]
        assert [each.communicate() and each.returncode for each in writers] == [0] * 3
    assert {row.draft.id for row in store.desk.queue()} == set(saved)
