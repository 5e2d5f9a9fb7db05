import json
import subprocess

import httpx2

from fava_tui.server.connections import Connections
from store.exchange.terms import Format
from tests.server.clients import http_server, over_http
from tests.support import AGENT, FAVA_TUI, OPERATOR, OTHER, connected, draft, eventually, git, refusal

START = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def post(url, token=None, method="initialize", **headers):
    sent = {
        "Accept": "application/json, text/event-stream",
        **({"Authorization": f"Bearer {token}"} if token else {}),
    }
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": START if method == "initialize" else {}}
    return httpx2.post(url, json=body, headers=sent | headers, trust_env=False)


def test_the_gate(store):
    draft(store, "Private.")
    one, two = store.tokens.issue(AGENT), store.tokens.issue(OTHER)
    with http_server(store.path, "--allow-host", "memory.example") as url:
        health = httpx2.get(url.replace("/mcp", "/healthz"), trust_env=False)
        assert (health.status_code, health.json()) == (200, {"status": "ok", "runtime": "fava-tui"})
        assert [post(url, token).status_code for token in (None, "wrong", one)] == [401, 401, 200]
        assert (
            post(f"{url}/", one, Host="Memory.example:443", Origin="https://memory.example").status_code
            == 200
        )
        assert post(url, one, Host="elsewhere.example").status_code == 421
        assert [
            post(url, one, Origin=origin).status_code for origin in ("https://elsewhere.example", "null")
        ] == [403, 403]
        too_large = httpx2.post(
            url, content=b" " * (2**20 + 1), headers={"Authorization": f"Bearer {one}"}, trust_env=False
        )
        assert (too_large.status_code, "1 MiB" in too_large.text) == (413, True)

        session = {"Mcp-Session-Id": post(url, one).headers["mcp-session-id"]}
        assert [post(url, token, "ping", **session).status_code for token in (two, one)] == [404, 200]
        store.tokens.revoke(AGENT.name)
        assert post(url, one, "ping", **session).status_code == 401

        port = url.split(":")[2].removesuffix("/mcp")
        second = subprocess.run(
            [*FAVA_TUI, "serve", "--http", "--port", port, "--repo", store.path],
            capture_output=True,
            text=True,
            check=False,
        )
        assert (second.returncode, second.stderr) == (
            1,
            f"fava-tui: Port {port} is in use. Choose another with --port.\n",
        )


async def test_each_token_is_its_own_identity_in_both_protocol_generations(store, monkeypatch):
    monkeypatch.setenv("FAVA_TRAILS_OPERATOR", "1")
    with http_server(store.path) as url:
        async with (
            over_http(url, store.tokens.issue(AGENT), "legacy") as one,
            over_http(url, store.tokens.issue(OTHER)) as two,
        ):
            await one.call("start_thought", description="Mine")
            mine, theirs = await one.proposes("One's."), await two.proposes("Two's.")
            assert [store.get(OPERATOR, each).author for each in (mine, theirs)] == [AGENT.name, OTHER.name]
            assert [bool(each.label) for each in store.history.log("action:save")] == [False, True]
            assert await two.recalls(mode="authoring") == ["Two's."]
            assert (await two.call("get_thought", thought_id=mine, mode="authoring"))["code"] == "not_found"
            assert "rollback" not in await two.tools()


def session_notes(store):
    records = json.loads(store.exchange.export(Format.JSON).text)
    return [each["agent_id"] for each in records if "session" in each["metadata"]["tags"]]


async def test_a_connection_ends_when_its_client_leaves_or_else_with_the_server(store):
    with http_server(store.path) as url:
        for actor, mode in ((AGENT, "legacy"), (OTHER, "auto")):
            async with over_http(url, store.tokens.issue(actor), mode) as agent:
                saved = await agent.call("memory_save", content=f"By {actor.name}.", trail_name="shop")
                assert saved["status"] == "ok"
        eventually(lambda: session_notes(store) == [AGENT.name])
    assert session_notes(store) == [AGENT.name, OTHER.name]


def test_a_silent_session_ends_after_an_hour_and_so_do_calls_without_one(store):
    now = 0
    connections, sessions = Connections(store, lambda: now), ("busy", "silent", None)
    before = [connections.of(AGENT, each) for each in sessions]
    store.memory.sessions.saved(connected(store, session=before[1].session), draft(store, "Saved."))
    now = 3000
    for each in ("busy", None):
        connections.of(AGENT, each)
    now = 3601
    connections.end_expired()
    after = [connections.of(AGENT, each) for each in sessions]
    assert [old is new for old, new in zip(before, after, strict=True)] == [True, False, False]
    assert session_notes(store) == [AGENT.name]


def test_a_token_is_kept_only_as_a_hash_outside_git(store):
    tip, token = store.tip, store.tokens.issue(AGENT)
    assert store.tokens.identify(token) == AGENT
    assert not [
        file for file in store.path.rglob("*") if file.is_file() and token.encode() in file.read_bytes()
    ]
    assert (store.path / ".git/fava-tui-local/tokens.json").stat().st_mode & 0o077 == 0
    assert (store.tip, git(store.path, "status", "--porcelain")) == (tip, "")
    assert refusal(store, store.tokens.issue, AGENT).code == "token_exists"
