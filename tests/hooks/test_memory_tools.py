"""Hooks, as the calls behind the `memory_` tools meet them."""

import pytest

from store import Binding, Caller, Details, NotAllowedError, State
from store.writing.notes import NoteFields
from tests.hooks.support import codes, install
from tests.support import AGENT, TRAIL, approved, git

FILE = "src/cache.py"
COUNTS_SAVES = """
    saves = []

    def before_save(event):
        saves.append(event.thought.thought_id)
        return Annotate({"saves": len(saves)})
"""


def about_the_file(store):
    binding = Binding(kind="decision", files=(FILE,))
    return approved(store, "Cache by key.", binding=binding, evidence=["commit:9f2c1ab"])


def commits(store):
    return int(git(store.path, "rev-list", "--count", "HEAD"))


def test_a_rerank_does_not_put_notes_before_decisions(store):
    decision = about_the_file(store)
    for number in range(10):
        store.memory.save_note(
            AGENT, TRAIL, NoteFields(content=f"Cache {number} " + "word " * 60, files=[FILE])
        )

    def read():
        pack = store.memory.pack(AGENT, TRAIL, [FILE], budget_tokens=500)
        found = (pack.items, store.memory.context(AGENT, TRAIL, [FILE]).matches)
        return [
            [each.id for each in hits] for hits in (*found, store.memory.recall(AGENT, TRAIL, "cache key"))
        ]

    before = read()
    install(store, "def on_recall(event): return RecallSelect([r.thought_id for r in event.results][::-1])")
    assert read() == before
    assert [ids[0] for ids in before] == [decision.id] * 3


def test_the_limit_is_filled_with_what_hooks_let_through(store):
    for text in ("Cache by key.", "Cache by name.", "Cache by date."):
        approved(store, text)
    last = store.memory.recall(AGENT, TRAIL, "cache")[2].id
    install(store, f"def on_recall(event): return RecallSelect([{last!r}])")
    assert [each.id for each in store.memory.recall(AGENT, TRAIL, "cache", 2)] == [last]


def test_a_pack_of_the_past_is_not_stopped_by_a_hook_that_has_changed_since(store):
    decision = about_the_file(store)
    install(store, "def on_recall(event): return None", fail_mode="closed")
    then = store.tip
    install(store, "def on_recall(event): return RecallSelect([])", fail_mode="closed")
    with store.as_of(then) as past:
        assert [item.id for item in past.memory.preview(TRAIL, [FILE]).items] == [decision.id]
    assert not store.memory.preview(TRAIL, [FILE]).items


def test_the_authors_words_are_in_history_when_a_hook_rewrites_the_proposal(store):
    install(store, "def before_propose(event): return Mutate(ThoughtPatch(content='Short.'))")
    record = store.proposals.save_and_propose(AGENT, TRAIL, "A longwinded text.", Details()).record
    assert (record.state, record.content) == (State.PROPOSED, "Short.")
    assert git(store.path, "log", "--format=%s", "-Slongwinded").splitlines()[-1].startswith("Save ")


@pytest.mark.parametrize("hooks", [[], [COUNTS_SAVES]], ids=["no hooks", "other hooks"])
def test_saving_and_proposing_is_otherwise_one_commit(store, hooks):
    install(store, *hooks)
    before = commits(store)
    assert (
        store.proposals.save_and_propose(AGENT, TRAIL, "Use UTC.", Details()).record.state is State.PROPOSED
    )
    assert commits(store) == before + 1


def test_a_rejected_proposal_passes_before_save_once(store):
    install(store, COUNTS_SAVES, "def before_propose(event): return Reject('No.')")
    caller = Caller.of(AGENT)
    with pytest.raises(NotAllowedError, match="It is kept as"):
        store.proposals.save_and_propose(caller, TRAIL, "Use UTC.", Details())
    assert caller.remarks.from_hooks()["annotations"] == {"saves": 1}


def test_a_caller_that_is_used_again_gets_only_the_new_feedback(store):
    install(store, "def before_propose(event): return Warn('Careful.', 'careful')")
    caller = Caller.of(AGENT)
    store.proposals.save_and_propose(caller, TRAIL, "Use UTC.", Details())
    assert codes(caller.remarks.from_hooks(), "warnings") == ["careful"]
    assert store.save(caller, TRAIL, "Use metres.").feedback is None
