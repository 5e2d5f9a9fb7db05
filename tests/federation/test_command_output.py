"""What the commands for a shared store print, for people and for scripts."""

import pytest

from tests.support import OPERATOR, approved, corrected, git


def test_sync_and_push_count_commits_and_resolve_keeps_its_reason(store, clone, cli):
    record = approved(store, "Use tabs.")
    other = clone()
    corrected(other, record, "Use two spaces.")
    other.sync.push(OPERATOR)
    ours = corrected(store, record, "Use four spaces.")
    synced = cli("sync", "--json").json
    assert synced["received"]
    assert (synced["sent"], synced["conflicts"], synced["notices"]) == (0, 1, [])
    assert cli("push", "--json").json["sent"] == synced["unsent"]

    assert cli("resolve", "--keep", ours.id, "-m", "As agreed.", "--json").json == {
        "merged": None,
        "conflicts": 0,
    }
    assert cli("log", "-n", 1, "--json").json[0]["reason"].endswith(" As agreed.")


def test_commits_are_counted_in_plain_words(store, remote, cli):
    cli("add", "--trail", "shop", "--content", "Use tabs.")
    assert cli("sync").out.endswith("This machine has 1 commit to push. Run `fava-tui push`.\n")
    assert cli("push").out == "Pushed 1 commit.\n"


@pytest.mark.parametrize(("kind", "said"), [("--mirror", "a mirror"), ("--bare", "not compared")])
def test_a_clone_without_a_note_of_the_remote_is_not_called_ahead(store, remote, cli, tmp_path, kind, said):
    git(remote, "symbolic-ref", "HEAD", "refs/heads/main")
    git(tmp_path, "clone", kind, remote, copy := tmp_path / "copy.git")
    assert said in cli("doctor", "--repo", copy).out
    assert said in cli("status", "--repo", copy).out
    cli("sync", "--repo", copy)
    assert cli("status", "--repo", copy, "--json").json["sync"]["ahead"] == 0
