import json
import subprocess

import pytest

from store import Amendment, Binding, Details, Grounds, State, Store, StoreError
from store.base.private_spans import without_private
from store.base.secrets import secret_kind
from tests.server.clients import over_stdio
from tests.support import (
    AGENT,
    OPERATOR,
    TRAIL,
    approved,
    commit_by_hand,
    draft,
    refusal,
    write_machine_settings,
)

# Put together here, so that no scanner takes this file for a leak.
SECRET = "AKIA" + "Q7X2" * 4
SHAPES = {
    "pem_private_key": "-----BEGIN RSA PRIVATE" + " KEY-----",
    "aws_access_key_id": SECRET,
    "github_pat": "ghp_" + "a1" * 18,
    "openrouter_api_key": "sk-or-v1-" + "a1" * 16,
    "openai_api_key": "sk-proj-" + "a_1-" * 10,
    "anthropic_api_key": "sk-ant-api03-" + "a_1-" * 10,
    "stripe_live_key": "rk_live_" + "a1" * 12,
    "slack_token": "xoxb-" + "1234-" * 4,
    "google_api_key": "AIza" + "a" * 35,
    "gitlab_token": "glpat-" + "a1" * 10,
    "npm_token": "npm_" + "a1" * 18,
    "password_in_url": "postgres://app:" + "h4nter2@db/shop",
}
ELSEWHERE = {
    "trust_gate": "llm-oneshot",
    "trust_gate_api_base": "https://me:pw@models.invalid/k3y/v1",
    "trust_gate_model": "big",
    "trust_gate_api_key_env": "UNSET_KEY",
}


@pytest.mark.parametrize("kind", SHAPES)
def test_a_credential_is_named_by_its_kind_and_never_its_value(store, kind):
    error = refusal(store, draft, store, f"KEY_={SHAPES[kind]} here")
    assert (kind in error.message, SHAPES[kind] in str(error)) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        "task-" + "a" * 40,
        "postgres://app:${PASSWORD}@db",
        "https://user:<password>@host",
        "http://host:8080/a@b",
        "AKIA keys",
    ],
)
def test_talk_about_credentials_is_not_one(text):
    assert secret_kind(text) is None


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a <PRIVATE>x\ny</Private> b", "a  b"),
        ("a <private>x <private>y</private> z</private> b", "a  b"),
        ("a <private>x", "a"),
        ('<private why="x">y</private>the <private key>', "the <private key>"),
        ("a <pri<private>x</private>vate>y", "a"),
        ("a\n\n<private>x</private>\n\nb", "a\n\nb"),
    ],
)
def test_private_spans(text, left):
    assert without_private(text) == left


def every_way_in(store, text):
    pending, current = draft(store, "Pending."), approved(store, "Current.")
    for details in (
        Details(tags=[text]),
        Details(branch=text),
        Details(extra={"a": [{text: text}]}),
        Details(binding=Binding(topic_key=text)),
    ):
        yield lambda details=details: store.save(AGENT, TRAIL, f"With {id(details)}", details)
    yield lambda: store.save(AGENT, TRAIL, text)
    yield lambda: store.update(AGENT, pending.id, text)
    yield lambda: store.supersede(AGENT, current.id, "Other.", text)
    yield lambda: store.supersede(
        AGENT, current.id, Amendment(content=text, evidence=[f"url:{text}"]), "Why."
    )
    yield lambda: store.request_repeal(AGENT, current.id, text)
    yield lambda: store.approve(OPERATOR, draft(store, "Edited.").id, change=text, grounds=Grounds(note=text))
    yield lambda: store.reject(OPERATOR, draft(store, "Rejected.").id, reason=text)
    yield lambda: store.repeal(OPERATOR, current.id, reason=text)


def assert_nowhere(store, text):
    objects = subprocess.check_output(["git", "-C", store.path, "cat-file", "--batch-all-objects", "--batch"])
    files = [file.read_bytes() for file in store.path.rglob("*") if file.is_file()]
    assert not [data for data in (objects, *files) if text.lower().encode() in data.lower()]


def test_private_text_is_stripped_on_every_way_in(store):
    for way in every_way_in(store, "Public <private>hush-hush"):
        way()
    assert_nowhere(store, "hush-hush")


async def test_a_refused_secret_is_in_no_object_index_page_log_or_request(store, model, capfd):
    for way in every_way_in(store, f"Key {SECRET}"):
        with pytest.raises(StoreError, match="aws_access_key_id"):
            way()
    model.reviews(store)
    async with over_stdio(store.path, AGENT, "--debug") as agent:
        answers = [
            await agent.call("save_thought", content=SECRET),
            await agent.call("save_thought", content="Text.", trail_name=SECRET),
            await agent.call("save_thought", content="Text.", namespace=SECRET),
            await agent.call("start_thought", description=SECRET),
            await agent.call("memory_save", content=SECRET, trail_name=TRAIL),
            await agent.call(SECRET),
        ]
        assert {answer["status"] for answer in answers} == {"error"}
        await agent.call("recall", query=f"current {SECRET}", match="ranked")
        await agent.proposes("Current, and clean.")
    assert model.requests
    assert SECRET not in json.dumps([answers, model.requests, *capfd.readouterr()])
    assert_nowhere(store, SECRET)


def test_a_destination_from_the_repository_waits_for_trust_and_again_after_a_change(cli, store):
    commit_by_hand(store, {"config.yaml": json.dumps(ELSEWHERE)})
    waiting = store.proposals.propose(AGENT, draft(store, "One.").id)
    assert (waiting.record.state, "fava-tui trust" in waiting.obstacle) == (State.PROPOSED, True)
    assert "fava-tui trust" in cli("pending").err
    report = cli("doctor", status=1).out
    assert "model big; destination https://models.invalid/[redacted] (custom_endpoint)" in report
    assert not any(secret in report for secret in ("pw", "k3y"))
    assert "--yes" in cli("trust", status=1).err
    cli("trust", "--yes")
    # With no key, it fails before any request is made.
    assert "no API key" in store.propose(AGENT, waiting.record.id).review.reasoning
    commit_by_hand(
        store, {"config.yaml": json.dumps(ELSEWHERE | {"trust_gate_api_key_env": "ANOTHER_UNSET_KEY"})}
    )
    assert store.proposals.propose(AGENT, draft(store, "Two.").id).obstacle


def test_a_destination_that_this_machine_chose_needs_no_trust(store):
    write_machine_settings(json.dumps(ELSEWHERE))
    assert store.checks.untrusted() == []
    commit_by_hand(store, {"config.yaml": "trails_dir: trails\ntrust_gate_api_key_file: ~/.ssh/id_ed25519\n"})
    assert [trust_request.name for trust_request in store.checks.untrusted()] == ["reviewer"]


def test_bootstrap_with_a_reviewer_and_doctor_makes_no_call(cli, model, tmp_path):
    assert "together" in cli("bootstrap", tmp_path / "new", "--review-model", "small", status=1).err
    cli("bootstrap", tmp_path / "new", "--review-endpoint", model.base, "--review-model", "small")
    assert ("local_endpoint" in cli("doctor", "--repo", tmp_path / "new").out, model.requests) == (True, [])
    with Store.open(tmp_path / "new") as new:
        record = draft(new, "Text.")
    assert "small: approve" in cli("review", record.id, "--repo", tmp_path / "new").out


def test_the_demo_is_never_sent_to_this_machines_reviewer(cli, model, tmp_path):
    write_machine_settings(json.dumps(ELSEWHERE | {"trust_gate_api_base": model.base}))
    cli("demo", "--keep", tmp_path / "demo")
    assert model.requests == []


@pytest.mark.parametrize(
    "text",
    ["db://u:$uperS3cret" + "@db/x", "db://u:ab/cd+EF12" + "@db/x", f"a\\n{SECRET}", f"key%3D{SECRET}"],
)
def test_a_credential_as_it_is_really_pasted(text):
    assert secret_kind(text)
