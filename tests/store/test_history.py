from datetime import UTC, datetime

import pytest

from store import Actor, Binding, Grounds, State, Store
from store.base import progress
from tests.support import (
    AGENT,
    OPERATOR,
    OTHER,
    approved,
    assert_clean,
    commit_by_hand,
    corrected,
    draft,
    edit_by_hand,
    git,
    proposed,
    recalled,
    record_file,
    refusal,
    state,
    successor,
)


def faults(store, **named):
    return [(each.fault, each.record_id, each.commit) for each in store.history.verify(**named)]


class TestLog:
    def test_every_action_has_who_why_and_what_kind_of_reviewer(self, store):
        record = proposed(store, "Text.")
        store.reject(OPERATOR, record.id, reason="Vague.")
        told = [
            (each.action, each.actor, each.reason, each.decided_by)
            for each in store.history.log(record=record.short_id)
        ]
        assert told == [
            ("reject", OPERATOR.name, "Vague.", "human"),
            ("propose", AGENT.name, None, None),
            ("save", AGENT.name, None, None),
        ]

    def test_a_commit_by_hand_is_described_from_what_it_changed(self, store):
        record = approved(store, "Old words.")
        edit_by_hand(store, record, "Old words", "New words")
        [operation] = store.history.log(limit=1)
        assert (operation.action, operation.actor, operation.source) == ("edit", "A Person", "hand")
        assert "-Old words.\n+New words." in store.history.differences(operation.changes)[0].unified

    def test_filters(self, store):
        draft(store, "Redis.", trail="shop/api")
        approved(store, "Postgres.", trail="ops", by=OTHER)
        log = store.history.log
        assert [
            len(each)
            for each in (
                log(trail="shop"),
                log(actor=OTHER.name),
                log(since="2999-01-01"),
                log("postgres action:app"),
            )
        ] == [1, 1, 0, 1]

    def test_fava_trails_commits_are_credited_to_agents_and_reviewers(self, fava_store):
        with Store.open(fava_store) as store:
            last = "01MANSZ35SEG2SSKF8GM6BG49M"
            told = [(each.action, each.actor, each.decided_by) for each in store.history.log(record=last)]
            assert told == [
                ("approve", "mock-reviewer-8b", "llm_advisory"),
                ("supersede", "claude-code", None),
            ]
            assert "Redis failover" in store.desk.case(last).reason
            assert store.history.verify() == []


class TestUndo:
    def test_it_steps_back_through_my_decisions_also_after_a_restart(self, store):
        old = approved(store, "One.")
        new, rejected = successor(store, old, "Two."), draft(store, "No.")
        store.approve(OPERATOR, new.id)
        store.reject(OPERATOR, rejected.id, reason="Vague.")
        store.approve(Actor("operator-two", operator=True), draft(store, "Theirs.").id)
        tip = store.tip
        with Store.open(store.path) as restarted:
            assert [restarted.history.undo(OPERATOR).action for _ in range(2)] == ["reject", "approve"]
        assert [state(store, each) for each in (old, new, rejected)] == [
            State.APPROVED,
            State.DRAFT,
            State.DRAFT,
        ]
        assert git(store.path, "rev-parse", "HEAD~2") == tip
        assert store.history.verify() == []
        assert_clean(store.path)

    def test_an_undo_can_be_undone(self, store):
        record = approved(store, "One.")
        first = store.history.undo(OPERATOR)
        assert refusal(store, store.history.undo, OPERATOR, first.commit).code == "already_undone"
        assert refusal(store, store.history.undo, OPERATOR).code == "nothing_to_undo"
        store.history.undo(OPERATOR, store.tip)
        assert (state(store, record), store.history.to_undo(OPERATOR)) == (State.APPROVED, first)

    def test_it_names_the_later_change(self, store):
        old = approved(store, "One.")
        approval = store.tip
        corrected(store, old, "Two.")
        assert store.tip[:8] in refusal(store, store.history.undo, OPERATOR, approval).message

    def test_it_names_the_draft_that_builds_on_the_decision(self, store):
        later = successor(store, approved(store, "One."), "Two.")
        assert later.short_id in refusal(store, store.history.undo, OPERATOR).message

    def test_a_rollback_is_a_new_commit(self, store):
        old = approved(store, "One.")
        point = store.tip
        store.repeal(OPERATOR, corrected(store, old, "Two.").id, reason="Old.")
        approved(store, "Other.", trail="ops")
        tip = store.tip
        store.history.rollback(OPERATOR, point[:8])
        assert (recalled(store), git(store.path, "rev-parse", "HEAD^"), store.history.verify()) == (
            ["One."],
            tip,
            [],
        )
        assert_clean(store.path)

    def test_agents_cannot(self, store):
        draft(store, "One.")
        for action in (store.history.undo, store.history.rollback):
            assert refusal(store, action, AGENT, "HEAD").code == "operator_required"


class TestTimeTravel:
    @pytest.fixture
    def dated(self, tmp_path):
        now = [datetime(2026, 3, 1, 12, tzinfo=UTC)]
        Store.bootstrap(tmp_path, demo_since=now[0])
        with Store.open(tmp_path, clock=lambda: now[0]) as store:
            now[0] = now[0].replace(day=3)
            old = approved(store, "March.")
            now[0] = now[0].replace(month=6)
            corrected(store, old, "June.")
            yield store

    @pytest.mark.parametrize(
        "when", ["2026-03-03", "3 March", "March 3, 2026", "2026-04-01T00:00:00Z", "30d", "HEAD~2"]
    )
    def test_the_store_as_it_stood(self, dated, when):
        assert len(dated.history.log()) == 5
        with dated.as_of(when) as past:
            assert (recalled(past), len(past.history.log())) == (["March."], 3)
            assert refusal(past, draft, past, "More.").code == "read_only"
        assert recalled(dated) == ["June."]

    @pytest.mark.parametrize(
        ("when", "said"), [("2020-01-01", "did not exist"), ("03/04/2026", "neither"), ("", "neither")]
    )
    def test_a_time_that_cannot_be_shown(self, dated, when, said):
        assert said in refusal(dated, dated.as_of, when).message


class TestVerify:
    @pytest.mark.parametrize(("old", "new"), [("Thirty", "Sixty"), ("- ttl", "- other")])
    def test_an_approved_record_changed_by_hand(self, store, old, new):
        record = approved(store, "Thirty.", tags=["ttl"])
        commit = edit_by_hand(store, record, old, new)
        edit_by_hand(store, record, new, old)
        assert faults(store) == [("approved text changed", record.id, commit)]
        assert faults(store, since=commit) == []

    def test_an_approved_record_deleted_by_hand(self, store):
        old = approved(store, "One.")
        new = corrected(store, old, "Two.")
        commit = commit_by_hand(store, {old.path: None})
        assert faults(store) == [("approved text deleted", old.id, commit), ("broken link", new.id, commit)]

    def test_an_approval_with_no_review(self, store):
        record = store.reject(OPERATOR, draft(store, "Text.").id, reason="No.")[0]
        flipped = edit_by_hand(store, record, "validation_status: rejected", "validation_status: approved")
        planted = commit_by_hand(store, record_file("PLANTED"))
        assert faults(store) == [
            ("approval with no review", record.id, flipped),
            ("approval with no review", "PLANTED", planted),
        ]

    def test_a_forged_undo_excuses_nothing(self, store):
        record = approved(store, "Thirty.")
        edit_by_hand(store, record, "Thirty", "Sixty")
        git(store.path, "commit", "--amend", "-m", "Undo\n\nFava-Action: undo\nFava-Role: operator")
        assert faults(store) == [("approved text changed", record.id, store.tip)]

    def test_a_fork(self, store):
        old = approved(store, "One.")
        first, second = successor(store, old, "Two."), successor(store, old, "Three.")
        git(store.path, "branch", "elsewhere")
        store.approve(OPERATOR, first.id)
        git(store.path, "switch", "elsewhere")
        store.approve(OPERATOR, second.id)
        git(store.path, "merge", "-X", "ours", "main")
        assert [fault[:2] for fault in faults(store)] == [("fork", old.id)]

    def test_what_agents_and_operators_may_do_passes(self, store):
        approved(store, "Links to nothing.", parent_id="MISSING", relationships=[("DEPENDS_ON", "MISSING")])
        edit_by_hand(store, draft(store, "A drfat."), "drfat", "draft")
        store.supersede(OPERATOR, approved(store, "One.").id, "Two.", "Why.", approve=Grounds())
        store.history.undo(OPERATOR)
        assert faults(store) == []


class TestLineage:
    def test_versions_rejected_branches_and_moves(self, store):
        first = approved(store, "One.")
        rejected = store.reject(OPERATOR, successor(store, first, "Too.").id, reason="Typo.")[0]
        second = approved(store, "Two.", parent_id=rejected.id)
        third = corrected(store, second, "Three.", trail="shop")
        approved(store, "Unrelated.")
        for member in (first, rejected, third):
            assert [each.id for each in store.lineage(member.id).versions] == [
                first.id,
                rejected.id,
                second.id,
                third.id,
            ]

    def test_a_current_record_that_depends_on_a_retired_one_is_flagged(self, store):
        base = approved(store, "One.")
        dependent = approved(store, "Needs one.", relationships=[("DEPENDS_ON", base.id)])
        new = corrected(store, base, "Two.")
        flagged = {
            node.id: node.outdated_dependencies
            for node in store.lineage(new.id).nodes
            if node.outdated_dependencies
        }
        assert flagged == {dependent.id: (base.id,)}

    def test_cycles_and_missing_targets(self, store):
        commit_by_hand(
            store,
            record_file("A", supersedes_id="B", parent_id="GONE")
            | record_file("B", supersedes_id="A", parent_id="B"),
        )
        assert {node.id: bool(node.excerpt) for node in store.lineage("A").nodes} == {
            "A": True,
            "B": True,
            "GONE": False,
        }

    def test_a_chain_of_a_thousand(self, store):
        names = [f"V{number:04}" for number in range(1000)]
        files = {}
        for before, name, after in zip(["null", *names], names, [*names[1:], "null"], strict=False):
            files |= record_file(name, supersedes_id=before, superseded_by=after)
        commit_by_hand(store, files)
        assert [each.id for each in store.lineage("V0500").versions] == names


def test_a_repealed_record_is_still_guarded(store):
    record = store.repeal(OPERATOR, approved(store, "Thirty.").id, reason="Old.")[0]
    git(store.path, "revert", "--no-edit", "HEAD")
    git(store.path, "revert", "--no-edit", "HEAD")
    edit_by_hand(store, record, "Thirty", "Sixty")
    assert [fault for fault, _, _ in faults(store)] == [
        *["state changed by hand"] * 2,
        "approved text changed",
    ]


def test_an_undo_does_not_give_a_topic_two_holders(store):
    topic = Binding(topic_key="cache")
    store.repeal(OPERATOR, approved(store, "Use A.", binding=topic).id, reason="Old.")
    repeal, holder = store.tip, approved(store, "Use B.", binding=topic)
    assert holder.short_id in refusal(store, store.history.undo, OPERATOR, repeal).message


def test_one_commit_of_many_files_shows_progress(store, monkeypatch):
    monkeypatch.setattr(progress, "_STEP", 2)
    commit_by_hand(store, {path: text for n in range(3) for path, text in record_file(f"R{n}").items()})
    reported = []
    store.report_progress_to(lambda *step: reported.append(step))
    assert len(store.history.log()[0].changes) == 3
    assert [done for task, done, _ in reported if task == "Reading a large commit"] == [0, 2, 3]
