"""An author takes back its own pending draft."""

# ruff: noqa: F811

import pytest

from store import State
from tests.context.support import with_old_withdrawal
from tests.federation.conftest import clone, remote  # noqa: F401
from tests.federation.support import converge
from tests.review.conftest import model  # noqa: F401
from tests.server.clients import over_stdio
from tests.support import AGENT, OPERATOR, OTHER, approved, proposed, recalled, refusal, state, successor


async def test_it_needs_no_verdict_and_is_not_one(store, project):
    binding, twin = approved(store, "Use UTC."), proposed(store, "No raw SQL.", by=OTHER)
    async with over_stdio(store.path, AGENT, cwd=project) as agent:
        saved = await agent.call("memory_save", content="No raw SQL.", type="decision")
        assert (await agent.call("memory_forget", id=twin.id))["code"] == "not_found"
        gone = await agent.call("memory_forget", id=saved["id"], reason="I was wrong.")
        assert (gone["outcome"], gone["state"], gone["binds"]) == ("deleted", "withdrawn", False)
        assert [(row.draft.id, row.twins) for row in store.desk.queue()] == [(twin.id, ())]
        last = store.history.log(limit=1)[0]
        assert (last.role, last.decided_by) == ("agent", None)
        assert last.reason == "Withdrawn by its author. I was wrong."
        assert store.history.verify() == []

        again = await agent.call("memory_save", content="No raw SQL.", type="decision")
        assert (again["outcome"], again["state"]) == ("saved", "proposed")
        asked = await agent.call("memory_forget", id=binding.id)
        assert (asked["outcome"], asked["binds"]) == ("requested", True)
        assert "fava-tui" not in asked["text"]


def test_what_it_would_have_replaced_stays_and_a_later_draft_can_still_replace_it(store):
    current = approved(store, "Wait 30 seconds.")
    first = successor(store, current, "Wait 60 seconds.")
    second = successor(store, first, "Wait 90 seconds.")
    store.request_repeal(AGENT, first.id)
    assert recalled(store) == ["Wait 30 seconds."]
    store.approve(OPERATOR, second.id)
    assert recalled(store) == ["Wait 90 seconds."]


def test_an_older_stores_request_is_never_taken_for_a_proposal(store):
    record = with_old_withdrawal(store, proposed(store, "No raw SQL."))
    assert refusal(store, store.approve, OPERATOR, record.id).code == "withdrawn"
    store.request_repeal(OPERATOR, record.id)
    assert store.desk.queue() == []
    store.history.undo(OPERATOR, store.tip)
    assert state(store, record) is State.PROPOSED


def test_it_does_not_wipe_out_an_operators_undo(store, model):
    model.reviews(store)
    record = proposed(store, "Bad.")
    store.history.undo(OPERATOR, store.tip)
    store.request_repeal(AGENT, record.id)
    assert proposed(store, "Bad.").state is State.PROPOSED


@pytest.mark.parametrize("approves", [True, False])
def test_a_verdict_given_meanwhile_on_another_machine_stands(store, clone, approves):
    record = proposed(store, "No raw SQL.")
    other = clone()
    store.request_repeal(AGENT, record.id)
    [decided] = (
        other.approve(OPERATOR, record.id) if approves else other.reject(OPERATOR, record.id, reason="No.")
    )
    converge(store, other)
    assert state(store, record) is decided.state
