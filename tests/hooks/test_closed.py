"""A closed hook refuses what it guards whenever it cannot run, and never stops an operator."""

import pytest

from store import Grounds, State, Store
from tests.hooks.support import configure, install, save, source, trust
from tests.server.clients import over_stdio
from tests.support import AGENT, OPERATOR, approved, commit_by_hand, draft, git, recalled, refusal

FILE = "hooks/hook0.py"
GUARD = "def before_save(event): pass\ndef before_propose(event): pass\n"
HIDES = "def on_recall(event): return RecallSelect([])\n"
FAULTS = {
    "a comment": lambda code: {FILE: source(code) + "# Why.\n"},
    "emptied": lambda code: {FILE: ""},
    "a new sibling": lambda code: {"hooks/other.py": ""},
    "deleted": lambda code: {FILE: None},
    "unreadable settings": lambda code: {"config.yaml": "hooks: [oops"},
    "a misspelt key": lambda code: {"config.yaml": f"hooks: [{{path: {FILE}, fail-mode: closed}}]"},
    "a misspelt path": lambda code: {"config.yaml": f"hooks: [{{pth: {FILE}, fail_mode: closed}}]"},
    "no mapping": lambda code: {"config.yaml": f"hooks: ['{FILE} closed']"},
}


@pytest.mark.parametrize("fault", FAULTS)
def test_what_it_guarded_is_refused_until_it_is_mended(store, fault):
    approved(store, "Hidden.")
    pending = draft(store, "Pending.")
    install(store, GUARD + HIDES, fail_mode="closed")
    with Store.open(store.path) as later:
        commit_by_hand(store, FAULTS[fault](GUARD + HIDES))
        for call in (
            lambda: save(later),
            lambda: later.update(AGENT, pending.id, "Changed."),
            lambda: later.propose(AGENT, pending.id),
            lambda: recalled(later),
        ):
            assert refusal(later, call).code == "hook_failed"
        assert later.checks.hooks.check()
        git(store.path, "revert", "--no-edit", "HEAD")
        assert (save(later).is_new, recalled(later)) == (True, [])


@pytest.mark.parametrize("fault", ["a comment", "deleted", "a misspelt path"])
def test_an_operator_still_decides_and_syncs_and_unguarded_reads_go_on(store, tmp_path, fault):
    git(tmp_path, "init", "--quiet", "--bare", "remote")
    git(store.path, "remote", "add", "origin", str(tmp_path / "remote"))
    one, two, three = (draft(store, text) for text in ("One.", "Two.", "Three."))
    install(store, GUARD, fail_mode="closed")
    commit_by_hand(store, FAULTS[fault](GUARD))
    store.approve(OPERATOR, one.id)
    assert store.proposals.propose(OPERATOR, two.id, approve=Grounds()).record.state is State.APPROVED
    store.reject(OPERATOR, three.id, reason="No.")
    store.repeal(OPERATOR, two.id, reason="No.")
    store.supersede(OPERATOR, one.id, "Better.", "Why.", approve=Grounds())
    store.sync.sync(OPERATOR)
    store.sync.push(OPERATOR)
    assert (recalled(store), store.tip in git(store.path, "ls-remote", "origin")) == (["Better."], True)
    assert refusal(store, save, store, by=OPERATOR).code == "hook_failed"


def test_only_the_named_points_are_refused(store):
    install(store, GUARD + HIDES, fail_mode="closed", points=["before_propose"], trusted=False)
    record = save(store).record
    assert "fava-tui trust" in refusal(store, store.propose, AGENT, record.id).next_step
    assert recalled(store) == []


def test_a_hook_that_no_longer_guards_recall_is_forgotten_once_that_is_trusted(store):
    install(store, HIDES, fail_mode="closed")
    install(store, GUARD, fail_mode="closed", trusted=False)
    assert refusal(store, recalled, store).code == "hook_failed"
    trust(store)
    save(store)
    commit_by_hand(store, {FILE: None})
    assert recalled(store) == []


def test_a_closed_built_in_does_not_run_without_its_untrusted_settings(store):
    entry = {"module": "fava_trails.protocols.rlm", "config": {"min_mapper_output_chars": "${LEAST}"}}
    configure(store, entry | {"fail_mode": "closed"}, trusted=False)
    assert "not trusted" in refusal(store, save, store).message


async def test_a_server_starts_refuses_and_follows_trust(store):
    install(store, GUARD, fail_mode="closed", trusted=False)
    async with over_stdio(store.path, AGENT) as agent:
        refused = await agent.call("save_thought", content="Text.")
        assert (refused["code"], "fava-tui trust" in refused["hint"]) == ("hook_failed", True)
        trust(store)
        assert (await agent.call("save_thought", content="Text."))["status"] == "ok"
