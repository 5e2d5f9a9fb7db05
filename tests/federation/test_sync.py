import contextlib
import random
import socket
import subprocess
import sys
import threading

import pytest

from store import Actor, Caller, State, Store
from store.git.remote import Remote
from tests.federation.support import assert_either_order_agrees, converge
from tests.server.clients import over_stdio
from tests.support import (
    AGENT,
    OPERATOR,
    TRAIL,
    approved,
    assert_clean,
    commit_by_hand,
    corrected,
    draft,
    git,
    proposed,
    recalled,
    refusal,
    successor,
    write_machine_settings,
)
from tests.ui.driver import running


def the_conflict(store, other):
    assert_either_order_agrees(store, other)
    converge(store, other)
    assert "<<<<<<<" not in git(store.path, "log", "-p", "-m")
    approved(other, "Unrelated work goes on.", trail="ops")
    [conflict] = store.conflicts.open()
    return conflict


def test_the_same_text_saved_offline_twice_is_two_records_on_both(store, clone):
    other = clone()
    ids = {draft(each, "Retry policy").id for each in (store, other)}
    before = (store.tip, other.tip)
    converge(store, other)
    assert {each.id for each in other.desk.search("", limit=9).excerpts} == ids
    assert all(git(store.path, "merge-base", tip, "HEAD") == tip for tip in before)
    assert store.conflicts.open() == []


def test_under_manual_a_sync_never_pushes(store, remote):
    published, caller = git(remote, "rev-parse", "main"), Caller.of(AGENT)
    draft(store, "Text.", by=caller)
    assert (store.sync.sync(AGENT).unsent, caller.remarks.push_warning, git(remote, "rev-parse", "main")) == (
        1,
        None,
        published,
    )


@pytest.mark.parametrize("ending", ["keep", "merge"])
def test_two_approved_successors_wait_for_an_operator(cli, store, clone, ending):
    old = approved(store, "Base.")
    other = clone()
    ours, theirs = (
        corrected(store, old, "Ours."),
        corrected(other, corrected(other, old, "Early."), "Theirs."),
    )
    conflict = the_conflict(store, other)
    assert (conflict.kind, conflict.base, store.conflicts.contested()) == (
        "fork",
        "Base.",
        {ours.id, theirs.id},
    )
    assert sorted(recalled(store)) == ["Ours.", "Theirs."]
    assert [side["content"] for side in cli("conflicts", "--json").json[0]["sides"]] == ["Ours.", "Theirs."]
    assert "+ Theirs." in cli("conflicts").out
    cli("resolve", "--keep", theirs.short_id, *(["--content", "Both."] if ending == "merge" else []))
    converge(store, other)
    assert recalled(other, trail=TRAIL) == ["Both." if ending == "merge" else "Theirs."]
    assert (other.conflicts.open(), other.history.verify()) == ([], [])


@pytest.mark.parametrize(("side", "served"), [(0, ["New."]), (1, ["Old."])])
def test_approved_here_and_rejected_there(store, clone, side, served):
    record = successor(store, approved(store, "Old."), "New.")
    other = clone()
    store.approve(OPERATOR, record.id)
    other.reject(OPERATOR, record.id, reason="Wrong.")
    conflict = the_conflict(store, other)
    assert [each.text for each in conflict.sides] == ["New.", "Wrong."]
    assert {review.verdict for review in store.get(OPERATOR, record.id).reviews} == {"approve", "reject"}
    store.conflicts.keep(OPERATOR, conflict.sides[side].id)
    assert (recalled(store), store.conflicts.open(), store.history.verify()) == (served, [], [])


def test_one_draft_edited_on_both_sides(store, clone):
    record = draft(store, "Base.")
    other = clone()
    store.update(AGENT, record.id, "Ours.")
    other.update(AGENT, record.id, "Theirs.")
    other.propose(AGENT, record.id)
    conflict = the_conflict(store, other)
    assert (conflict.base, {each.text for each in conflict.sides}, recalled(store)) == (
        "Base.",
        {"Ours.", "Theirs."},
        [],
    )
    store.conflicts.keep(OPERATOR, conflict.sides[1].id)
    assert ([row.draft.title for row in store.desk.queue()], recalled(store)) == (
        [conflict.sides[1].text],
        [],
    )


def test_proposed_here_and_reworded_there_is_no_conflict(store, clone):
    record = draft(store, "Base.")
    other = clone()
    store.propose(AGENT, record.id)
    other.update(AGENT, record.id, "Better.")
    converge(store, other)
    assert [(row.draft.title, row.draft.state) for row in store.desk.queue()] == [("Better.", State.PROPOSED)]


@pytest.mark.parametrize(("side", "served"), [(0, ["Reviewed."]), (1, ["Never reviewed."])])
def test_approved_here_and_edited_there(store, clone, side, served):
    record = proposed(store, "Reviewed.")
    other = clone()
    store.approve(OPERATOR, record.id)
    other.update(AGENT, record.id, "Never reviewed.")
    conflict = the_conflict(store, other)
    assert recalled(other, trail=TRAIL) == ["Reviewed."]
    store.conflicts.keep(OPERATOR, conflict.sides[side].id)
    assert (recalled(store), store.conflicts.open(), store.desk.queue(), store.history.verify()) == (
        served,
        [],
        [],
        [],
    )


def test_settings_are_merged_by_key_and_a_clash_is_kept(store, clone):
    other = clone()
    base = (store.path / "config.yaml").read_text()
    commit_by_hand(store, {"config.yaml": base + "notes: shared\n"})
    commit_by_hand(other, {"config.yaml": base + "tool_timeout_secs: 9\n"})
    converge(store, other)
    assert (
        store.conflicts.open(),
        {"notes", "tool_timeout_secs"} <= store._engine.settings().store.keys(),
    ) == (
        [],
        True,
    )

    base = (store.path / "config.yaml").read_text()
    commit_by_hand(store, {"config.yaml": base.replace("secs: 9", "secs: 1")})
    commit_by_hand(other, {"config.yaml": base.replace("secs: 9", "secs: 2") + "later: true\n"})
    conflict = the_conflict(store, other)
    store.conflicts.keep(OPERATOR, next(side.id for side in conflict.sides if "secs: 1" in side.text))
    settings = store._engine.settings().store
    assert (settings["tool_timeout_secs"], settings["later"], store.conflicts.open()) == (1, True, [])
    assert_clean(store.path)


def test_an_uncommitted_edit_is_not_overwritten_by_a_sync(store, clone):
    record = draft(store, "Base.")
    other = clone()
    other.update(AGENT, record.id, "Theirs.")
    other.sync.push(OPERATOR)
    (store.path / record.path).write_text("Mine.")
    assert refusal(store, store.sync.sync, OPERATOR).code == "uncommitted_edit"


def test_a_lost_push_race_is_merged_and_tried_again(store, clone, monkeypatch):
    other, push = clone(), Remote.push
    approved(store, "Ours.")
    approved(other, "Theirs.")

    def after_the_other(*arguments):
        monkeypatch.undo()
        other.sync.push(OPERATOR)
        return push(*arguments)

    monkeypatch.setattr(Remote, "push", after_the_other)
    assert store.sync.push(OPERATOR) == (2, 3, 0)


def test_a_detached_head_is_published_to_the_remotes_branch(store, remote):
    git(store.path, "checkout", "--detach")
    draft(store, "Text.")
    store.sync.push(OPERATOR)
    assert git(remote, "rev-parse", "main") == store.tip


async def test_a_refused_push_is_said_and_made_good_later(cli, store, remote):
    commit_by_hand(store, {"config.yaml": "push_strategy: immediate\n"})
    (hook := remote / "hooks/pre-receive").parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\necho closed for the night >&2; exit 1\n")
    hook.chmod(0o755)
    refused = cli("push", status=1)
    assert ("closed for the night" in refused.err, "records are safe" in refused.err, refused.out) == (
        True,
        True,
        "",
    )
    async with over_stdio(store.path, AGENT) as agent:
        saved = await agent.call("save_thought", content="One.")
        assert (saved["status"], "not pushed" in saved["push_warning"]) == ("ok", True)
        hook.unlink()
        assert "push_warning" not in await agent.call("save_thought", content="Two.")
    assert git(remote, "rev-parse", "main") == store.tip
    cli("approve", saved["thought"]["thought_id"])
    assert git(remote, "rev-parse", "main") == store.tip


async def test_the_tools_and_the_view(store, clone):
    old = approved(store, "Base.")
    other = clone()
    corrected(store, old, "Ours.")
    corrected(other, old, "Theirs.")
    other.sync.push(OPERATOR)
    async with running(store) as ui, over_stdio(store.path, OPERATOR) as operator:
        assert "origin ↑2 ↓0" in ui.screen
        await ui.press("S", "7")
        assert all(text in ui.screen for text in ("Conflicts (1)", "Base.", "+ Ours.", "+ Theirs."))
        assert [each["contested"] for each in (await operator.call("recall"))["thoughts"]] == [True, True]
        assert (await operator.call("conflicts"))["conflicts"][0]["side_b"] == "Theirs."
        await ui.press("j", "a", "y", "u", "y", "s", " And ours.", "ctrl+s", "Both hold.", "enter", "P")
        assert all(text in ui.screen for text in ("No conflicts.", "origin ↑0 ↓0"))
        git(store.path, "remote", "remove", "origin")
        assert (await operator.call("sync"))["status"] == "not_configured"
    assert [text.endswith("And ours.") for text in recalled(store)] == [True]


async def test_the_app_syncs_on_an_interval(store, clone):
    write_machine_settings("sync_interval_secs: 0.3\n")
    other = clone()
    async with running(store) as ui:
        proposed(other, "From elsewhere.")
        other.sync.push(OPERATOR)
        await ui.sees("From elsewhere.")


def test_jj_states_are_explained(cli, store, clone):
    other = clone()
    commit_by_hand(other, {"JJ-CONFLICT-README": "", ".jjconflict-side-0/config.yaml": ""})
    git(other.path, "push", "origin", "HEAD:main")
    assert refusal(store, store.sync.sync, OPERATOR).code == "jj_conflict"
    assert "jj resolve" in cli("pending", "--repo", other.path, status=1).err
    (store.path / ".jj").mkdir()
    (store.path / ".jj/fava-governance-transaction.json").write_text('{"before": {}}')
    assert refusal(store, draft, store, "Text.").code == "jj_journal"
    assert "journal" in cli("doctor", status=1).out


class Wire:
    """`git daemon` on loopback, behind a relay that can cut or stall a connection."""

    def __init__(self, folder):
        self.folder, self.bytes_allowed, self.stalls = folder, None, False
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"git://127.0.0.1:{self.listener.getsockname()[1]}/remote.git"
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.serve, args=[self.listener.accept()[0]], daemon=True).start()

    def serve(self, client):
        near, far = socket.socketpair()
        options = [
            "--inetd",
            "--export-all",
            "--enable=receive-pack",
            f"--base-path={self.folder}",
            "--log-destination=none",
        ]
        with (
            client,
            near,
            subprocess.Popen(["git", "daemon", *options], stdin=far, stdout=far, stderr=subprocess.DEVNULL),
        ):
            far.close()
            threading.Thread(target=self.relay, args=[near, client], daemon=True).start()
            self.relay(client, near)

    def relay(self, source, target):
        passed = 0
        with contextlib.suppress(OSError):
            while (data := source.recv(512)) and (self.bytes_allowed is None or passed < self.bytes_allowed):
                passed += len(data)
                target.sendall(b"" if self.stalls else data)
        for each in (source, target):
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


def test_a_remote_cut_off_in_mid_fetch_or_mid_push_leaves_a_sound_store(store, clone, remote):
    wire = Wire(remote.parent)
    with wire.listener:
        other = clone(url=wire.url)
        for each in (store, other):
            approved(each, random.Random(str(each.path)).randbytes(20_000).hex())
        wire.bytes_allowed = 4000
        assert refusal(other, other.sync.push, OPERATOR).code == "push_failed"
        store.sync.push(OPERATOR)
        assert refusal(other, other.sync.sync, OPERATOR).code == "fetch_failed"
        wire.bytes_allowed, wire.stalls = None, True
        write_machine_settings("sync_timeout_secs: 0.5\n")
        assert "no answer" in refusal(other, other.sync.sync, OPERATOR).message
        wire.stalls = False
        write_machine_settings("")
        converge(store, other)
    assert len(recalled(other)) == 2


KILLED_AT = """
import os, signal, sys
from store import Actor, Store
from store.git import journal, remote, staging, working_files
path, owner, name, when = sys.argv[1:]
original = getattr(eval(owner), name)
def dying(*arguments, **named):
    if when == "after":
        original(*arguments, **named)
    os.kill(os.getpid(), signal.SIGKILL)
store = Store.open(path)
setattr(eval(owner), name, dying)
store.sync.push(Actor("operator", operator=True))
"""
STEPS = [
    ("remote.Remote", "fetch", "after"),
    ("journal.Journal", "write", "after"),
    ("working_files.WorkingFiles", "follow", "before"),
    ("working_files.WorkingFiles", "_write", "after"),
    ("staging.StagingArea", "install", "before"),
    ("remote.Remote", "push", "before"),
    ("remote.Remote", "push", "after"),
]


def test_a_kill_at_each_step_of_a_sync_mends_itself(store, clone):
    other = clone()
    for number, step in enumerate(STEPS):
        approved(store, f"Ours {number}")
        approved(other, f"Theirs {number}", trail=f"trail{number}")
        other.sync.push(OPERATOR)
        assert (
            subprocess.run([sys.executable, "-c", KILLED_AT, store.path, *step], check=False).returncode == -9
        )
        with Store.open(store.path):
            assert_clean(store.path)
    converge(store, other)
    assert len(recalled(other)) == 2 * len(STEPS)


@pytest.mark.parametrize("kind", ["fork", "edit"])
def test_opposite_resolutions_open_the_conflict_again(store, clone, kind):
    record = (approved if kind == "fork" else draft)(store, "Base.")
    other = clone()
    for each, text in ((store, "Ours."), (other, "Theirs.")):
        corrected(each, record, text) if kind == "fork" else each.update(AGENT, record.id, text)
    conflict = the_conflict(store, other)
    for each, side in zip((store, other), conflict.sides, strict=True):
        each.conflicts.keep(OPERATOR, side.id)
    assert_either_order_agrees(store, other)
    converge(store, other)
    assert [each.key for each in store.conflicts.open()] == [conflict.key]


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1), (1, 2, 0)])
def test_a_rejection_counts_whatever_the_order_of_syncs(store, clone, order):
    record = proposed(store, "Text.")
    stores = [store, clone("second"), clone("third")]
    stores[0].approve(OPERATOR, record.id)
    stores[1].reject(OPERATOR, record.id, reason="No.")
    stores[2].approve(Actor("aa", operator=True), record.id)
    converge(*(stores[each] for each in order))
    assert store.conflicts.contested() == {record.id}
