"""Model servers as they really answer, and the proxies and certificates on the way to them."""

import json
import select
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from store import Query, State, StoreError
from tests.search.support import fill, ranked
from tests.support import READER, approved, proposed, write_machine_settings

VERDICT = '{"verdict": "approve", "reasoning": "Fine."}'
KEY = "made-up-" + "k3y9" * 6


def chat(content=VERDICT, **choice):
    return 200, {"choices": [{"message": {"content": content}, **choice}]}


def embedded(body):
    return 200, {"data": [{"embedding": ["car" in text or "auto" in text, 0.01]} for text in body["input"]]}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.clients.add(self.client_address)
        status, reply = self.server.answer(body)
        data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class Socks(socketserver.BaseRequestHandler):
    """Takes every connection to the test's own server, whichever name was asked for."""

    def handle(self):
        client = self.request
        client.recv(16)
        if self.server.greeting is None:
            client.recv(1)
            return
        client.sendall(self.server.greeting)
        if not (request := client.recv(300)):
            return
        self.server.asked.append(request[5:-2].decode())
        client.sendall(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(self.server.target) as target:
            while ready := select.select([client, target], [], [], 5)[0]:
                if not (data := ready[0].recv(65536)):
                    return
                (target if ready[0] is client else client).sendall(data)


@contextmanager
def serving(server):
    server.daemon_threads, server.handle_error = True, lambda *_: None
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server(monkeypatch):
    for name in ("ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.lower(), raising=False)
    monkeypatch.setenv("MODEL_KEY", KEY)
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as made:
        made.requests, made.clients, made.answer = [], set(), lambda body: chat()
        made.base = f"http://127.0.0.1:{made.server_port}/v1"
        reviews_at(made.base)
        yield made


@pytest.fixture
def proxy(server, monkeypatch):
    with serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks)) as made:
        made.asked, made.target, made.greeting = [], server.server_address, b"\5\0"
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{made.server_address[1]}")
        yield made


def reviews_at(base, **more):
    settings = {"api_base": base, "model": "small", "api_key_env": "MODEL_KEY", **more}
    named = {f"trust_gate_{key}": value for key, value in settings.items()}
    write_machine_settings(json.dumps({"trust_gate": "llm-oneshot", **named}))


def embeds_at(base):
    write_machine_settings(json.dumps({"embedding": {"url": base, "model": "tiny", "key_env": "MODEL_KEY"}}))


def failure(store):
    record = proposed(store, "Text.")
    assert record.state is State.REVIEW_FAILED
    return record.review.reasoning


def test_what_a_server_refuses_is_left_out_and_the_rest_is_kept(store, server):
    refusals = {
        "temperature": {"error": {"message": "0 is not supported by this model.", "param": "temperature"}},
        "response_format": {"error": "'response_format.type' must be 'json_schema' or 'text'"},
        '"system"': {"error": {"message": "System role not supported"}},
    }
    for number, refused in enumerate([*([each] for each in refusals), list(refusals)]):

        def answer(body, refused=refused):
            return next(((400, refusals[each]) for each in refused if each in json.dumps(body)), chat())

        server.answer = answer
        assert proposed(store, f"Text {number}.").state is State.APPROVED
        sent = json.dumps(server.requests[-1])
        assert [each for each in refusals if each not in sent] == refused
    rubric = server.requests[0]["messages"][0]["content"]
    assert server.requests[-1]["messages"][0]["content"].startswith(rubric)
    assert len(server.clients) == 1


def test_a_refusal_that_names_nothing_is_tried_bare_but_the_operators_settings_stay(store, server):
    server.answer = lambda body: (422, {"detail": "Unknown field"}) if "temperature" in body else chat()
    assert proposed(store, "One.").state is State.APPROVED
    reviews_at(server.base, extra_body={"temperature": 0.2})
    assert "HTTP 422: Unknown field" in failure(store)
    reviews_at(server.base, extra_body={"temperature": None})
    server.requests.clear()
    assert (proposed(store, "Two.").state, len(server.requests)) == (State.APPROVED, 1)


def test_content_in_parts_is_read_without_the_thinking(store, server):
    thinking = {"type": "reasoning", "text": '{"verdict": "reject"}'}
    server.answer = lambda body: chat([thinking, {"type": "text", "text": VERDICT[:9]}, VERDICT[9:], None])
    assert proposed(store, "Text.").state is State.APPROVED


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (
            (404, {"error": {"message": 'model "small" not found, try pulling it'}}),
            "not found, try pulling it",
        ),
        ((200, {"error": {"message": "Out of credit", "code": 402}}), "an error: Out of credit"),
        ((200, {"error": "Unexpected endpoint"}), "Unexpected endpoint"),
        (chat(error={"message": "The provider hung up"}), "The provider hung up"),
        ((400, [{"error": {"message": "Unknown\x1b[2J\nmodel \ud800"}}]), "<U+001B>[2J model <U+D800>"),
        ((502, "<html><title>Bad gateway</title>" + "x" * 9000), "HTTP 502: Bad gateway."),
        ((200, "Ollama is running"), "not JSON: Ollama is running"),
        (chat(None, finish_reason="content_filter"), "content filter"),
        ((200, {"choices": [{"message": {"refusal": "I cannot."}}]}), "declined to answer: I cannot."),
    ],
)
def test_a_failed_review_says_what_the_server_said(store, server, reply, said):
    server.answer = lambda body: reply
    assert said in failure(store)


def test_a_passing_error_inside_a_success_is_tried_again(store, server):
    replies = [chat(), (200, {"error": {"message": "Busy", "code": 429}})]
    server.answer = lambda body: replies.pop()
    assert proposed(store, "Text.").state is State.APPROVED


def test_the_servers_words_lose_every_secret(store, server):
    reviews_at(server.base.replace("/v1", "/t0ps3cret/v1?code=qu3ry"))
    other = "ghp_" + "a1" * 18
    words = (
        f"Bad key {KEY}, '{KEY[:17]}...', mad****k3y9 or {other} for /t0ps3cret/v1 with qu3ry. See the docs"
    )
    server.answer = lambda body: (401, {"error": {"message": words}})
    said = failure(store)
    assert ("Bad key" in said, "See the docs" in said) == (True, True)
    assert not [each for each in ("k3y", other, "t0ps3cret", "qu3ry") if each in said]


def test_a_socks_proxy_is_used_but_never_for_this_machine(store, server, proxy):
    assert (proposed(store, "One.").state, proxy.asked) == (State.APPROVED, [])
    reviews_at("http://models.invalid/v1")
    assert (proposed(store, "Two.").state, proxy.asked) == (State.APPROVED, ["models.invalid"])


@pytest.mark.parametrize("greeting", [b"HTTP/1.1 400 No\r\n\r\n", b"\5\xff", None])
def test_a_proxy_that_fails_is_named(store, proxy, greeting):
    proxy.greeting = greeting
    reviews_at("http://models.invalid/v1", timeout_secs=0.2)
    assert "ALL_PROXY" in failure(store)


@pytest.mark.parametrize("address", ["socks4://me:hunter2" + "@127.0.0.1:1", "socks5://127.0.0.1:hunter2"])
def test_a_proxy_that_cannot_be_used_leaves_search_by_words(store, server, monkeypatch, address):
    monkeypatch.setenv("all_proxy", address)
    embeds_at("http://models.invalid/v1")
    approved(store, "The car is red")
    found = store.recall(READER, Query(text="cars", match="ranked"))
    assert (found.total, "all_proxy" in found.notice, "hunter2" in found.notice) == (1, True, False)


def test_a_loopback_endpoint_is_checked_against_the_named_certificates(store, server, tmp_path, monkeypatch):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    secure = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    secure.requests, secure.clients, secure.answer = [], set(), server.answer
    with serving(secure):
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
        assert proposed(store, "Plain HTTP needs none.").state is State.APPROVED
        reviews_at(f"https://127.0.0.1:{secure.server_port}/v1")
        assert "certificates in SSL_CERT_FILE" in failure(store)
        monkeypatch.delenv("SSL_CERT_FILE")
        assert "certificate" in failure(store)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert proposed(store, "Text.").state is State.APPROVED


@pytest.mark.parametrize("status", [500, 400, 413, 200])
def test_a_record_or_query_that_is_too_long_for_the_embedder_is_cut(store, server, status):
    def answer(body):
        too_long = len(body["input"]) > 8 or any(len(text.split()) > 512 for text in body["input"])
        return (status, {"error": {"message": "input is too large"}}) if too_long else embedded(body)

    server.answer = answer
    embeds_at(server.base)
    long = "The car " + "is red " * 299 + "now"
    fill(store, [long, *(f"Dog {number}" for number in range(12))])
    assert store.semantic.reindex() == 13
    assert ranked(store, "automobile") == ranked(store, "automobile " + "z " * 600) == [long]


def test_a_record_that_the_embedder_never_takes_is_named_and_the_rest_are_made(store, server):
    server.answer = lambda body: (400, {"error": str(body)}) if "odd" in str(body) else embedded(body)
    embeds_at(server.base)
    odd = approved(store, "An odd one. " * 50)
    approved(store, "The car is red")
    with pytest.raises(StoreError, match=f"Made 1 vector.*{odd.short_id}"):
        store.semantic.reindex()
    server.requests.clear()
    assert (ranked(store, "automobile"), len(server.requests)) == (["The car is red"], 1)
    found = store.recall(READER, Query(text="odd", match="ranked"))
    assert (found.total, "refuses this query" in found.notice) == (1, True)
    assert ranked(store, "auto") == ["The car is red"]


def test_an_embedder_that_fails_on_everything_is_quoted_without_any_record(store, server):
    server.answer = lambda body: (500, {"error": f"Out of memory at {body['input']}"})
    embeds_at(server.base)
    approved(store, "The car is red")
    notice = store.recall(READER, Query(text="cars", match="ranked")).notice
    assert ("Out of memory" in notice, "is red" in notice) == (True, False)
