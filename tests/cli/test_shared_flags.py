"""`--trail`, `--json` and `-m` have one meaning in every command."""

import pytest

from fava_tui.cli.options import TRAILS_HELP
from store.api import NoteFields
from tests.cli.test_help_and_status import every_command
from tests.support import AGENT, OPERATOR, approved, commit_by_hand, git, proposed, record_file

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
