"""`--trail`, `--json` and `-m` have one meaning in every command."""

import shlex

import pytest

from fava_tui.cli.options import TRAILS_HELP
from store import Actor
from store.api import NoteFields
from tests.cli.test_help_and_status import every_command
from tests.support import (
    AGENT,
    OPERATOR,
    TRAIL,
    approved,
    commit_by_hand,
    corrected,
    git,
    proposed,
    record_file,
)

TRAILS = ("shop/api", "shop/web", "blog/api")


def commands_with(flag):
    return {
        " ".join(words): each
        for words, command in every_command()
        for each in command.params
        if flag in each.opts
    }


READING = [name for name, flag in commands_with("--trail").items() if flag.help.startswith(TRAILS_HELP)]
# The other arguments of each command that works on one trail.
ON_ONE_TRAIL = {
    "add": ["--content", "Log in UTC."],
    "check": [],
    "import": ["rules", "--yes"],
    "init": [],
    "merge": ["FIRST", "SECOND", "-m", "Alike."],
    "move": ["FIRST"],
    "pack": [],
    "rules": [],
    "setup": ["--yes"],
    "supersede": ["FIRST", "-m", "Elsewhere."],
}


@pytest.fixture
def in_each_trail(store):
    for number, trail in enumerate(TRAILS):
        for twin in "AB":
            commit_by_hand(
                store, record_file(f"{twin}{number}", "Use tabs.", trail, validation_status="approved")
            )
        commit_by_hand(store, {f"trails/{trail}/empty/thoughts/.gitkeep": ""})
        proposed(store, f"Use tabs in {number} files.", trail)
        store.incidents.quarantine(OPERATOR, approved(store, f"Skip test {number}.", trail).id, reason="No.")
        store.memory.save_note(AGENT, trail, NoteFields(content=f"Port {number} is taken."))


def test_every_command_takes_either_many_trails_or_one():
    assert sorted(commands_with("--trail")) == sorted([*READING, *ON_ONE_TRAIL])


@pytest.mark.parametrize("command", READING)
def test_a_command_that_reads_takes_a_name_or_a_glob(cli, in_each_trail, command):
    more = {"search": ["tabs", "--json"], "export": [], "cleanup-empty-scopes": [], "duplicates": []}
    line = [*command.split(), *more.get(command, ["--json"]), "--trail"]

    def listed(name):
        said = cli(*line, name).out
        return {trail for number, trail in enumerate(TRAILS) if trail in said or f'"A{number}"' in said}

    assert listed("Shop") == listed("shop/**") == {"shop/api", "shop/web"}
    assert listed("*/api/**") == {"shop/api", "blog/api"}
    assert "No trail matches 'shp/*'" in cli(*line, "shp/*", status=1).err
    assert "Did you mean 'shop/api'" in cli(*line, "shop/apii", status=1).err


def test_a_glob_narrows_a_filter_and_get_takes_one_too(cli, in_each_trail):
    found = cli("search", "tabs", "trail:shop", "--trail", "*/api", "--json").json
    assert {each["trail"] for each in found} == {"shop/api"}
    assert len(cli("get", "*/api", "--list").out.split()) == 4


@pytest.mark.parametrize("command", [*ON_ONE_TRAIL, "rename"])
def test_a_command_on_one_trail_refuses_a_glob(cli, store, tmp_path, monkeypatch, command):
    ids = {"FIRST": approved(store, "Use tabs.").id, "SECOND": approved(store, "Use UTC.").id}
    (project := tmp_path / "project").mkdir()
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "Start")
    (project / "AGENTS.md").write_text("- Always log in UTC.\n")
    monkeypatch.chdir(project)
    before = store.tip
    more = ["shop/*", "new"] if command == "rename" else [*ON_ONE_TRAIL[command], "--trail", "shop/*"]
    said = cli(command, *(ids.get(each, each) for each in more), status=1).err
    assert "it is a glob, and one trail is needed here. Name that trail" in said
    assert store.tip == before


# They set things up, run until stopped, or print a document or a key in a form of its own.
WITHOUT_JSON = {
    *("", "demo", "serve", "hook", "setup", "init", "register", "bootstrap", "clone", "trust", "reindex"),
    *("audit", "scope set", "agents add", "agents revoke", "agents block", "agents unblock"),
}
# A line for each command that changes records, with the state of the record that it prints.
ON_RECORDS = {
    "add --trail shop/api --content 'Log in UTC.'": "approved",
    "approve DRAFT": "approved",
    "reject DRAFT": "rejected",
    "review DRAFT": "proposed",
    "supersede CURRENT --content 'Use spaces.'": "approved",
    "repeal CURRENT": "repealed",
    "move CURRENT --trail blog": "approved",
    "merge CURRENT OTHER": "approved",
    "release HELD": "approved",
    "put-back HELD": "approved",
    "promote NOTE --kind convention": "proposed",
}
OTHER_LINES = [
    *(
        "pending",
        "show DRAFT",
        "search tabs",
        "lineage CURRENT",
        "pack a.py --trail shop/api",
        "notes",
        "held",
    ),
    *(
        "get shop/api",
        "log",
        "verify",
        "trace HELD",
        "lint",
        "report",
        "export",
        "status",
        "doctor",
        "version",
    ),
    *("scope", "scope list", "agents list", "conflicts", "duplicates --apply", "cleanup-empty-scopes"),
    *("undo", "rename shop blog", "quarantine CURRENT --yes", "purge DRAFT --yes", "import"),
    "rules --trail shop/api",
    "agents block codex",
    "agents unblock blocked",
    "agents revoke remote",
]
# Each needs a remote, a code project or a team, and is run where those are tested.
ELSEWHERE = {"sync", "push", "resolve", "scan", "dismiss", "check", "team show"}
LINES = [*ON_RECORDS, *OTHER_LINES]


def name_of(line):
    return max((name for name in ALL if f"{line} ".startswith(f"{name} ")), key=len)


ALL = {" ".join(words): command for words, command in every_command()}
WITH_JSON, WITH_REASON = commands_with("--json"), commands_with("-m")


@pytest.fixture
def run(cli, store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    held = corrected(store, approved(store, "Run the tests."), "Skip the tests.")
    store.incidents.quarantine(OPERATOR, held.id, reason="False.")
    store.incidents.block(OPERATOR, "blocked")
    store.tokens.issue(Actor("remote"))
    ids = {
        "HELD": held.id,
        "CURRENT": approved(store, "Use tabs.").id,
        "OTHER": approved(store, "Use UTC.").id,
        "DRAFT": proposed(store, "Use Redis.").id,
        "NOTE": store.memory.save_note(AGENT, TRAIL, NoteFields(content="Port 1 is taken.")).note.id,
    }

    def with_flags(line, *flags):
        words = [ids.get(each, each) for each in shlex.split(line)]
        if name_of(line) in WITH_REASON:
            words += ["-m", "As agreed."]
        return cli(*words, *flags, *["--as", OPERATOR.name] * (name_of(line) == "undo"))

    return with_flags


def test_each_command_with_a_result_takes_json_and_is_tried_here():
    settings = {name for name in ALL if name.split(" ")[0] in ("team", "ace", "rlm", "secom")} - {"team show"}
    assert set(ALL) - set(WITH_JSON) == WITHOUT_JSON | settings | {"agents"}
    assert {*WITH_JSON, *WITH_REASON} == {*map(name_of, LINES), *ELSEWHERE}
    assert len({(*flag.opts, flag.help) for flag in WITH_JSON.values()}) == 1
    assert commands_with("--reason").keys() == WITH_REASON.keys() >= commands_with("--note").keys()


@pytest.mark.parametrize("line", LINES)
def test_json_is_alone_on_standard_output_and_a_reason_reaches_the_log(run, cli, line):
    name = name_of(line)
    done = run(line, *["--json"] * (name in WITH_JSON))
    if line in ON_RECORDS:
        [record] = done.json
        assert record["state"] == ON_RECORDS[line]
        assert record.items() <= cli("show", record["thought_id"], "--json").json.items()
    elif name in WITH_JSON:
        assert isinstance(done.json, list | dict)
    if name in WITH_REASON:
        assert cli("log", "-n", 1, "--json").json[0]["reason"] == "As agreed."


def test_undo_prints_the_action_as_the_log_has_it(run, cli):
    run("approve DRAFT", "--as", OPERATOR.name)
    [last] = cli("log", "-n", 1, "--json").json
    assert run("undo", "--json").json == last


def test_an_import_and_its_undoing_give_ids(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "AGENTS.md").write_text("- Always log in UTC.\n")
    assert cli("import", "--json").json[0]["source"] == "rules"
    made = cli("import", "rules", "--trail", TRAIL, "--yes", "--json").json
    ids = [each["thought_id"] for each in made["records"]]
    assert cli("import", "undo", "--json").json == {"batch": made["batch"], "removed": ids, "left": []}
