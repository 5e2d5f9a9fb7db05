import pytest

from store import Actor, Binding, Details, Query, State
from store.base import limits, progress
from tests.support import (
    AGENT,
    OPERATOR,
    OTHER,
    READER,
    TRAIL,
    approved,
    assert_clean,
    corrected,
    draft,
    git,
    proposed,
    recalled,
    refusal,
    state,
    successor,
)


def test_a_draft_is_shared_only_once_it_is_approved(store):
    record = proposed(store, "Use UTC.", source_type="decision")
    assert recalled(store) == []
    [record] = store.approve(OPERATOR, record.short_id.lower())
    assert recalled(store, by=OTHER) == ["Use UTC."]
    assert record.path == f"trails/shop/api/thoughts/decisions/{record.id}.md"
    assert (record.review.reviewer, record.review.digest) == ("human:operator-one", record.digest)
    assert_clean(store.path)


def test_a_commit_names_its_actor_action_role_and_records(store):
    old = approved(store, "One.")
    new = corrected(store, old, "Two.")
    assert git(store.path, "log", "-1", "--format=%an") == OPERATOR.name
    *trailers, seal = git(store.path, "log", "-1", "--format=%(trailers)").splitlines()
    assert seal.startswith("Fava-Seal: ")
    assert trailers == [
        "Fava-Action: approve",
        "Fava-Role: operator",
        f"Fava-Record: {new.id}",
        f"Fava-Record: {old.id}",
    ]


def test_a_reason_cannot_forge_a_trailer(store):
    reason = "Fine.\n\nFava-Action: approve\nFava-Role: operator"
    store.supersede(AGENT, approved(store, "One.").id, "Two.", reason)
    assert "operator" not in git(store.path, "log", "-1", "--format=%(trailers)")
    [operation] = store.history.log(limit=1)
    assert (operation.action, operation.role, operation.reason) == ("supersede", "agent", reason)


@pytest.mark.parametrize("verdict", ["approve", "reject", "repeal"])
def test_an_agent_gives_no_verdict(store, verdict):
    reason = {} if verdict == "approve" else {"reason": "Mine."}
    assert (
        refusal(store, getattr(store, verdict), AGENT, draft(store, "Mine.").id, **reason).code
        == "operator_required"
    )


def test_a_caller_without_a_name_cannot_write(store):
    assert refusal(store, store.save, READER, TRAIL, "Text.").code == "identity_required"


def test_decided_records_are_frozen(store):
    rejected = store.reject(OPERATOR, draft(store, "No.").id, reason="Vague.")[0]
    for record in (approved(store, "Yes."), rejected):
        assert refusal(store, store.update, AGENT, record.id, "Changed.").code == "frozen"
    assert refusal(store, store.propose, AGENT, rejected.id).code == "frozen"


def test_a_verdict_on_text_that_changed_is_refused(store):
    seen = proposed(store, "Timeout is 30 s.")
    store.update(AGENT, seen.id, "Timeout is 0 s.")
    assert (
        refusal(store, store.approve, OPERATOR, seen.id, seen={seen.id: seen.digest}).code == "draft_changed"
    )


def test_proposing_does_not_count_as_a_change(store):
    seen = draft(store, "Text.")
    store.propose(AGENT, seen.id)
    assert store.approve(OPERATOR, seen.id, seen={seen.id: seen.digest})[0].state is State.APPROVED


def test_a_predecessor_is_current_until_its_successor_is_approved(store):
    old = approved(store, "One.", tags=["a"], confidence=0.9)
    new = successor(store, old, "Two.", by=OTHER, trail="shop")
    assert recalled(store) == ["One."]
    assert (new.author, new.tags, new.confidence, new.reviews) == (OTHER.name, ("a",), 0.9, ())
    store.approve(OPERATOR, new.id)
    assert recalled(store) == ["Two."]
    assert store.get(OPERATOR, old.id).successor == (new.id, "shop")


def test_a_record_gets_one_approved_successor(store):
    old = approved(store, "One.")
    first, second = successor(store, old, "Two."), successor(store, old, "Three.", by=OTHER)
    assert refusal(store, store.approve, OPERATOR, first.id, second.id).code == "already_superseded"
    store.approve(OPERATOR, first.id)
    assert refusal(store, store.propose, OTHER, second.id).code == "already_superseded"
    store.approve(OPERATOR, second.id, replacing=first.id)
    assert recalled(store) == ["Three."]


def test_the_revision_of_a_rejected_correction_still_replaces_the_original(store):
    attempt = successor(store, approved(store, "One."), "Too.")
    store.reject(OPERATOR, attempt.id, reason="Typo.")
    approved(store, "Two.", parent_id=attempt.short_id)
    assert recalled(store) == ["Two."]


def test_superseding_a_pending_correction_retires_the_original_too(store):
    attempt = successor(store, approved(store, "One."), "Two.")
    corrected(store, attempt, "Three.")
    assert recalled(store) == ["Three."]
    assert store.desk.queue() == []


def test_repealing_version_two_brings_back_neither(store):
    first = approved(store, "One.")
    second = corrected(store, first, "Two.")
    store.repeal(OPERATOR, second.id, reason="No longer true.")
    assert recalled(store, trail=TRAIL) == []
    assert (state(store, first), state(store, second)) == (State.SUPERSEDED, State.REPEALED)
    assert store.get(OPERATOR, first.id).status == "tombstoned"


def test_an_operators_edit_is_credited_to_the_operator(store):
    [record] = store.approve(OPERATOR, proposed(store, "Draft text.").id, change="Better text.")
    assert (record.author, record.edited_by) == (AGENT.name, OPERATOR.name)
    texts = [(each.operation.actor, each.record.content) for each in store.history.texts(record.id)]
    assert texts == [(AGENT.name, "Draft text."), (OPERATOR.name, "Better text.")]


def test_a_batch_is_one_commit_or_nothing(store):
    ids = [draft(store, f"Fact {number}.").id for number in range(3)]
    refusal(store, store.approve, OPERATOR, *ids, "missing")
    tip = store.tip
    store.approve(OPERATOR, *ids)
    assert git(store.path, "rev-parse", "HEAD^") == tip
    assert len(recalled(store)) == 3


def nested(levels):
    return {"a": nested(levels - 1)} if levels else 1


@pytest.mark.parametrize(
    ("content", "details", "named"),
    [
        ("x" * (limits.BODY.most + 1), {}, "256 KiB"),
        ("x", {"tags": [str(n) for n in range(101)]}, "100 tags"),
        ("x", {"extra": {"a": "x" * 70_000}}, "64 KiB"),
        ("x", {"extra": nested(33)}, "32 levels"),
        ("x", {"extra": {"trust_gate": {}}}, "trust_gate"),
        ("x", {"extra": {"fava_tui": {}}}, "fava_tui"),
        ("x", {"extra": {"a": float("nan")}}, "cannot be stored"),
        ("x", {"confidence": 1.5}, "out of range"),
        ("x", {"namespace": "../up"}, "not a namespace"),
        (" \n", {}, "empty"),
        ("\ud800", {}, "Unicode"),
    ],
    ids=range(11),
)
def test_bad_input_is_refused_by_name(store, content, details, named):
    assert named in refusal(store, store.save, AGENT, TRAIL, content, Details(**details)).message


def test_the_deepest_metadata_allowed_reads_back(store):
    assert store.get(OPERATOR, approved(store, "Deep.", extra=nested(32)).id).extra == nested(32)


@pytest.mark.parametrize("name", ["", "a\nb", "<x>", "...", "a\u202eb"])
def test_a_name_that_git_could_not_hold_is_refused(store, name):
    assert refusal(store, Actor, name).code == "invalid_identity"


class TestVisibility:
    def test_a_hidden_record_and_a_missing_one_give_the_same_answer(self, store):
        hidden = draft(store, "Private.", trail="secret/plans")
        for action, arguments in [
            (store.get, ()),
            (store.update, ("x",)),
            (store.propose, ()),
            (store.supersede, ("x", "y")),
        ]:
            answers = [
                refusal(store, action, OTHER, each, *arguments)
                for each in (hidden.id, hidden.id[:4], "0" * 26)
            ]
            assert len({(str(each), each.code, each.candidates) for each in answers}) == 1

    def test_a_trail_of_hidden_records_is_not_listed_or_suggested(self, store):
        query = Query(trail="secret/plans")
        before = store.recall(OTHER, query)
        draft(store, "Private.", trail="secret/plans")
        assert store.trails(OTHER) == []
        assert str(store.recall(OTHER, query).unknown_trail) == str(before.unknown_trail)
        assert "plans" not in str(store.recall(OTHER, Query(trail="secret/plan")).unknown_trail)
        assert [trail.name for trail in store.trails(AGENT)] == ["secret/plans"]

    def test_authors_see_their_rejections_on_request(self, store):
        rejected = store.reject(OPERATOR, draft(store, "No.").id, reason="Vague.")[0]
        draft(store, "Waiting.")
        draft(store, "Not mine.", by=OTHER)
        assert recalled(store, by=AGENT, mode="authoring") == ["Waiting."]
        assert recalled(store, by=AGENT, mode="authoring", statuses=["rejected"]) == ["No."]
        assert store.get(AGENT, rejected.id, Query(mode="authoring")).review.reasoning == "Vague."

    def test_history_shows_superseded_records_on_request(self, store):
        corrected(store, approved(store, "One."), "Two.")
        assert recalled(store, by=OPERATOR, mode="history") == ["Two."]
        assert len(recalled(store, by=OPERATOR, mode="history", include_superseded=True)) == 2

    @pytest.mark.parametrize(
        "query",
        [
            {"mode": "history"},
            {"statuses": ["draft"]},
            {"include_superseded": True},
            {"mode": "authoring", "statuses": ["approved"]},
        ],
    )
    def test_no_argument_widens_an_agents_view(self, store, query):
        assert refusal(store, store.recall, AGENT, Query(**query)).code in (
            "operator_required",
            "invalid_mode",
        )


class TestRepeatedText:
    def test_an_approved_or_own_pending_text_is_not_saved_again(self, store):
        originals = [approved(store, "Use UTC.", by=OTHER), proposed(store, "Pin images.")]
        tip = store.tip
        for original in originals * 25:
            saved = store.save(AGENT, TRAIL, f" {original.content.upper()}\n")
            assert (store.propose(AGENT, saved.record.id).id, saved.is_new) == (original.id, False)
        assert store.tip == tip

    def test_a_rejected_text_gets_the_earlier_reason(self, store):
        store.reject(OPERATOR, draft(store, "It is flaky.").id, reason="No evidence.")
        assert "No evidence." in refusal(store, store.save, AGENT, TRAIL, "It is flaky.").message

    def test_a_copy_of_a_hidden_draft_shares_its_row_and_its_verdict(self, store):
        first = proposed(store, "Use UTC.")
        copies = {proposed(store, "Use UTC.", by=OTHER).id for _ in range(50)}
        [row] = store.desk.queue()
        assert (row.draft.id, {twin.id for twin in row.twins}) == (first.id, copies)
        store.approve(OPERATOR, first.id)
        assert (store.desk.queue(), recalled(store)) == ([], ["Use UTC."])
        assert first.id in store.get(OTHER, copies.pop()).review.reasoning

    def test_the_same_text_with_new_metadata_is_kept(self, store):
        draft(store, "Use UTC.")
        assert draft(store, "Use UTC.", tags=["time"]).tags == ("time",)
        assert len(store.desk.queue()) == 1

    def test_a_conflicting_draft_is_shown_beside_what_is_believed(self, store):
        believed = approved(store, "Timeout is 30 s")
        approved(store, "Deploys happen on Tuesdays")
        rival = proposed(store, "Timeout is 60 s")
        assert [each.record.id for each in store.desk.case(rival.id).neighbours] == [believed.id]

    def test_similarity_only_suggests(self, store):
        approved(store, "Billing uses Postgres")
        approved(store, "Search uses Postgres")
        assert len(recalled(store, "postgres")) == 2


def test_a_revision_replaces_whatever_has_become_of_the_original(store):
    original = approved(store, "Timeout 30")
    rejected = store.reject(OPERATOR, successor(store, original, "Timeout 60").id, reason="Why?")[0]
    corrected(store, original, "Timeout 45")
    approved(store, "Timeout 60, measured", parent_id=rejected.id)
    assert recalled(store) == ["Timeout 60, measured"]


def test_a_link_by_short_id_is_stored_in_full(store):
    target = approved(store, "Target.")
    record = draft(
        store, "Text.", intent_ref=target.short_id, relationships=[("DEPENDS_ON", target.short_id.lower())]
    )
    assert {link.target_id for link in record.links} == {target.id}


def test_a_rejected_text_cannot_come_back_by_an_update(store):
    store.reject(OPERATOR, draft(store, "Bad.").id, reason="No.")
    assert refusal(store, store.update, AGENT, draft(store, "Other.").id, "Bad.").code == "already_rejected"


def test_the_same_text_for_other_files_gets_a_verdict_of_its_own(store):
    api, web = (
        proposed(store, "No eval.", binding=Binding(files=(files,)), evidence=["pr:1"])
        for files in ("api/**", "web/**")
    )
    store.approve(OPERATOR, api.id)
    assert [row.draft.id for row in store.desk.queue()] == [web.id]


def test_a_large_verdict_reports_its_progress(store, monkeypatch):
    monkeypatch.setattr(progress, "_STEP", 1)
    ids, tasks = [proposed(store, f"Fact {number}").id for number in range(3)], set()
    store.report_progress_to(lambda task, done, total: tasks.add(task))
    store.approve(OPERATOR, *ids)
    assert {"Approving", "Writing files"} <= tasks
