import subprocess
import sys

import pytest

from store import State, Store
from tests.support import (
    FAVA_TUI,
    OPERATOR,
    OTHER,
    TRAIL,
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
    state,
)


def test_from_the_queue_to_a_repeal(cli, store):
    first, second = draft(store, "Use UTC."), proposed(store, "Pin images.")
    listed = cli("pending", "--json").json
    assert [(each["thought_id"], each["trail"], each["state"], each["content"]) for each in listed] == [
        (second.id, TRAIL, "proposed", "Pin images."),
        (first.id, TRAIL, "draft", "Use UTC."),
    ]
    assert first.short_id in cli("pending").out
    cli("--as", "lead", "approve", first.short_id, "--digest", listed[1]["digest"])
    cli("reject", second.id, "--reason", "1.10", "--as", "deputy")
    assert [(each["actor"], each["reason"]) for each in cli("log", "--json", "-n", "2").json] == [
        ("deputy", "1.10"),
        ("lead", None),
    ]
    cli("supersede", first.id, "--content", "Use UTC everywhere.", "--reason", "Wider.", "--trail", "shop")
    [current] = cli("search", "utc", "--json").json
    assert [each["state"] for each in cli("lineage", current["thought_id"], "--json").json] == [
        "superseded",
        "approved",
    ]
    assert "moved from shop/api" in cli("lineage", first.id).out
    assert "+ Use UTC everywhere." in cli("show", current["thought_id"]).out
    cli("repeal", current["thought_id"], "--reason", "Obsolete.")
    assert cli("search", "utc", "--json").json == []
    assert cli("search", "utc", "--as-of", "HEAD~1", "--json").json[0]["content"] == "Use UTC everywhere."
    assert cli("--as-of", "HEAD~1", "show", current["thought_id"], "--json").json["state"] == "approved"
    cli("undo")
    assert recalled(store) == ["Use UTC everywhere."]
    assert "No problems" in cli("verify").out


def test_the_operator_is_gits_user_unless_named(cli, store):
    git(store.path, "config", "user.name", "Store Keeper")
    cli("approve", draft(store, "Text.").id)
    assert git(store.path, "log", "-1", "--format=%an") == "Store Keeper"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_successor_from_a_file_as_windows_saves_it(cli, store, tmp_path, encoding):
    (tmp_path / "new.md").write_bytes("Café\r\nopen.\r\n".encode(encoding))
    cli("supersede", approved(store, "Old.").id, "--file", tmp_path / "new.md", "--reason", "New.")
    assert recalled(store) == ["Café\nopen."]


def test_editing_before_approval(cli, store, monkeypatch):
    record = draft(store, "A drfat.")
    monkeypatch.setenv("EDITOR", "false")
    assert "editor" in cli("approve", record.id, "--edit", status=1).err
    monkeypatch.setenv("EDITOR", "perl -pi -e s/drfat/draft/")
    cli("approve", record.id, "--edit")
    assert recalled(store) == ["A draft."]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["show", "NOPE"], 1, "No record has an id"),
        (["show", "\udcff"], 1, "No record has an id"),
        (["show", "01"], 1, "It could be"),
        (["pending", "--repo", "/nonexistent"], 1, "fava-tui bootstrap /nonexistent"),
        (["--repo", "/nonexistent", "agents", "list"], 1, "fava-tui bootstrap /nonexistent"),
        (["reject", "X"], 2, "--reason"),
        (["log", "--since", "soon"], 1, "2026-03-03"),
        (["pending", "state:odd"], 1, "proposed"),
        (["--as-of", "HEAD", "undo"], 1, "does not apply"),
        (["undo", "f00dfeed"], 1, "not a commit"),
        ([], 1, "needs a terminal"),
    ],
)
def test_an_expected_error_is_one_line(cli, store, arguments, status, said):
    draft(store, "One.")
    draft(store, "Two.")
    [line] = cli(*arguments, status=status).err.splitlines()
    assert said in line


def test_written_text_stays_text(cli, store):
    hostile = '[/etc] [bold]x[/] \x1b]52;c;QQ==\x07 \u202e "]; n0 --> n9 :smile:'
    record = corrected(store, approved(store, hostile, tags=[hostile]), f"{hostile}!")
    for arguments in (
        ["show", record.id],
        ["search", "etc"],
        ["lineage", record.id],
        ["log"],
        ["log", "--diff"],
    ):
        out = cli(*arguments).out
        assert "[/etc] [bold]x[/] <U+001B>" in out
        assert not {"\x1b", "\x07", "\u202e"} & set(out)
    assert cli("show", record.id, "--json").out.isascii()
    assert cli("lineage", record.id, "--format", "mermaid").out.count("-->") == 1
    assert '\\"];' in cli("lineage", record.id, "--format", "dot").out


def test_verify_names_record_and_commit(cli, store):
    record = approved(store, "Thirty.")
    commit = edit_by_hand(store, record, "Thirty", "Sixty")
    assert f"{record.id}: approved text changed, in commit {commit}" in cli("verify", status=1).out


def test_damaged_files_are_mentioned_with_their_line(cli, store):
    commit_by_hand(store, record_file("BAD", confidence="high"))
    assert "BAD.md, line 4: confidence must be" in cli("pending").err


def test_a_token_is_printed_alone_and_once(cli, store):
    token = cli("agents", "add", "bot").out.removesuffix("\n")
    assert store.tokens.identify(token).name == "bot"
    assert token not in cli("agents", "list").out
    cli("agents", "revoke", "bot")
    assert (store.tokens.identify(token), cli("agents", "list", "--json").json) == (None, [])


def test_the_demo_tells_a_whole_story(cli, tmp_path):
    cli("demo", "--keep", tmp_path / "demo")
    with Store.open(tmp_path / "demo") as demo:
        records = demo.desk.search("", limit=99).excerpts
        assert {each.state for each in records} == set(State) - {
            State.REVIVED,
            State.REVIEW_FAILED,
            State.NOTE,
            State.UNVERIFIED,
        }
        assert max(len(demo.lineage(each.id).versions) for each in records) >= 4
        assert demo.history.verify() == []
        trace = demo.incidents.trace(demo.incidents.unsettled()[0].quarantined)
        assert [each.link for each in trace.spread.descendants] == ["echo", "declared", "echo"]
        assert [each.subject for each in trace.commits] == ["Skip the suppression list for receipts"]
        signals = demo.review.signals(row.draft for row in demo.review.queue())
        raised = {each.kind for found in signals.values() for each in found}
        assert raised >= {"instruction", "command", "hidden", "conflict", "duplicate", "transient", "junk"}


@pytest.mark.parametrize(
    ("module", "absent"),
    [("store", "textual mcp typer rich"), ("fava_tui.cli", "textual mcp"), ("fava_tui.ui.app", "mcp")],
)
def test_slow_libraries_load_only_where_they_are_used(module, absent):
    script = f"import sys, {module}; print(*set({absent.split()}) & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_get_prints_approved_records_only(cli, store):
    draft(store, "Only a draft.")
    assert cli("get", TRAIL, "--exists", status=1).out == ""
    older, newer = approved(store, "Older."), approved(store, "Newer.")
    draft(store, "Newest, but a draft.")
    assert cli("get", TRAIL).out == "Newer.\n"
    assert cli("get", TRAIL, "--list").out.split() == [newer.id, older.id]
    assert cli("get", TRAIL, "--with-frontmatter").out.startswith("---\n")


def test_duplicates_are_listed_then_joined(cli, store):
    copies = store.approve(OPERATOR, draft(store, "Same.").id, draft(store, "Same.", by=OTHER).id)
    assert (f"keep {copies[0].id}" in cli("duplicates").out, len(recalled(store))) == (True, 2)
    cli("duplicates", "--canonical", copies[1].short_id, "--apply")
    assert [state(store, each) for each in copies] == [State.SUPERSEDED, State.APPROVED]
    cli("verify")


def test_empty_trails_are_listed_then_removed(cli, store):
    draft(store, "Stays.", trail="old/child")
    commit_by_hand(store, {draft(store, "Goes.", trail="old").path: None})
    assert "Empty: old" in cli("cleanup-empty-scopes").out
    cli("cleanup-empty-scopes", "--apply")
    assert [trail.name for trail in store.trails(OPERATOR)] == ["old/child"]
    assert_clean(store.path)


def test_starting_the_app_imports_no_library_or_capability_that_it_does_not_need():
    code = "import sys, fava_tui.cli, fava_tui.ui.app, fava_tui.ui.views.queue; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "store.review.queue" in loaded
    assert not loaded & {
        "typer",
        "pydantic",
        "mcp",
        "numpy",
        "store.review.proposals",
        "store.exchange.service",
    }


@pytest.mark.parametrize("command", [[], ["register"], ["agents", "add"]])
def test_help_is_plain_text_at_every_level(command):
    assert "\nOptions:\n" in subprocess.check_output([*FAVA_TUI, *command, "--help"], text=True)
