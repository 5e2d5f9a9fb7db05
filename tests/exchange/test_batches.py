import pytest

from store import Amendment, NotAllowedError, State
from store.exchange.terms import SourceKind
from tests.exchange.helpers import approve_last, bring, causes, nygard, write
from tests.support import AGENT, OPERATOR, assert_clean, corrected, git, recalled, refusal

RULES = "# Tests\nRun them.\n# Style\nUse tabs.\n# Logs\nKeep them.\n"
TOKEN = "ghp_" + "a1" * 18


@pytest.fixture
def rules(store, tmp_path):
    return lambda text=RULES: bring(store, "rules", write(tmp_path / "project", {"AGENTS.md": text}))


def test_a_batch_is_one_commit_of_proposals_in_the_order_of_the_file(store, rules):
    before = store.tip
    report = rules()
    assert git(store.path, "rev-parse", f"{store.tip}~") == before
    assert {each.state for each in report.records} == {State.PROPOSED}
    for reference in ("last", report.batch[-6:].lower(), report.batch[:12]):
        assert store.exchange.pending_in(reference) == [each.id for each in report.records]
    assert refusal(store, store.exchange.pending_in, "unknown").code == "not_found"


def test_running_again_creates_nothing_even_after_an_operators_edit(store, rules):
    tests, _, _ = rules().records
    store.approve(OPERATOR, tests.id, change="Run all tests.")
    tip = store.tip
    again = rules(RULES.replace("\n", "\r\n").replace("Style", "STYLE"))
    assert (again.batch, causes(again.skipped), store.tip) == (None, ["imported before"] * 3, tip)


def test_a_changed_item_succeeds_its_record_unless_that_was_rejected(store, rules):
    tests, style, logs = rules().records
    store.reject(OPERATOR, style.id, reason="No.")
    approve_last(store)
    correction = corrected(store, logs, "Keep logs for a week.")
    report = rules(RULES.replace("them", "them all").replace("tabs", "more tabs"))
    assert [each.predecessors[0].id for each in report.records] == [tests.id, correction.id]
    assert causes(report.skipped) == ["an operator rejected it before"]
    approve_last(store)
    assert sorted(recalled(store)) == ["# Logs\n\nKeep them all.", "# Tests\n\nRun them all."]


def test_sections_that_share_a_heading_are_known_again_when_they_shift(store, rules):
    _, _, refused = rules("# Note\nOne.\n# Note\nTwo.\n# Note\nBad.").records
    store.reject(OPERATOR, refused.id, reason="No.")
    approve_last(store)
    rules("# Note\nZero.\n# Note\nOne.\n# Note\nTwo.")
    approve_last(store)
    assert sorted(text.split()[-1] for text in recalled(store)) == ["One.", "Two.", "Zero."]
    assert rules("# Note\nBad.").records == []


@pytest.mark.parametrize("first", ["AGENTS.md", "CLAUDE.md"])
def test_a_rule_kept_in_two_files_stays_one_record_through_an_edit(store, tmp_path, first):
    bring(store, "rules", write(tmp_path / "project", {first: "# A\nOne."}))
    approve_last(store)
    bring(store, "rules", write(tmp_path / "project", dict.fromkeys(("AGENTS.md", "CLAUDE.md"), "# A\nTwo.")))
    approve_last(store)
    assert recalled(store) == ["# A\n\nTwo."]


def test_the_same_text_for_another_folder_is_another_rule(store, tmp_path):
    bring(store, "rules", write(tmp_path / "project", {"api/AGENTS.md": RULES}))
    report = bring(store, "rules", write(tmp_path / "project", {"web/AGENTS.md": RULES}))
    assert [each.binding.files for each in report.records] == [("web/**",)] * 3


def test_an_approved_record_that_its_source_has_lost_is_pointed_out(store, rules, tmp_path):
    _, style, logs = rules().records
    approve_last(store)
    (note,) = rules(RULES.replace("Style", "Layout")).notes
    assert (note.where.split()[0], "repeal it" in note.cause) == (style.short_id, True)
    (tmp_path / "project" / "AGENTS.md").unlink()
    report = bring(store, "rules", write(tmp_path / "project", {"CLAUDE.md": "# Tests\nRun them."}))
    assert [note.where.split()[0] for note in report.notes] == [style.short_id, logs.short_id]


def test_a_batch_with_nothing_left_to_decide_says_so(store, rules):
    rules()
    approve_last(store)
    assert "has been decided" in refusal(store, store.exchange.pending_in, "last").message


def test_the_last_of_several_waiting_changes_replaces_them_all(store, rules):
    rules("# A\nOne.")
    approve_last(store)
    rules("# A\nTwo.")
    rules("# A\nThree.")
    approve_last(store)
    assert (recalled(store), store.desk.queue()) == (["# A\n\nThree."], [])


def test_what_intake_refuses_is_skipped_or_trimmed_and_never_repeated(store, tmp_path):
    files = {
        "AGENTS.md": f"# Key\nUse {TOKEN}.\n# {TOKEN}\nText.\n# Long\n{'word ' * 60_000}\n# Fine\nYes.",
        ".cursor/rules/a.mdc": f"---\nglobs: src/**, ../up/**, {TOKEN}\n---\nScoped.",
    }
    report = bring(store, "rules", write(tmp_path / "project", files))
    assert [each.binding.files for each in report.records] == [(), ("src/**",)]
    assert causes(report.skipped) == [
        *["it holds what looks like a credential (github_pat)"] * 2,
        "the content is over the limit of 256 KiB",
    ]
    assert causes(report.notes)[0] == "a glob was left out: it is not a valid glob"
    assert TOKEN not in repr(report) + git(store.path, "log", "--patch")
    assert len(approve_last(store)) == 2


def test_undo_takes_back_only_the_untouched_and_they_can_come_again(store, rules):
    tests, style, logs = rules().records
    store.approve(OPERATOR, tests.id)
    store.update(OPERATOR, style.id, Amendment(confidence=0.2))
    _, removed, left = store.exchange.undo(OPERATOR)
    assert ([each.id for each in removed], [each.id for each in left]) == ([logs.id], [tests.id, style.id])
    assert [each.content for each in rules().records] == [logs.content]
    store.close()
    assert_clean(store.path)


def test_undo_leaves_no_link_leading_nowhere(store, tmp_path):
    files = {"1-a.md": nygard("A", "Accepted"), "2-b.md": nygard("B", "Accepted", "See [A](1-a.md).")}
    _, second = bring(store, "adr", write(tmp_path / "adr", files)).records
    store.approve(OPERATOR, second.id)
    assert store.exchange.undo(OPERATOR).removed == []


def test_only_an_operator_imports_or_undoes(store, rules, tmp_path):
    rules()
    plan = store.exchange.read(SourceKind.RULES, tmp_path / "project", trail="other")
    assert isinstance(refusal(store, store.exchange.land, AGENT, plan), NotAllowedError)
    assert isinstance(refusal(store, store.exchange.undo, AGENT), NotAllowedError)
