"""The command line as a coding agent runs it."""

import pytest

from store import State
from tests.support import OPERATOR, TRAIL, approved, git, proposed, state


@pytest.mark.parametrize(
    ("variables", "agent"),
    [
        ({"CLAUDECODE": "1"}, "claude-code"),
        ({"CLAUDECODE": "1", "FAVA_TRAILS_OPERATOR": "1"}, "claude-code"),
        ({"CODEX_THREAD_ID": "019a"}, "codex"),
        ({"GEMINI_CLI": "1"}, "gemini-cli"),
        ({"CURSOR_AGENT": "1"}, "cursor"),
        ({"FAVA_TRAILS_AGENT_ID": "helper"}, "helper"),
    ],
)
def test_a_verdict_needs_the_flag_and_records_it(store, cli, monkeypatch, variables, agent):
    record = proposed(store, "Use UTC.")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert agent in cli("approve", record.id, "--as", "lead", status=1).err
    assert state(store, record) is State.PROPOSED

    cli("approve", record.id, "--as", "lead", "--person-asked")
    assert f"Fava-Via: {agent}" in git(store.path, "log", "-1", "--format=%B")
    assert store.get(OPERATOR, record.id).review.details["via"] == agent
    assert f"lead via {agent}" in cli("log").out
    assert cli("log", "--json").json[0]["via"] == agent
    assert f"via {agent}, which says" in cli("show", record.id).out
    cli("verify")

    cli("--person-asked", "undo", "--as", "lead")
    assert cli("log", "--json").json[0]["via"] == agent


@pytest.mark.parametrize(
    "variables", [{}, {"CLAUDECODE": ""}, {"FAVA_TRAILS_AGENT_ID": "lead", "FAVA_TRAILS_OPERATOR": "1"}]
)
def test_a_persons_shell_needs_no_flag(store, cli, monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    cli("approve", proposed(store, "Use UTC.").id)
    assert cli("log", "--json").json[0]["via"] is None


def test_all_that_acts_for_the_operator_is_refused(store, cli, monkeypatch, tmp_path):
    record = approved(store, "Use UTC.").id
    monkeypatch.setenv("CLAUDECODE", "1")
    tip = store.tip
    for command in (
        "",
        "--no-server",
        "--port 0",
        *(
            f"{verb} {record}"
            for verb in ("approve", "review", "promote", "resolve --keep", "notes --delete")
        ),
        *(f"{verb} {record} --reason no" for verb in ("reject", "repeal", "supersede", "dismiss")),
        f"purge {record} --yes",
        *("undo", "push", "trust --yes", "trust --revoke", "agents add bot", "agents revoke bot"),
        *("import rules --yes", "import undo", "notes --mark-stale", "ace setup --write"),
        *("duplicates --apply", "cleanup-empty-scopes --apply"),
        f"bootstrap {tmp_path}/other --review-endpoint http://127.0.0.1:1 --review-model m",
    ):
        assert "--person-asked" in cli(*command.split(), status=1).err, command
    assert store.tip == tip
    assert store.tokens.holders() == []
    cli("--person-asked", "agents", "add", "bot")


def test_reading_goes_on_working(store, cli, monkeypatch, tmp_path):
    record = approved(store, "Use UTC.").id
    monkeypatch.setenv("CLAUDECODE", "1")
    monkeypatch.chdir(tmp_path)
    git(tmp_path, "init", "--quiet")
    git(tmp_path, "commit", "--quiet", "--allow-empty", "--message", "Start")
    for command in (
        *("pending", f"show {record}", "search utc", "log", "verify", "notes", "duplicates", "agents list"),
        *("import", "ace setup", "export", f"pack a.py --trail {TRAIL}", f"demo --keep {tmp_path}/demo"),
        *(f"bootstrap {tmp_path}/other", f"init --scope {TRAIL} --no-hooks", "scan --quiet"),
    ):
        cli(*command.split())
    for command in ("--read-only", "demo", "--person-asked"):
        assert "needs a terminal" in cli(command, status=1).err
