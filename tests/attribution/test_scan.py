import pytest

from store import State, Store
from store.writing.violations import Outcome
from tests.attribution.projects import decided, latest, open_commits
from tests.support import AGENT, OPERATOR, TRAIL, assert_clean, git, recalled, refusal

PRINT = ("print(",)


def outcomes(store, record):
    return [Outcome.of(each) for each in latest(store, record).violations]


def test_reverts_are_judged_oldest_first_and_only_once(store, code):
    record = decided(store)
    revert = code.revert(code.commit({"src/café 東京.py": "a\n"}))
    assert store.attribution.scan().matched == 2
    assert open_commits(store, record) == [revert]
    assert recalled(store) == [record.content]
    tip = store.tip
    assert store.attribution.scan().commits == store.attribution.scan(backfill=True).matched == 0
    assert store.tip == tip

    restored = code.revert(revert)
    store.attribution.scan()
    assert [each.closed_by for each in latest(store, record).violations] == [restored]
    actions = git(store.path, "log", "-2", "--format=%(trailers:key=Fava-Action,valueonly)").split()
    assert actions == ["resolve", "violation"]
    assert_clean(store.path)


@pytest.mark.parametrize("files", [(), ("docs/**",)])
def test_reverting_evidence_asks_for_a_repeal_whatever_the_scope(store, code, files):
    evidence = code.commit({"src/a.py": "a\n"})
    record = decided(store, evidence=[f"commit:{evidence[:7]}"], files=files)
    revert = code.revert(evidence)
    store.attribution.scan()
    assert latest(store, record).state is State.APPROVED
    assert open_commits(store, record) == [revert]
    assert evidence[:8] in latest(store, record).open_requests[0].reason

    code.revert(revert)
    store.attribution.scan()
    assert open_commits(store, record) == latest(store, record).open_requests == []


def test_merged_work_is_seen_and_a_merge_can_be_reverted(store, code):
    record = decided(store)
    code.commit({"README": "More\n"})
    code.git("checkout", "-qb", "feature")
    work = code.commit({"src/a.py": "a\n"})
    code.git("checkout", "-q", "main")
    merge = code.git("merge", "--no-ff", "--no-edit", "feature")
    revert = code.revert(merge, "-m1")
    store.attribution.scan()
    events = store.attribution.chain(record.id).events
    assert [(each.kind, each.commit) for each in events[1:]] == [
        ("committed", work),
        ("reverted", revert),
        ("violated", revert),
    ]


def test_only_decisions_that_bind_this_project_at_that_time_apply(store, code, clock):
    convention = decided(store, "One.", "shop", kind="convention", forbid=PRINT)
    others = [
        decided(store, "Two.", "shop", forbid=PRINT),
        decided(store, "Three.", "shop/web", kind="convention", forbid=PRINT),
        decided(store, "Four.", forbid=PRINT, expires_at=clock()),
        decided(store, "Five.", forbid=PRINT, files=["lib/**"]),
    ]
    commit = code.commit({"src/a.py": "print(1)\n"})
    clock.passes(seconds=1)
    others.append(decided(store, "Six.", forbid=PRINT))
    store.attribution.scan()
    assert open_commits(store, convention) == [commit]
    assert not any(latest(store, each).violations for each in others)


def test_a_violation_ends_when_the_forbidden_text_is_all_gone(store, code):
    record = decided(store, forbid=PRINT)
    commit = code.commit({"src/a.py": "x\nprint(1)\n", "src/b.py": "print(2)\n"})
    code.commit({"src/b.py": None})
    code.commit({"src/a.py": None, "src/moved.py": "x\r\n    print(1)\r\n"})
    store.attribution.scan()
    assert open_commits(store, record) == [commit]
    assert "'src/a.py', line 2" in latest(store, record).violations[0].cause
    code.commit({"src/moved.py": "x\n"})
    store.attribution.scan()
    assert outcomes(store, record) == [Outcome.UNDONE]


def test_rewriting_a_commit_neither_repeats_nor_strands_its_violation(store, code):
    record = decided(store, forbid=PRINT)
    code.commit({"src/a.py": "print(1)\n"})
    store.attribution.scan()
    code.commit({}, "--amend", message="Reworded")
    store.attribution.scan()
    assert outcomes(store, record) == [Outcome.OPEN]
    code.commit({"src/a.py": "log(1)\n"}, "--amend")
    store.attribution.scan()
    assert outcomes(store, record) == [Outcome.DROPPED]


def test_only_an_operator_dismisses_and_it_stays_dismissed(store, code):
    record = decided(store, forbid=PRINT)
    code.commit({"src/a.py": "print(1)\n"})
    store.attribution.scan()
    dismiss = store.attribution.dismiss
    assert refusal(store, dismiss, AGENT, record.id, "Fine.").code == "operator_required"
    refusal(store, dismiss, OPERATOR, record.id, " ")
    dismiss(OPERATOR, record.short_id, "A script. <private>Ask Sam.</private>")
    code.commit({}, "--amend", message="Reworded")
    store.attribution.scan(backfill=True)
    [violation] = latest(store, record).violations
    assert (violation.closed_by, violation.closing_reason) == (OPERATOR.name, "A script.")
    assert refusal(store, dismiss, OPERATOR, record.id, "Again.").code == "not_violated"


def test_a_decision_that_arrives_late_meets_the_commits_that_it_bound(store, code, clock, tmp_path):
    git(tmp_path, "clone", "--quiet", str(store.path), "elsewhere")
    with Store.open(tmp_path / "elsewhere", clock=clock) as elsewhere:
        record = decided(elsewhere, forbid=PRINT)
    commit = code.commit({"src/a.py": "print(1)\n"})
    assert store.attribution.scan().matched == 0
    git(store.path, "pull", "--quiet", "--ff-only", str(tmp_path / "elsewhere"))
    store.attribution.scan()
    assert open_commits(store, record) == [commit]


def test_backfilled_commits_are_flagged_and_left_out_of_the_report(store, code, clock):
    record = decided(store, forbid=PRINT)
    code.revert(code.commit({"src/a.py": "print(1)\n"}))
    clock.passes(hours=1)
    store._engine.projects.remember(code.root, epoch=clock().isoformat(), trail=TRAIL)
    assert store.attribution.scan().commits == 0
    assert store.attribution.scan(backfill=True).commits == 3
    assert outcomes(store, record) == [Outcome.UNDONE]
    assert {
        each.observed.backfill for each in store.attribution.chain(record.id).events if each.observed
    } == {True}
    assert store.attribution.report().rows == ()


def test_a_linked_working_tree_is_the_same_project(store, code, tmp_path):
    record = decided(store, forbid=PRINT)
    code.git("worktree", "add", "-q", "--detach", str(tmp_path / "linked"))
    main, code.root = code.root, tmp_path / "linked"
    commit = code.commit({"src/a.py": "print(1)\n"})
    store.attribution.scan(start=code.root)
    store.attribution.scan(start=main)
    assert open_commits(store, record) == [commit]


def test_outside_a_followed_project_catching_up_does_nothing(store, tmp_path):
    assert store.attribution.catch_up(tmp_path) is None
    assert refusal(store, store.attribution.scan, start=tmp_path).code == "no_project"


def test_a_scan_with_no_new_commit_reads_no_decision(store, code):
    decided(store)
    code.commit({"src/a.py": "a\n"})
    store.attribution.scan()
    with Store.open(store.path) as fresh:
        fresh._engine.loader.load = pytest.fail
        assert fresh.attribution.scan().commits == 0


def test_scan_and_dismiss_print_json(store, code, cli):
    record = decided(store, forbid=("print(",))
    commit = code.commit({"src/a.py": "print(1)\n"})
    found = cli("scan", "--json").json
    assert [(each["thought_id"], each["commit"]) for each in found["violated"]] == [(record.id, commit)]
    assert (found["matched"], found["resolved"], found["waived"]) == (1, [], [])
    assert [each["state"] for each in cli("dismiss", record.id, "-m", "A demo.", "--json").json] == [
        "approved"
    ]
