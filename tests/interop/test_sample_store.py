"""A small store that the real FAVA Trails 0.9.2 wrote, and the answers that it gave from it."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.compat.comparing import assert_kept
from tests.programs import Program
from tests.support import AGENT, OPERATOR, TRAIL, assert_clean, git

SAMPLE = Path(__file__).with_name("sample")
ANSWERS = json.loads((SAMPLE / "answers.json").read_text(encoding="utf-8"))


@pytest.fixture
def sample(tmp_path):
    """As FAVA Trails leaves a store: HEAD detached, and `main` at the first commit."""
    path = tmp_path / "sample"
    git(tmp_path, "init", "--quiet", "--initial-branch=main", path)
    stream = (SAMPLE / "store.fast-import").read_bytes()
    subprocess.run(["git", "-C", path, "fast-import", "--quiet"], input=stream, check=True)
    git(path, "checkout", "--quiet", "--detach", "sample")
    git(path, "branch", "main", git(path, "rev-list", "--max-parents=0", "HEAD"))
    git(path, "tag", "--delete", "sample")
    return path


@pytest.fixture
def program(sample, own_home):
    return Program.under_test(own_home, FAVA_TRAILS_DATA_REPO=str(sample))


def in_id_order(answer):
    """We rank what FAVA Trails only lists."""
    return answer | {"thoughts": sorted(answer.get("thoughts", ()), key=lambda each: each["thought_id"])}


@pytest.mark.parametrize("caller", sorted({each["caller"] for each in ANSWERS}))
def test_we_give_the_answers_that_it_gave(program, caller):
    with program.serving(caller, operator=caller == OPERATOR.name) as server:
        for each in ANSWERS:
            if each["caller"] == caller:
                ours = server.call(each["tool"], **each["arguments"])
                assert_kept(in_id_order(each["answer"]), in_id_order(ours))


def test_its_history_is_understood_and_we_carry_it_on(program, sample):
    program.run("verify")
    verdicts = {(each["action"], each["decided_by"]) for each in program.json("log", "--json")}
    assert verdicts >= {("approve", "human"), ("approve", "llm_advisory"), ("reject", "llm_advisory")}
    [draft], [current] = program.json("pending", "--json"), program.json("search", "webhook", "--json")
    with program.serving(AGENT.name) as agent:
        successor = agent.corrects(current["thought_id"], "Retry a webhook three times.", TRAIL)
        program.run("approve", draft["thought_id"], successor)
        assert agent.recalls(TRAIL, query="webhook") == ["Retry a webhook three times."]
        assert agent.recalls(TRAIL, query="cache") == ["The cache takes 80 ms."]
    assert len(program.json("lineage", successor, "--json")) == 3
    program.run("verify")
    assert_clean(sample)
