from datetime import timedelta

import pytest

from store.attribution.figures import LIMITS
from store.usage.log import RECALL
from tests.attribution.projects import decided, session_with
from tests.support import AGENT, OPERATOR, refusal


def test_a_change_is_attributed_inside_a_window_and_counted_once(store, code, clock):
    record, idle = decided(store), decided(store, "Other.", files=["lib/**"])
    code.commit({"src/before.py": "a\n"})
    clock.passes(minutes=1)
    session_with(store, record, idle)
    session_with(store, record, via=RECALL)
    session_with(store, idle)
    code.commit({"src/during.py": "b\n"})
    store.attribution.scan()
    code.commit({}, "--amend", message="Reworded")
    clock.passes(minutes=60)
    code.commit({"src/after.py": "c\n"})
    store.attribution.scan()
    code.commit({"README": "Not scanned\n"})

    report = store.attribution.report()
    row = report.rows[0]
    assert (row.record_id, row.sessions_packed, row.matched, row.attributed) == (record.id, 1, 3, 1)
    assert report.coverage == ((2, 3), (1, 3), (1, 3))
    assert (report.follow_through, report.observed) == ((1, 1), (3, 4))
    assert store.attribution.report(grace_minutes=90).rows[0].attributed == 2
    assert store.attribution.report(decision=idle.short_id).coverage.overall == (0, 3)
    clock.passes(days=31)
    assert store.attribution.report().rows == ()


def test_a_window_lasts_until_its_session_ends(store, code, clock, tmp_path, monkeypatch):
    session = session_with(store, decided(store))
    clock.passes(hours=5)
    code.commit({"src/a.py": "a\n"})
    store.attribution.scan()
    assert store.attribution.report().coverage.overall == (0, 1)
    store.end_session(session)
    monkeypatch.chdir(tmp_path)
    assert store.attribution.report().coverage.overall == (1, 1)


def test_a_rate_has_a_percentage_only_from_five_cases(store, code, cli):
    assert "undefined (0 sessions)" in cli("report", "coverage").out
    record = decided(store)
    for _ in range(4):
        session_with(store, record)
    assert "0 of 4 sessions (too few" in cli("report", "--days", 36500).out
    session_with(store, record)
    assert "0 of 5 sessions (0%)" in cli("report", "--days", 36500).out


@pytest.mark.parametrize("form", ["text", "md", "json"])
def test_every_form_states_its_limits_and_keeps_text_inert(store, code, cli, form):
    record = decided(store, "No [red]print | <b>here</b> \x1b[2J", forbid=("print(",))
    session_with(store, record, by=AGENT)
    code.commit({"src/a.py": "print(1)\n"}, message="Clear \x1b[2J")
    store.attribution.scan()
    for arguments in ([], ["coverage"], ["--decision", record.short_id, "--raw"]):
        out = cli("report", *arguments, "--format", form, "--days", 36500).out
        assert all(limit in out for limit in LIMITS)
        assert "\x1b" not in out
    assert AGENT.name in out
    shown = "No \\[red\\]print \\| \\<b\\>" if form == "md" else "No [red]print | <b>"
    assert shown in cli("report", "--format", form).out


def test_a_long_chain_keeps_its_latest_events(store, code):
    record = decided(store)
    sessions = [session_with(store, record) for _ in range(3)]
    chain = store.attribution.chain(record.id, most=2)
    assert [each.serving.session for each in chain.events if each.serving] == sessions[1:]
    assert chain.shortened


@pytest.mark.parametrize(
    "arguments", [["--raw"], ["--days", "0"], ["--grace", "-1"], ["--decision", "nope"], ["--decision", ""]]
)
def test_bad_options_are_refused(cli, arguments):
    assert cli("report", *arguments, status=1).err.count("\n") == 1


def test_a_violation_lapses_with_its_record(store, code):
    record = decided(store, forbid=("print(",))
    code.commit({"src/a.py": "print(1)\n"})
    store.attribution.scan()
    assert [each.outcome for each in store.attribution.report().episodes] == ["open"]
    store.repeal(OPERATOR, record.id, reason="Printing is fine.")
    assert [each.outcome for each in store.attribution.report().episodes] == ["lapsed"]


def test_a_chain_shows_the_expiry_once_it_has_passed(store, code, clock):
    expiry = clock() + timedelta(days=1)
    record = decided(store, expires_at=expiry)
    assert [each.kind for each in store.attribution.chain(record.id).events] == ["approved"]
    clock.passes(days=2)
    last = store.attribution.chain(record.id).events[-1]
    assert (last.kind, last.at) == ("expired", expiry)


def test_a_chain_names_the_commit_that_was_dismissed_or_dropped(store, code):
    record = decided(store, forbid=("print(",))
    kept, amended = (code.commit({f"src/{name}.py": f"print({name})\n"}) for name in "ab")
    store.attribution.scan()
    assert (
        refusal(store, store.attribution.dismiss, OPERATOR, record.id, "Ok.", commit="").code
        == "ambiguous_id"
    )
    store.attribution.dismiss(OPERATOR, record.id, "A script.", commit=kept[:8])
    code.commit({"src/b.py": "log(b)\n"}, "--amend")
    store.attribution.scan()
    events = {(each.kind, each.commit) for each in store.attribution.chain(record.id).events}
    assert events >= {("dismissed", kept), ("dropped", amended)}


def test_a_damaged_project_file_stops_no_report_from_elsewhere(store, code, tmp_path, monkeypatch):
    (code.root / ".fava-trails.yaml").write_text(": : [")
    monkeypatch.chdir(tmp_path)
    assert len(store.attribution.report().projects) == 1
    assert store.health.lint().entries == 0
