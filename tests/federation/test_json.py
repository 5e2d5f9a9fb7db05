"""What `sync`, `push` and `resolve` give a script."""

from tests.support import OPERATOR, approved, corrected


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
