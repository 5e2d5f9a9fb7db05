import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from store import Query, StoreError
from store.hooks import hook
from store.hooks.entries import Point
from tests.hooks.support import (
    at_point,
    codes,
    configure,
    each_fail_mode,
    install,
    notes,
    reranked,
    save,
    source,
    trust,
)
from tests.support import (
    AGENT,
    OPERATOR,
    OTHER,
    ROOT,
    TRAIL,
    approved,
    commit_by_hand,
    draft,
    eventually,
    refusal,
)

KEY = "AKIA" + "A" * 16


def test_the_example_in_the_manual_works(store):
    page = (ROOT / "docs" / "hooks.md").read_text()
    code, settings = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("python", "yaml"))
    commit_by_hand(store, {"hooks/tickets.py": code, "config.yaml": settings})
    trust(store)
    error = refusal(store, save, store, "Use UTC.", source_type="decision")
    assert error.code == "hook_rejected"
    assert "(no_ticket): A decision must name its ticket" in error.message
    saved = save(store, "Use UTC (SHOP-7).", source_type="decision")
    assert store.get(AGENT, saved.record.id).extra == {"tickets": ["SHOP-7"]}
    assert saved.feedback == {"accepted": True, "mutated": True}


def test_hooks_run_in_order_on_each_others_work_and_five_mutations_apply(store):
    text = """
        def configure(config): globals().update(config)
        async def before_save(event): return Mutate(ThoughtPatch(content=event.thought.content + letter))
    """
    entries = [
        {"path": "hooks/add.py", "order": -place, "config": {"letter": letter}}
        for place, letter in enumerate("gfedcba")
    ]
    configure(store, *entries, files={"hooks/add.py": source(text)})
    assert save(store, "-").record.content == "-abcde"


def test_a_redirect_ends_the_chain(store):
    install(
        store, "def before_save(event): return Redirect('intents')", "def before_save(e): return Reject('no')"
    )
    saved = save(store)
    assert "/intents/" in saved.record.path
    assert saved.feedback["redirected_to"] == "intents"


def test_a_patch_is_screened_and_changing_the_copy_does_nothing(store):
    install(
        store,
        """
        async def before_save(event):
            event.thought.frontmatter.metadata.extra["kept"].append(2)
            return Mutate(ThoughtPatch("Open. <private>Shut.</private>", {"new": 1}, ["b"], 0.9))
        """,
    )
    record = save(store, tags=["a"], extra={"kept": [1]}).record
    assert (record.content, record.tags, record.confidence) == ("Open.", ("b",), 0.9)
    assert record.extra == {"kept": [1], "new": 1}


@each_fail_mode
@pytest.mark.parametrize(
    "body",
    [
        "raise ValueError('hunter2')",
        "raise SystemExit(3)",
        "return 'yes'",
        f"return [Warn('half'), Mutate(ThoughtPatch(content='{KEY}'))]",
        "return Mutate(ThoughtPatch(metadata={'approval': {'kind': 'human'}}))",
        "return Mutate(ThoughtPatch(confidence=7))",
        "return Redirect('../../outside')",
    ],
)
def test_a_failing_hook_is_skipped_whole_or_fails_the_call(store, fail_mode, body, caplog):
    install(store, f"async def before_save(event): {body}", fail_mode=fail_mode)
    if fail_mode == "open":
        saved = save(store, "As written.")
        assert (saved.record.content, saved.record.extra, saved.feedback) == ("As written.", {}, None)
    else:
        error = refusal(store, save, store)
        assert error.code == "hook_failed"
        assert "hunter2" not in str(error)
    assert "failed in before_save" in caplog.text
    assert KEY not in caplog.text


@pytest.mark.parametrize(
    "stall",
    [
        "async def stall(): gate.wait()",
        "def stall(): gate.wait()",
        "async def stall(): await asyncio.sleep(999)",
    ],
)
def test_a_hook_that_hangs_is_left_behind_and_the_next_call_works(store, monkeypatch, stall):
    gate = threading.Event()
    monkeypatch.setattr(threading, "hook_test_gate", gate, raising=False)
    text = f"""
        import asyncio
        from threading import hook_test_gate as gate
        {stall}
        async def answer(): return Annotate({{"ran": True}})
        def before_save(event): return stall() if event.thought.content == "Hang." else answer()
    """
    install(store, text, fail_mode="closed")
    try:
        with monkeypatch.context() as patch:
            patch.setitem(hook.SECONDS, Point.BEFORE_SAVE, 0.1)
            assert "did not answer" in refusal(store, save, store, "Hang.").message
        assert notes(save(store)) == {"ran": True}
    finally:
        gate.set()


def test_calls_from_many_threads_share_one_start_and_one_event_loop(store):
    install(
        store,
        """
        import asyncio
        loops = []
        async def on_startup(event): loops.append(asyncio.get_running_loop())
        async def before_save(event): return Annotate({"same": loops == [asyncio.get_running_loop()]})
        """,
    )
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda number: notes(save(store, f"Text {number}.")), range(8)))
    assert answers == [{"same": True}] * 8


def test_a_replaced_hook_leaves_no_thread_behind(store):
    before = set(threading.enumerate())
    install(store, "async def before_save(event): return Annotate({'ran': 1})")
    assert notes(save(store))
    configure(store)
    assert save(store, "Another.").feedback is None
    eventually(lambda: not [each for each in set(threading.enumerate()) - before if each.name == "hook"])


def test_feedback_is_bounded_and_holds_no_credential(store):
    install(
        store,
        f"""
        def before_save(event):
            advice = Advise("é" * 5000, "long", {{"tags": ["{KEY}"]}})
            return [advice, *(Warn("{KEY}", str(number)) for number in range(30))]
        """,
    )
    feedback = save(store).feedback
    assert codes(feedback, "warnings") == list(map(str, range(20)))
    assert len(feedback["advice"][0]["message"].encode()) == 4096
    assert KEY not in str(feedback)


def test_after_hooks_are_told_what_happened_and_cannot_fail_it(store):
    old = approved(store, "Old.")
    install(
        store,
        """
        def after_save(event): raise OSError
        def after_propose(event): return Annotate({"by": event.trust_result and event.trust_result.reviewer})
        def after_supersede(event):
            new = event.new_thought.model_dump(mode="json")["frontmatter"]
            said = {"was": event.original_thought.content, "id": new["supersedes_id"]}
            return [Reject("late"), Annotate(said)]
        """,
        fail_mode="closed",
    )
    assert save(store).is_new
    assert notes(store.supersede(AGENT, old.id, "New.", "It changed.")) == {"was": "Old.", "id": old.id}
    assert at_point(store, "after_propose", old)[1]["annotations"] == {"by": f"human:{OPERATOR.name}"}


def test_what_before_propose_changes_is_what_is_reviewed(store):
    install(store, "def before_propose(event): return Mutate(ThoughtPatch(content=event.target_namespace))")
    record = save(store, source_type="decision").record
    store.propose(AGENT, record.id)
    assert store.get(OPERATOR, record.id).content == "decisions"


def test_the_context_shows_nothing_of_another_identitys_drafts(store):
    approved(store, "Shared.")
    draft(store, "Mine.")
    draft(store, "Theirs.", by=OTHER)
    approved(store, "Elsewhere.", trail="shop/web")
    install(
        store,
        """
        async def before_save(event):
            texts = [each.content for each in await event.context.recall()]
            stats = await event.context.stats()
            return Annotate({"texts": texts, "all": await event.context.count(), **stats})
        """,
    )
    assert notes(save(store)) == {"texts": ["Shared."], "all": 2, "drafts": 1, "observations": 1}


def test_recall_hooks_reorder_and_drop_by_trail_and_then_across_trails(store):
    hidden = draft(store, "Hidden.", by=OTHER)
    records = [approved(store, text, trail=f"shop/{text[0]}") for text in ("a1", "b1", "a2", "b2", "a3")]
    install(
        store,
        f"""
        def on_recall(event):
            ids = [each.thought_id for each in event.results if each.content != "a2"]
            return RecallSelect(["{hidden.id}", *reversed(ids), *ids])
        def on_recall_mix(event): return Annotate({{"mixed": event.trail_name, "scope": event.scope}})
        """,
    )
    texts, feedback = reranked(store, records, trail="Shop/B", more_trails=["shop/*"], project="shop")
    assert texts == ["a3", "b2", "a1", "b1"]
    assert feedback["annotations"] == {"mixed": "shop/b", "scope": {"project": "shop"}}
    assert reranked(store, records[::2], trail="shop/a") == (["a3", "a1"], None)


def test_the_stores_recall_goes_through_the_hooks(store):
    approved(store, "Dropped.")
    kept = approved(store, "Kept.")
    install(store, f"def on_recall(event): return RecallSelect(['{kept.id}'])")
    assert [each.id for each in store.recall(AGENT, Query(trail=TRAIL)).records] == [kept.id]


def test_a_closed_hook_can_fail_a_recall(store):
    install(store, "def on_recall(event): 1 / 0", fail_mode="closed")
    with pytest.raises(StoreError, match="ZeroDivisionError"):
        reranked(store, [])


@each_fail_mode
def test_startup(store, fail_mode):
    install(
        store,
        "async def on_startup(event): return StartupWarn(event.trails_dir.name)",
        "def on_startup(event): return StartupFail('No database')\nbefore_save = lambda e: Warn('')",
        fail_mode=fail_mode,
    )
    if fail_mode == "closed":
        assert "No database" in refusal(store, store.checks.hooks.start).message
        assert refusal(store, save, store).code == "hook_failed"
    else:
        assert store.checks.hooks.start() == [
            "Hook 'hooks/hook0.py': trails.",
            "Hook 'hooks/hook1.py' is skipped: No database.",
        ]
        assert save(store).feedback is None


def test_a_record_that_a_hook_hides_is_not_suggested_either(store):
    shown = approved(store, "Retry with jitter.")
    approved(store, "Retry forever.")
    install(store, f"def on_recall(event): return RecallSelect([{shown.id!r}])")
    found = store.recall(AGENT, Query(text="retry zebra", trail=TRAIL))
    assert (found.records, [each.id for each in found.suggestions]) == ([], [shown.id])
