"""A hostile machine. Each fault ends in a right result or a clear error, with nothing acknowledged lost."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from datetime import UTC, datetime, timedelta

from store import Store
from store.git import repack
from tests.server.clients import environment, over_stdio
from tests.server.crowd import crowd
from tests.support import (
    AGENT,
    FAVA_TUI,
    OPERATOR,
    TRAIL,
    approved,
    assert_clean,
    commit_by_hand,
    corrected,
    draft,
    git,
    recalled,
)

# With a limit on file size, each write in turn fails as it would on a full disk.
NO_ROOM = """
import os, resource, sys
from store import Actor, Store, StoreError
for most in (0, 100, 300, 1000, 3000, 10_000, 40_000, 200_000, 10**7):
    with Store.open(sys.argv[1]) as store:
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, resource.RLIM_INFINITY))
        try:
            print(store.save(Actor("agent"), "shop/api", os.urandom(1500).hex()).record.id)
        except StoreError as error:
            print("refused", error.code)
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
"""
READ_ONLY = """
import os, sys, filelock, platformdirs, encodings.utf_8_sig
from store import Actor, Caller, Query, Store, StoreError
with Store.open(sys.argv[1]) as store:  # Loads what is loaded lazily, while that can still be read.
    store.save(Actor("agent"), "shop/api", "Draft.")
    platformdirs.user_cache_path()
if os.getuid() == 0:
    os.system(f"chown -R 65534 {os.environ['HOME']}")
    os.setuid(65534)
os.system(f"chmod -R a-w {sys.argv[1]}")
with Store.open(sys.argv[1]) as store:
    found = store.recall(Caller(connection=store.start_session(Actor())), Query())
    print(found.total, len(store.history.log()))
    try:
        store.save(Actor("agent"), "shop/api", "More.")
    except StoreError as error:
        print(error.code)
os.system(f"chmod -R u+w {sys.argv[1]}")
"""
UNDER_A_MEMORY_CAP = """
import resource, sys
from store import Actor, Details, Query, Store, StoreError
resource.setrlimit(resource.RLIMIT_DATA, (300 * 2**20,) * 2)
store, agent, deep = Store.open(sys.argv[1]), Actor("agent"), {}
for _ in range(100_000):
    deep = {"a": deep}
print(len(store.desk.damaged()))
for attempt in (
    lambda: store.save(agent, "t", "x" * 2**24),
    lambda: store.save(agent, "t", "x", Details(extra={"a": ["x" * 99] * 10_000})),
    lambda: store.save(agent, "t", "x", Details(extra=deep)),
    lambda: store.save(agent, "t", "x", Details(tags=["x"] * 10**6)),
    lambda: store.save(agent, "t" * 10**6, "x"),
    lambda: store.recall(agent, Query(text="x " * 10**6)),
):
    try:
        attempt()
    except StoreError as error:
        print(error.code)
"""


def run(script, *arguments, **named):
    return subprocess.check_output(
        [sys.executable, "-c", script, *arguments], text=True, **named
    ).splitlines()


def test_a_full_disk(store):
    approved(store, "Earlier.")
    answers = run(NO_ROOM, store.path)
    acknowledged = {answer for answer in answers if not answer.startswith("refused")}
    assert 0 < len(acknowledged) < len(answers)
    assert ({row.draft.id for row in store.desk.queue()}, recalled(store)) == (acknowledged, ["Earlier."])
    assert_clean(store.path)


def test_a_read_only_store_is_read_and_says_so_on_a_write():
    with tempfile.TemporaryDirectory() as home:
        Store.bootstrap(path := f"{home}/memory")
        with Store.open(path) as store:
            approved(store, "Text.")
        assert run(READ_ONLY, path, env=os.environ | {"HOME": home, "XDG_CONFIG_HOME": home}) == [
            "1 4",
            "write_failed",
        ]


def test_each_limit_is_refused_under_a_memory_cap_also_in_a_synced_tree(store, tmp_path):
    git(tmp_path, "clone", store.path, "elsewhere")
    with Store.open(tmp_path / "elsewhere") as elsewhere:
        folder = "trails/t/thoughts/drafts"
        bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20))
        commit_by_hand(
            elsewhere, {f"{folder}/bomb.md": f"---\n{bomb}---\nx", f"{folder}/huge.md": "x" * 2**21}
        )
        (elsewhere.path / folder / "link.md").symlink_to(store.path / "config.yaml")
        git(elsewhere.path, "add", "--all")
        git(elsewhere.path, "commit", "-m", "Link")
    Store.bootstrap(store.path, remote=str(tmp_path / "elsewhere"))
    store.sync.sync(OPERATOR)
    assert not (store.path / folder / "link.md").is_symlink()
    assert run(UNDER_A_MEMORY_CAP, store.path) == ["3", *["limit_exceeded"] * 6]


def test_a_clock_that_steps_back(store):
    times = (datetime.now(UTC) - timedelta(hours=step) for step in range(1000))
    with Store.open(store.path, clock=lambda: next(times)) as skewed:
        first = approved(skewed, "One.")
        second = corrected(skewed, first, "Two.")
        assert [each.id for each in skewed.lineage(first.id).versions] == [first.id, second.id]
        assert [each.action for each in skewed.history.log(limit=3)] == ["approve", "supersede", "approve"]
        skewed.history.undo(OPERATOR)
        assert (recalled(skewed), skewed.history.verify()) == (["One."], [])


def test_a_client_that_hangs_up_in_mid_call(store):
    start = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    saves = [
        {"name": "save_thought", "arguments": {"trail_name": TRAIL, "content": f"Fact {number}"}}
        for number in range(20)
    ]
    requests = [{"id": 0, "method": "initialize", "params": start}, {"method": "notifications/initialized"}]
    requests += [
        {"id": number, "method": "tools/call", "params": save} for number, save in enumerate(saves, 1)
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [*FAVA_TUI, "serve"], env=environment(store.path, AGENT), text=True, **pipes
    ) as server:
        print(
            *(json.dumps({"jsonrpc": "2.0", **request}) for request in requests),
            sep="\n",
            file=server.stdin,
            flush=True,
        )
        answers = [json.loads(server.stdout.readline()) for _ in range(3)]
        server.stdout.close()
        server.stdin.close()
        assert "Traceback" not in server.stderr.read()
    acknowledged = {answer["result"]["structuredContent"]["thought"]["thought_id"] for answer in answers[1:]}
    assert acknowledged <= {row.draft.id for row in store.desk.queue()}
    assert_clean(store.path)


async def test_32_http_clients_at_once(store):
    """`make bench` keeps this up for a minute."""
    assert len(await crowd(store, clients=32, seconds=1)) >= 32


def test_repacking_beside_a_reader_and_a_writer(store, monkeypatch):
    monkeypatch.setattr(repack, "_MOST_PACKS", 2)
    stop = threading.Event()

    def keep_repacking():
        while not stop.is_set():
            repack.Repacker(store._engine.repository).repack()

    (repacker := threading.Thread(target=keep_repacking)).start()
    try:
        with Store.open(store.path) as reader:
            for number in range(1, 41):
                approved(store, f"Fact {number}")
                assert len(recalled(reader, limit=99)) == number
    finally:
        stop.set()
        repacker.join()
    assert list(store.path.glob(".git/objects/pack/*.pack"))
    assert_clean(store.path)


def test_repacking_starts_by_itself(store, monkeypatch):
    monkeypatch.setattr(repack, "_LOOSE_IN_ONE_FOLDER", 0)
    (store.path / ".git/objects/17").mkdir(exist_ok=True)
    (store.path / ".git/objects/17/tmp_obj_unfinished").touch()
    draft(store, "Text.")
    store._engine.repacker._thread.join()
    assert list(store.path.glob(".git/objects/pack/*.pack"))


async def test_a_running_server_outlasts_gc_a_truncated_index_a_reset_and_a_stale_lock(store):
    approved(store, "Kept.")
    tip = store.tip
    store.close()
    async with over_stdio(store.path, AGENT) as agent:
        await agent.proposes("Before.")
        git(store.path, "gc", "--prune=now")
        for index in store.path.glob(".git/fava-tui/*.sqlite*"):
            if not index.name.endswith("-shm"):
                os.truncate(index, 3000)
        assert await agent.recalls(mode="authoring") == ["Before."]
        git(store.path, "reset", "--hard", tip)
        assert (await agent.recalls(), await agent.recalls(mode="authoring")) == (["Kept."], [])
        (lock := store.path / ".git/index.lock").touch()
        assert (await agent.call("save_thought", trail_name=TRAIL, content="After."))["code"] == "git_locked"
        lock.unlink()
        await agent.proposes("After.")
        assert await agent.recalls(mode="authoring") == ["After."]
    assert_clean(store.path)
