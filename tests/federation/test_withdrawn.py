"""Withdrawn stays withdrawn: through syncs, undos, and a person's own Git commands."""

import shutil

import pytest

from store import Amendment, Grounds, State, Store
from tests.federation.support import assert_either_order_agrees, converge, merge_with_git
from tests.support import (
    AGENT,
    OPERATOR,
    approved,
    assert_clean,
    commit_by_hand,
    corrected,
    draft,
    git,
    proposed,
    recalled,
    record_file,
    refusal,
    state,
)
from tests.ui.driver import running


def replaced(store, record, text, **more):
    return store.supersede(OPERATOR, record.id, text, "It changed.", approve=Grounds(), **more).record


def served_afresh(store):
    """What a new clone would serve, which has only the commits to go by."""
    shutil.rmtree(store.path / ".git/fava-tui")
    with Store.open(store.path) as again:
        return recalled(again)


def settle(store, answer):
    assert store.conflicts.open()
    while conflicts := store.conflicts.open():
        store.conflicts.keep(OPERATOR, f"{conflicts[0].subject[:8]}-{answer}")
    assert_clean(store.path)


def test_an_undo_holds_against_a_request_made_elsewhere(store, clone):
    new = replaced(store, approved(store, "Old."), "New.")
    other = clone()
    store.history.undo(OPERATOR)
    other.request_repeal(AGENT, new.id, "Wrong.")
    assert_either_order_agrees(store, other)
    converge(store, other)
    assert (recalled(other), other.conflicts.open(), other.history.verify()) == (["Old."], [], [])


@pytest.mark.parametrize("merged_first", [(), ("ours",), ("theirs",), ("ours", "theirs")])
@pytest.mark.parametrize("older", ["ours", "theirs"])
def test_undoing_one_side_of_a_fork_leaves_the_other(store, clone, merged_first, older):
    old = approved(store, "Old.")
    sides = {"ours": store, "theirs": clone()}
    for name in sorted(sides, key=lambda name: name != older):
        replaced(sides[name], old, name)
    mine = store.tip
    if "ours" in merged_first:
        sides["theirs"].sync.push(OPERATOR)
        store.sync.sync(OPERATOR)
    if "theirs" in merged_first:
        store.sync.push(OPERATOR)
        sides["theirs"].sync.sync(OPERATOR)
    store.history.undo(OPERATOR, mine)
    assert "Old." not in recalled(store) or "ours" not in merged_first
    converge(*sides.values())
    assert (recalled(store), store.conflicts.open(), store.history.verify()) == (["theirs"], [], [])


@pytest.mark.parametrize(("answer", "served"), [("restore", []), ("accept", ["Text."])])
@pytest.mark.parametrize("moves", [1, 2])
def test_a_repeal_and_a_move_of_the_same_text_are_a_conflict(store, clone, answer, served, moves):
    record = moved = approved(store, "Text.")
    other = clone()
    store.repeal(OPERATOR, record.id, reason="False.")
    for number in range(moves):
        moved = replaced(other, moved, Amendment(), trail=f"elsewhere{number}")
        other.sync.push(OPERATOR)
        store.sync.sync(OPERATOR)
    converge(store, other)
    assert (recalled(store), recalled(other), served_afresh(store)) == ([], [], [])
    settle(other, answer)
    converge(store, other)
    assert (recalled(store), store.conflicts.open(), store.history.verify()) == (served, [], [])


def test_a_repeal_that_was_undone_and_given_again_outweighs_an_undo(store, clone):
    record = approved(store, "Text.")
    store.repeal(OPERATOR, record.id, reason="False.")
    other = clone()
    for each in (store, other):
        each.history.undo(OPERATOR)
    other.repeal(OPERATOR, record.id, reason="False after all.")
    converge(store, other)
    assert (recalled(store), store.conflicts.open()) == ([], [])


def repeal(store):
    record = approved(store, "Bad.")
    store.repeal(OPERATOR, record.id, reason="False.")
    return []


def supersession(store):
    replaced(store, approved(store, "Bad."), "Good.")
    return ["Good."]


def undone_approval(store):
    approved(store, "Bad.")
    store.history.undo(OPERATOR)
    return []


def merge_that_keeps_the_older_side(store):
    git(store.path, "checkout", "--quiet", "-b", "older", "HEAD~1")
    commit_by_hand(store, {"NOTES.md": "Unrelated."})
    merge_with_git(store, "main", "-s", "ours")
    git(store.path, "checkout", "--quiet", "-B", "main")


def revert(store):
    git(store.path, "revert", "--no-edit", "HEAD")


def delete_and_put_back(store):
    earlier = git(store.path, "rev-parse", "HEAD~1")
    git(store.path, "rm", "-r", "--quiet", "trails/shop")
    git(store.path, "commit", "--message", "Start again")
    git(store.path, "checkout", earlier, "--", "trails")
    git(store.path, "commit", "--message", "Take the old files")


@pytest.mark.parametrize("answer", ["restore", "accept"])
@pytest.mark.parametrize("by_hand", [merge_that_keeps_the_older_side, revert, delete_and_put_back])
@pytest.mark.parametrize("withdraw", [repeal, supersession, undone_approval])
def test_no_git_command_brings_text_back_until_an_operator_accepts(store, withdraw, by_hand, answer):
    as_decided = withdraw(store)
    assert recalled(store) == as_decided
    by_hand(store)
    assert (recalled(store), served_afresh(store)) == ([], [])
    assert store.history.verify()
    settle(store, answer)
    assert recalled(store) == served_afresh(store) == (as_decided if answer == "restore" else ["Bad."])


def test_undoing_an_answer_asks_the_question_again(store):
    repeal(store)
    revert(store)
    for answer in ("accept", "restore"):
        settle(store, answer)
        store.history.undo(OPERATOR)
        assert (recalled(store), len(store.conflicts.open())) == ([], 1)


def test_once_restored_a_repeal_can_still_be_undone(store):
    repeal(store)
    repealing = store.tip
    revert(store)
    settle(store, "restore")
    store.history.undo(OPERATOR, repealing)
    assert (recalled(store), store.conflicts.open()) == (["Bad."], [])


def test_a_person_who_takes_their_own_commit_back_leaves_nothing_to_settle(store):
    repeal(store)
    revert(store)
    assert len(store.conflicts.open()) == 1
    revert(store)
    assert (recalled(store), store.conflicts.open()) == ([], [])
    git(store.path, "reset", "--hard", "HEAD~1")
    assert (recalled(store), len(store.conflicts.open())) == ([], 1)


@pytest.mark.parametrize("damage", [None, "---\nnot: [closed"])
def test_losing_a_successor_does_not_bring_back_what_it_replaced(store, damage):
    new = corrected(store, approved(store, "Bad."), "Good.")
    commit_by_hand(store, {new.path: damage})
    assert (recalled(store), served_afresh(store)) == ([], [])
    settle(store, "restore")
    assert recalled(store) == ["Good."]


def test_a_copy_by_hand_of_a_repealed_text_is_not_served(store):
    repeal(store)
    commit_by_hand(store, record_file("COPY", "bad.", trail="other") | record_file("FRESH", "Another text."))
    assert recalled(store) == served_afresh(store) == ["Another text."]


def test_ordinary_work_by_hand_raises_no_conflict(store, clone):
    kept, pending = approved(store, "Kept."), draft(store, "Pending.")
    repeal(store)
    other = clone()
    approved(other, "From elsewhere.")
    corrected(other, kept, "Corrected elsewhere.")
    commit_by_hand(store, {pending.path: None, "NOTES.md": "Unrelated."})
    approved(store, "From here.")
    git(store.path, "fetch", other.path, "HEAD")
    merge_with_git(store, "FETCH_HEAD")
    git(store.path, "mv", "trails/shop", "trails/market")
    git(store.path, "commit", "--message", "Rename a trail")
    assert (store.conflicts.open(), "Bad." in recalled(store), len(recalled(store))) == ([], False, 3)


def test_our_own_actions_are_still_ours_after_a_rebase(store, clone):
    other = clone()
    approved(other, "From elsewhere.")
    repeal(store)
    store.history.undo(OPERATOR)
    git(store.path, "pull", "--rebase", other.path, "HEAD")
    assert (sorted(recalled(store)), store.conflicts.open()) == (["Bad.", "From elsewhere."], [])


def test_an_undo_does_not_bring_back_the_side_that_lost_a_fork(store, clone):
    old = approved(store, "Old.")
    other = clone()
    ours = corrected(store, old, "Ours.")
    approval = store.tip
    corrected(other, old, "Theirs.")
    converge(store, other)
    other.conflicts.keep(OPERATOR, ours.id)
    store.history.undo(OPERATOR, approval)
    converge(store, other)
    assert recalled(store) == ["Ours."]
    assert refusal(store, store.history.undo, OPERATOR, approval).code in ("built_on", "already_undone")


async def test_the_operator_is_told_everywhere_and_restores_with_one_key(cli, store):
    repeal(store)
    revert(store)
    [conflict] = cli("conflicts", "--json").json
    [record] = conflict["records"]
    assert (conflict["kind"], state(store, store.get(OPERATOR, record["thought_id"]))) == (
        "commit",
        State.REVIVED,
    )
    assert "It had been repealed" in cli("conflicts").out
    assert "conflict" in cli("doctor", status=1).out
    assert record["thought_id"] in cli("verify", status=1).out
    assert "conflicts" in cli("approve", record["thought_id"], status=1).err
    async with running(store) as ui:
        assert "Conflicts (1)" in ui.screen
        await ui.press("7")
        assert "Restore the verdicts" in ui.screen
        await ui.press("a")
        assert "No conflicts." in ui.screen
    assert store.get(OPERATOR, record["thought_id"]).state is State.REPEALED


def test_a_digest_holds_under_any_part_of_the_id(store):
    record = proposed(store, "As read.")
    store.update(AGENT, record.id, "Changed.")
    for named in (record.short_id, record.id, record.id[:20].lower()):
        for key in (record.short_id, record.id.lower(), record.id[:20]):
            assert (
                refusal(store, store.approve, OPERATOR, named, seen={key: record.digest}).code
                == "draft_changed"
            )


def test_a_trail_cannot_take_a_files_name(store):
    assert refusal(store, draft, store, "Text.", "acme/Trust-Gate-Prompt.md/deeper").code == "invalid_trail"


@pytest.mark.parametrize("first", [0, 1])
def test_a_file_and_a_trail_of_one_name_do_not_stop_a_sync(store, clone, first):
    other, name = clone(), "acme/trust-gate-prompt.md"
    commit_by_hand(store, record_file("OLD", "A draft.", trail=name, validation_status="proposed"))
    commit_by_hand(other, {f"trails/{name}": "Be strict."})
    assert_either_order_agrees(store, other)
    converge(*((store, other) if first else (other, store)))
    [conflict] = other.conflicts.open()
    other.conflicts.keep(OPERATOR, conflict.sides[0].id)
    converge(store, other)
    assert (store.path / "trails" / name).read_text() == "Be strict."
    assert [(row.draft.title, row.draft.trail) for row in store.desk.queue()] == [("A draft.", f"{name}-1")]


def test_a_verdict_that_a_person_dropped_and_put_back_can_still_be_undone(store):
    repeal(store)
    repealing = store.tip
    revert(store)
    revert(store)
    store.history.undo(OPERATOR, repealing)
    assert (recalled(store), served_afresh(store), store.conflicts.open()) == (["Bad."], ["Bad."], [])


@pytest.mark.parametrize("attempt", range(3))
@pytest.mark.parametrize("merged_by", ["sync", "a merge that keeps the approval"])
def test_an_undo_holds_after_clones_have_merged_each_other_crosswise(store, clone, merged_by, attempt):
    """Which of the two bases Git prefers depends on their ids, so one attempt would not show a fault."""
    record = draft(store, "Bad.")
    other = clone()
    store.approve(OPERATOR, record.id)
    draft(other, "Unrelated.")
    for here, there in ((store, other), (other, store)):
        git(here.path, "fetch", there.path, "HEAD:refs/heads/theirs")
    for here in (store, other):
        merge_with_git(here, "theirs")
    store.history.undo(OPERATOR)
    if merged_by != "sync":
        git(other.path, "fetch", store.path, "HEAD")
        merge_with_git(other, "FETCH_HEAD", "-s", "ours")
    converge(store, other)
    assert (recalled(store), len(store.conflicts.open())) == ([], merged_by != "sync")


def test_undoing_ones_own_repeal_leaves_another_persons(store, clone):
    record = approved(store, "Bad.")
    other = clone()
    for each in (store, other):
        each.repeal(OPERATOR, record.id, reason=f"False, says {each.path.name}.")
    store.sync.push(OPERATOR)
    other.sync.sync(OPERATOR)
    store.history.undo(OPERATOR)
    converge(store, other)
    assert recalled(store) == []


@pytest.mark.parametrize(("side", "served"), [(0, ["Text."]), (1, [])])
def test_a_repeal_and_an_approval_of_a_copy_are_a_conflict(store, clone, side, served):
    record = approved(store, "Text.")
    other = clone()
    store.repeal(OPERATOR, record.id, reason="False.")
    copy = approved(other, "Text.", "elsewhere")
    assert_either_order_agrees(store, other)
    converge(store, other)
    [conflict] = store.conflicts.open()
    assert store.conflicts.contested() == {copy.id}
    store.conflicts.keep(OPERATOR, conflict.sides[side].id)
    assert (recalled(store), store.conflicts.open()) == (served, [])


def test_a_contested_text_stays_contested_when_it_is_moved(store, clone):
    record = proposed(store, "Text.")
    other = clone()
    store.approve(OPERATOR, record.id)
    other.reject(OPERATOR, record.id, reason="No.")
    converge(store, other)
    moved = replaced(store, record, Amendment(), trail="elsewhere")
    assert store.conflicts.contested() == {moved.id}
    store.conflicts.keep(OPERATOR, moved.id)
    assert (recalled(store), store.conflicts.open()) == (["Text."], [])


def test_a_draft_whose_rejection_was_reverted_is_approved_only_once_that_is_accepted(store):
    [record] = store.reject(OPERATOR, draft(store, "Text.").id, reason="No.")
    revert(store)
    assert "conflicts" in refusal(store, store.approve, OPERATOR, record.id).next_step
    settle(store, "accept")
    store.approve(OPERATOR, record.id)
    assert recalled(store) == ["Text."]
