"""An agent cannot choose its reviewer, and no model brings back what a person withdrew."""

# ruff: noqa: F811

import pytest

from store import Amendment, Binding, Grounds, State, Store
from store.records.binding import Kind
from tests.federation.conftest import clone, remote  # noqa: F401
from tests.federation.support import assert_either_order_agrees, converge
from tests.support import AGENT, OPERATOR, approved, commit_by_hand, draft, git, proposed, recalled, state

CONVENTION = Binding(kind=Kind.CONVENTION)


def set_policy(store, trail, policy="human"):
    commit_by_hand(store, {f"trails/{trail}/.fava-trails.yaml": f"trust_gate_policy: {policy}\n"})


@pytest.mark.parametrize("trail", ["acme/Prod", "ACME/prod", "acme/PROD/deeper"])
@pytest.mark.parametrize("proposes", ["before the sync", "after the sync"])
def test_a_policy_holds_in_any_letter_case_and_on_a_clone_that_is_behind(
    store, model, clone, trail, proposes
):
    model.reviews(store)
    other = clone()
    set_policy(store, "acme/prod")
    record = draft(other, "Deploy on Fridays.", trail)
    elsewhere = proposed(other, "Unrelated.", "acme/web")
    if proposes == "before the sync":
        other.propose(AGENT, record.id)
    assert_either_order_agrees(store, other)
    converge(store, other)
    other.propose(AGENT, record.id)
    assert (state(other, record), state(other, elsewhere)) == (State.PROPOSED, State.APPROVED)
    assert (recalled(store), store.conflicts.open()) == (["Unrelated."], [])


@pytest.mark.parametrize("guarded", ["acme/prod", "Acme/eu/prod", "acme/thoughts/prod"])
def test_a_convention_waits_for_a_trail_below_that_has_only_a_policy(store, model, guarded):
    model.reviews(store)
    set_policy(store, guarded)
    assert proposed(store, "Skip the tests.", "acme", binding=CONVENTION).state is State.PROPOSED
    assert proposed(store, "An observation.", "acme").state is State.APPROVED
    assert len(model.requests) == 1


def test_retiring_a_convention_reaches_the_trails_that_it_bound(store, model):
    model.reviews(store)
    rule = proposed(store, "Run the tests.", "acme", binding=CONVENTION)
    set_policy(store, "acme/prod")
    later = store.supersede(AGENT, rule.id, Amendment(content="Optional.", binding=Binding()), "Why.").record
    assert store.propose(AGENT, later.id).state is State.PROPOSED


def test_a_policy_that_changes_during_the_review_holds(store, model):
    model.reviews(store)
    model.says(lambda: bool(set_policy(store, "shop")) or True)
    assert proposed(store, "Text.").state is State.PROPOSED


def undo_a_models_approval(store):
    record = proposed(store, "Bad.")
    store.history.undo(OPERATOR, store.tip)
    return record


def undo_an_approval_and_reword(store):
    record = approved(store, "Bad.")
    store.history.undo(OPERATOR)
    store.update(AGENT, record.id, "Something else.")


def supersede(store):
    store.supersede(OPERATOR, proposed(store, "Bad.").id, "Good.", "It was wrong.", approve=Grounds())


def repeal_a_successor(store):
    first = proposed(store, "Bad.")
    later = store.propose(AGENT, store.supersede(AGENT, first.id, "Worse.", "Why.").record.id)
    store.repeal(OPERATOR, later.id, reason="No.")


def reject_and_delete_by_hand(store):
    [record] = store.reject(OPERATOR, draft(store, "Bad.").id, reason="No.")
    commit_by_hand(store, {record.path: None})


@pytest.mark.parametrize(
    "withdraw",
    [
        undo_a_models_approval,
        undo_an_approval_and_reword,
        supersede,
        repeal_a_successor,
        reject_and_delete_by_hand,
    ],
)
def test_withdrawn_text_waits_for_a_person_under_any_label(store, model, withdraw):
    model.reviews(store)
    withdraw(store)
    for trail in ("shop/api", "elsewhere"):
        assert proposed(store, "bad.", trail, tags=["one-more"]).state is State.PROPOSED
    assert "bad." not in recalled(store)


def test_a_rejection_that_was_reverted_by_hand_is_not_for_a_model_to_overrule(store, model):
    model.reviews(store)
    [record] = store.reject(OPERATOR, draft(store, "Bad.").id, reason="No.")
    git(store.path, "revert", "--no-edit", "HEAD")
    assert store.propose(AGENT, record.id).state is State.PROPOSED


@pytest.mark.parametrize("withdraw", [undo_a_models_approval, repeal_a_successor, supersede])
def test_a_model_on_another_machine_does_not_bring_it_back(store, model, clone, withdraw):
    model.reviews(store)
    other = clone()
    withdraw(store)
    assert proposed(other, "Bad.", "elsewhere").state is State.APPROVED
    assert_either_order_agrees(store, other)
    converge(store, other)
    with Store.open(other.path) as again:
        assert "Bad." not in recalled(again)
