import pytest
import yaml

from store import StoreError
from store.hooks.catalog import PROTOCOLS
from store.settings.config_edit import with_list_item
from tests.support import AGENT, assert_clean, commit_by_hand, git, refusal

ITEM = {"module": "new"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "hooks:\n- module: new\n"),
        ("# Only this", "# Only this\nhooks:\n- module: new\n"),
        ("a: é # Why\r\n", "a: é # Why\r\nhooks:\r\n- module: new\r\n"),
        ("---\na: 1\n...\n", "---\na: 1\nhooks:\n- module: new\n...\n"),
        ("hooks: []  # None\nb: 1\n", "hooks:  # None\n- module: new\nb: 1\n"),
        ("hooks:\nb: 1\n", "hooks:\n- module: new\nb: 1\n"),
        ("hooks: null\n", "hooks:\n- module: new\n"),
        ("hooks: [{path: a}] # One\n", 'hooks: [{path: a}, {"module": "new"}] # One\n'),
        ("{a: 1}\n", '{"hooks": [{"module": "new"}], a: 1}\n'),
        ("hooks:\n- path: a\n", "hooks:\n- path: a\n- module: new\n"),
        (
            "hooks:\n  # Ours\n  - path: a # First\n\n# About b\nb: 1\n",
            "hooks:\n  # Ours\n  - path: a # First\n  - module: new\n\n# About b\nb: 1\n",
        ),
    ],
)
def test_an_item_is_added_and_the_rest_stays_as_typed(before, after):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        assert with_list_item(before.encode(encoding), "hooks", ITEM).decode() == after


@pytest.mark.parametrize("text", ["hooks: yes\n", "hooks: [", "a: &shared [1]\nhooks: *shared\n"])
def test_a_file_that_cannot_be_edited_safely_is_refused(text):
    with pytest.raises(StoreError, match=r"config\.yaml"):
        with_list_item(text.encode(), "hooks", ITEM)


def test_setup_prints_and_with_write_makes_one_commit_once(store, cli):
    start = commit_by_hand(store, {"config.yaml": "# Ours\ntrust_gate: human  # For now\n"})
    entries = [protocol.entry for protocol in PROTOCOLS.values()]
    for name, entry in zip(PROTOCOLS, entries, strict=True):
        assert yaml.safe_load(cli(name, "setup").out) == {"hooks": [entry]}
        assert "Turned on" in cli(name, "setup", "--write", "--as", "lead").out
        assert "already" in cli(name, "setup", "--write").out
    text = (store.path / "config.yaml").read_text()
    assert text.startswith("# Ours\ntrust_gate: human  # For now\n")
    assert yaml.safe_load(text)["hooks"] == entries
    assert git(store.path, "log", "--format=%an", f"{start}..").split() == ["lead"] * 3
    assert_clean(store.path)


def test_setup_is_for_operators_and_keeps_uncommitted_edits(store, cli):
    assert refusal(store, store.checks.enable, AGENT, PROTOCOLS["ace"]).code == "operator_required"
    (store.path / "config.yaml").write_text("trust_gate: assisted\n")
    assert "config.yaml" in cli("ace", "setup", "--write", status=1).err
    assert (store.path / "config.yaml").read_text() == "trust_gate: assisted\n"
