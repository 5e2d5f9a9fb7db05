"""A message that cannot be read gets an error that says why, and the server goes on."""

import json
import resource
import subprocess
import sys

import httpx2

from tests.server.clients import environment, http_server, over_stdio
from tests.support import AGENT, FAVA_TUI, TRAIL

START = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def request(number, method, params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode()


def saving(number, content):
    """With the id last, as the TypeScript SDK writes it, and another id among the arguments."""
    return (
        b'{"method":"tools/call","params":{"name":"save_thought","arguments":{"id":99,"trail_name":"shop",'
        b'"content":%b}},"jsonrpc":"2.0","id":%b}' % (content, json.dumps(number).encode())
    )


BAD = [
    (saving(1, b"[" + b"[]," * 300_000 + b"[]]"), 1, "100,000"),
    (saving("a b", rb'"Cut \ud83d"'), "a b", "lone surrogate \\ud83d"),
    (saving(0, b'"caf\xe9"'), 0, "not UTF-8"),
    (saving(4, b"[" * 5000 + b"]" * 5000), 4, "nesting"),
    (saving(5, b"9" * 5000), 5, "digits"),
    (saving(6, b"oops"), 6, "not valid JSON"),
    (request(7, "ping", {"id": 8})[:-1], 7, "not valid JSON"),
    (b"Content-Length: 12", None, "not valid JSON"),
    (b"[%b]" % request(9, "ping", {}), None, "batches"),
    (b'{"jsonrpc":"2.0","id":10}', 10, "method"),
    (b'{"id":11,"method":"ping"}', 11, "2.0"),
    (request(12, "ping", [1]), 12, "params"),
    (request([], "ping", {}), None, "id must be"),
]
GOOD = saving(20, rb'"Whole \ud83d\ude00 ' + b"[], " * 50_000 + b'"')


def cap_memory():
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (512 * 2**20,) * 2)


def test_on_stdio_under_a_memory_cap(store):
    huge = [
        (saving(30, b"[" + b"[]," * 2_400_000 + b"[]]"), 30, "100,000"),
        (saving(31, b"[" + b"{}," * 4_000_000 + b"0]"), 31, "1 MiB"),
    ]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(
        [*FAVA_TUI, "serve"], env=environment(store.path, AGENT), preexec_fn=cap_memory, **pipes
    ) as server:

        def ask(line):
            server.stdin.write(line + b"\r\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())

        assert "result" in ask(b"\xef\xbb\xbf" + request(0, "initialize", START))
        server.stdin.write(b'\n{"jsonrpc":"2.0","method":"notifications/initialized"}\n')
        for line, number, cause in BAD + huge:
            reply = ask(line)
            assert (reply["id"], cause in reply["error"]["message"]) == (number, True), reply
        assert ask(GOOD)["result"]["structuredContent"]["status"] == "ok"
        assert json.loads(server.communicate(b'{"id":40,"met')[0])["id"] == 40
    assert server.returncode == 0


def test_over_http(store):
    headers = {
        "Authorization": f"Bearer {store.tokens.issue(AGENT)}",
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
    }
    with (
        http_server(store.path) as url,
        httpx2.Client(headers=headers, trust_env=False, timeout=60) as client,
    ):
        started = client.post(url, content=request(0, "initialize", START))
        client.headers["Mcp-Session-Id"] = started.headers["mcp-session-id"]
        for body, number, cause in BAD:
            response = client.post(url, content=body)
            reply = response.json()
            assert (response.status_code, reply["id"], cause in reply["error"]["message"]) == (
                400,
                number,
                True,
            )
        in_chunks = client.post(url, content=iter([b"[]," * 100_000] * 24))
        assert (in_chunks.status_code, "1 MiB" in in_chunks.text) == (413, True)
        assert client.post(url, content=GOOD).json()["result"]["structuredContent"]["status"] == "ok"


async def test_a_lone_surrogate_in_json_that_was_sent_as_text(store):
    async with over_stdio(store.path, AGENT) as agent:
        refused = await agent.call("recall", trail_name=TRAIL, scope=r'{"project": "\ud800"}')
        assert (refused["code"], "lone surrogate" in refused["message"]) == ("invalid_argument", True)
