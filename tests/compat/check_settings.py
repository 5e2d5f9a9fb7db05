"""The settings and variables that the release documents are still documented, accepted and obeyed."""

import json
import re
from pathlib import Path

import pytest

from tests.compat.story import AGENT, TRAIL, commit, git, write_files

ROOT = Path(__file__).parents[2]
STORE = {
    "trails_dir": "kept",
    "push_strategy": "immediate",
    "notes": "shared",
    "hooks": [{"module": "fava_trails.protocols.rlm", "config": {"expected_mappers": 2}, "order": 5}],
    "trust_gate": "llm-oneshot",
    "trust_gate_provider": "openai",
    "trust_gate_model": "chosen-by-the-store",
    "trust_gate_api_key_env": "REVIEW_KEY",
    "trust_gate_extra_body": {"seed": 7},
    "trust_gate_timeout_secs": 60,
    "trust_gate_context": False,
    "trust_gate_decisions_config": {"trust_gate_noul_question": "Sound?", "trust_gate_noul_threshold": 0.6},
}
MACHINE = {
    "keys": {"approve": "y"},
    "mouse": False,
    "rejection_reasons": ["Belongs in the tracker."],
    "sync_interval_secs": 600,
    "sync_timeout_secs": 60,
    "embedding": "off",
    "trust_gate_model": "chosen-here",
}


def documented(folder):
    """The names in the first column of the settings' tables, and the keys of their example."""
    review = re.split(r"^## ", (folder / "review.md").read_text(), flags=re.MULTILINE)
    text = (folder / "settings.md").read_text() + next(each for each in review if each.startswith("Settings"))
    cells = " ".join(re.findall(r"^\| (.*?) \|", text, re.MULTILINE))
    return {*re.findall(r"`(\w+)[`=]", cells), *re.findall(r"^(\w+):", text, re.MULTILINE)}


def test_each_is_still_documented_and_named_in_the_code(release_folder):
    names = documented(release_folder / "source/docs")
    assert names >= {*STORE, *MACHINE, "FAVA_TRAILS_DIR"}
    docs = " ".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    assert {name for name in names if name not in docs} == set()
    old, new = (
        " ".join(file.read_text() for part in ("store", "fava_tui") for file in (root / part).rglob("*.py"))
        for root in (release_folder / "source", ROOT)
    )
    assert {name for name in names if name in old and name not in new} == set()


@pytest.mark.parametrize("side", ["release", "today"])
def test_they_take_effect(world, model, side):
    world.restore()
    program, home = getattr(world, side), world.home
    store, remote, machine = home / "tuned", home / "tuned.git", home / ".config/fava-tui/config.yaml"
    here = {"FAVA_TRAILS_DATA_REPO": str(store), "REVIEW_KEY": "from-a-variable"}
    git(program, home, "init", "--bare", remote)
    world.release.run("bootstrap", store, "--remote", remote)
    base = {"trust_gate_api_base": f"http://127.0.0.1:{model.server_port}/tuned"}
    commit(program, store, {"config.yaml": STORE | base})
    signing = json.loads(machine.read_text())
    machine.write_text(json.dumps(signing | MACHINE))
    world.release.run("trust", "--yes", **here)

    with program.serving(AGENT, FAVA_TRAILS_SCOPE=TRAIL, **here) as agent:
        agent.proposes("Store times in UTC.", TRAIL)
        asked = model.requests[-1]
        assert (asked["path"], asked["key"]) == ("/tuned/chat/completions", "Bearer from-a-variable")
        assert (asked["model"], asked["seed"]) == ("chosen-here", 7)

        write_files(home, {"key": "from-a-file"})
        (home / "key").chmod(0o600)
        machine.write_text(json.dumps(signing | MACHINE | {"trust_gate_api_key_file": str(home / "key")}))
        agent.proposes("Show times in UTC.", TRAIL)
        assert model.requests[-1]["key"] == "Bearer from-a-file"
        assert "Store times" not in str(model.requests[-1])

        note = agent.call("memory_save", content="The build is slow.")["id"]
        mapped = agent.answer(
            "save_thought", content="x", trail_name=TRAIL, metadata={"tags": ["rlm-mapper"]}
        )
        assert mapped["code"] == "hook_rejected"
    with program.serving(FAVA_TRAILS_SCOPE=TRAIL, **here) as reader:
        reader.call("memory_get", id=note)
    assert git(program, remote, "ls-tree", "-r", "main", f"kept/{TRAIL}/thoughts").count(".md") == 2
    program.run("doctor", **here)
    assert len(program.json("search", "UTC", "--json", **here)) == 2
    assert program.json("search", "UTC", "--json", FAVA_TRAILS_DIR="trails", **here) == []
    (home / "allowed_signers").write_text("")
    assert program.json("search", "UTC", "--json", **here) == []
