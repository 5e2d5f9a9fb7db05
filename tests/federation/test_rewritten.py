"""A person's Git commands can keep our commit messages, move HEAD, or merge in our place."""

import unicodedata

import pytest

from store import State
from tests.federation.support import merge_with_git
from tests.review.conftest import model  # noqa: F401
from tests.support import (
    OPERATOR,
    approved,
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

# ruff: noqa: F811


@pytest.fixture(autouse=True)
def the_operator_is_gits_user(store):
    """An amend within the same second then has the author and the committer that our commits have."""
    git(store.path, "config", "user.name", OPERATOR.name)
    git(store.path, "config", "user.email", "person@example.invalid")


def as_operator(store, *arguments):
    return git(store.path, "-c", f"user.name={OPERATOR.name}", *arguments, check=False)


def answer(store, how):
    [conflict] = store.conflicts.open()
    store.conflicts.keep(OPERATOR, f"{conflict.subject[:8]}-{how}")


def test_an_amended_approval_is_not_taken_for_ours(store):
    bad, approval = approved(store, "Bad."), store.tip
    store.repeal(OPERATOR, bad.id, reason="False.")
    approved(store, "Good.")
    git(store.path, "checkout", approval, "--", bad.path)
    as_operator(store, "commit", "--amend", "--no-edit")
    assert (recalled(store), len(store.conflicts.open())) == (["Good."], 1)


@pytest.mark.parametrize("picked", ["the approval", "the undo of a repeal", "an approval that was undone"])
def test_an_old_action_does_not_count_again_when_it_is_picked(store, picked):
    bad, commit = store.approve(OPERATOR, proposed(store, "Bad.").id)[0], store.tip
    if picked == "the undo of a repeal":
        store.repeal(OPERATOR, bad.id, reason="False.")
        store.history.undo(OPERATOR)
        commit = store.tip
    store.history.undo(OPERATOR) if "undone" in picked else store.repeal(
        OPERATOR, bad.id, reason="False indeed."
    )
    before = store.tip
    as_operator(store, "cherry-pick", "-X", "theirs", commit)
    assert (store.tip != before, recalled(store), len(store.conflicts.open())) == (True, [], 1)


def test_a_rebase_that_overrides_a_rejection_is_a_conflict(store, clone):
    record = proposed(store, "Bad.")
    other = clone()
    other.reject(OPERATOR, record.id, reason="No.")
    store.approve(OPERATOR, record.id)
    as_operator(store, "pull", "--rebase", "-X", "theirs", other.path, "HEAD")
    assert (recalled(store), len(store.conflicts.open())) == ([], 1)


def test_a_clean_rebase_of_a_change_of_mind_is_no_conflict(store, clone):
    other = clone()
    draft(other, "Unrelated.")
    record = approved(store, "Good.")
    store.history.undo(OPERATOR)
    store.approve(OPERATOR, record.id)
    as_operator(store, "pull", "--rebase", other.path, "HEAD")
    assert (recalled(store), store.conflicts.open(), len(store.desk.queue())) == (["Good."], [], 1)


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
@pytest.mark.parametrize("person", ["repeals the text", "sets a policy"])
def test_a_models_approval_does_not_get_past_a_person_by_git_pull(store, clone, model, person, how):
    model.reviews(store)
    other = clone()
    if person == "sets a policy":
        commit_by_hand(other, {"trails/Acme/Prod/.fava-trails.yaml": "trust_gate_policy: human\n"})
    else:
        other.repeal(OPERATOR, approved(other, "Bad.").id, reason="False.")
    record = proposed(store, "Bad.", "acme/prod")
    assert proposed(store, "Fine.", "acme/web").state is record.state is State.APPROVED
    as_operator(store, "pull", "--no-edit", how, other.path, "HEAD")
    assert recalled(store) == ["Fine."]
    answer(store, "restore")
    assert (state(store, record), store.conflicts.open()) == (State.PROPOSED, [])


def test_accepting_a_deletion_brings_nothing_back_and_can_be_undone(store):
    new = corrected(store, approved(store, "Bad."), "Good.")
    approved(store, "Unrelated.")
    commit_by_hand(store, {new.path: None})
    answer(store, "accept")
    assert (recalled(store), store.conflicts.open()) == (["Unrelated."], [])
    store.history.undo(OPERATOR)
    assert (recalled(store), len(store.conflicts.open())) == (["Unrelated."], 1)


def test_a_repeal_outlasts_its_file(store, model):
    bad, approval = approved(store, "Bad."), store.tip
    store.repeal(OPERATOR, bad.id, reason="False.")
    commit_by_hand(store, {bad.path: None})
    answer(store, "accept")
    model.reviews(store)
    assert proposed(store, "Bad.").state is State.PROPOSED
    git(store.path, "checkout", approval, "--", bad.path)
    git(store.path, "commit", "--message", "Take the old file")
    assert recalled(store) == []


@pytest.mark.parametrize("disguise", ["Caf\u200bé is open.", unicodedata.normalize("NFD", "Café is open.")])
def test_a_model_does_not_approve_withdrawn_text_in_another_encoding(store, model, disguise):
    store.repeal(OPERATOR, approved(store, "Café is open.").id, reason="False.")
    model.reviews(store)
    assert proposed(store, disguise).state is State.PROPOSED


@pytest.mark.parametrize("how", ["an edit of the successor", "a copy"])
def test_superseded_text_does_not_return_by_hand(store, how):
    new = corrected(store, approved(store, "Bad."), "Good.")
    edited = {new.path: (store.path / new.path).read_text().replace("Good.", "Bad.")}
    commit_by_hand(store, record_file("COPY", "Bad.") if how == "a copy" else edited)
    assert "Bad." not in recalled(store)
    answer(store, "restore")
    assert (recalled(store), store.conflicts.open()) == (["Good."], [])


def test_a_merge_that_drops_a_proposal_is_a_conflict(store, clone):
    other = clone()
    record = proposed(other, "In flight.")
    draft(store, "Unrelated.", "elsewhere")
    git(store.path, "fetch", other.path, "HEAD")
    merge_with_git(store, "FETCH_HEAD", "-s", "ours")
    answer(store, "restore")
    assert state(store, record) is State.PROPOSED


@pytest.mark.parametrize("detour", ["checkout", "rebase"])
def test_agents_are_served_the_branch_while_a_person_is_away_from_it(store, clone, detour):
    bad, other = approved(store, "Bad."), clone()
    commit_by_hand(other, {"NOTES.md": "Theirs."})
    commit_by_hand(store, {"NOTES.md": "Ours."})
    store.repeal(OPERATOR, bad.id, reason="False.")
    if detour == "checkout":
        for step in ("HEAD~2", "main~1"):
            git(store.path, "checkout", step)
    else:
        assert "conflict" in as_operator(store, "pull", "--rebase", other.path, "HEAD")
    assert (recalled(store), refusal(store, draft, store, "Text.").code) == ([], "git_operation_unfinished")
    git(store.path, *(("checkout", "main") if detour == "checkout" else ("rebase", "--abort")))
    assert (draft(store, "Text.").state, recalled(store)) == (State.DRAFT, [])
