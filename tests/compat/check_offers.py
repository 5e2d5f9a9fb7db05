"""Today's code offers every name that the release did. Each list is taken from the installed release."""

import json
import re
import warnings
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.compat.comparing import PROSE, assert_kept, described, losses
from tests.compat.story import AGENT, OPERATOR
from tests.programs import HELLO


def assert_callable_as_before(old, new):
    """As `assert_kept`, but what is `required` may shrink, and may not grow."""
    demanded = []

    def compare_required(before, after, at):
        if isinstance(before, dict) and isinstance(after, dict):
            if isinstance(after.get("required"), list):
                added = set(after["required"]) - set(before.get("required", ()))
                demanded.extend(f"{at} now requires {name}" for name in added)
            if isinstance(before.get("required"), list):
                del before["required"]
            for key in before.keys() & after.keys():
                compare_required(before[key], after[key], f"{at}/{key}")

    compare_required(old, new, "")
    assert not demanded
    assert_kept(old, new)


@pytest.fixture(scope="module")
def python_api(world):
    return world.both(lambda program: described(program, "python_api"))


def test_each_side_runs_its_own_code(world, release_folder):
    where = "import store; print(store.__file__)"
    old, new = world.both(lambda program: Path(program.run("-c", where, script="python").stdout))
    assert old.resolve().is_relative_to((release_folder / "venv").resolve())
    assert new.resolve().is_relative_to(Path(__file__).resolve().parents[2])


def test_public_names_with_their_members_and_arguments(python_api):
    old, new = (each["names"] for each in python_api)
    assert "seen" in old["Store"]["members"]["approve"]["by_name"]
    assert_callable_as_before(old, new)


def test_what_hangs_on_a_store(python_api):
    """The release said that these may change, so a change inside one is only reported."""
    old, new = (each["hanging"] for each in python_api)
    assert "desk" in old
    if changed := list(losses(old, new)):
        warnings.warn("\n".join(["Changed among a Store's attributes:", *changed]), stacklevel=1)
    assert old.keys() - new.keys() <= {"gate"}


def test_what_hook_files_import(world):
    old, new = world.both(lambda program: described(program, "hook_api"))
    assert "thought" in old["hook_types"]["BeforeSaveEvent"]["members"]
    assert_callable_as_before(old, new)


def test_commands_and_flags(world):
    old, new = world.both(lambda program: described(program, "commands"))
    assert "--operator" in old["agents add"]["flags"]
    assert_callable_as_before(old, new)


def contract(schema):
    """A JSON schema without its prose, and with choices as keys, so that there may be more of them."""
    if not isinstance(schema, dict):
        return schema
    kept = {key: contract(value) for key, value in schema.items() if key not in ("description", "title")}
    if "properties" in schema:
        kept["properties"] = {name: contract(each) for name, each in schema["properties"].items()}
    for key in schema.keys() & {"enum", "type"}:
        kept[key] = dict.fromkeys([schema[key]] if isinstance(schema[key], str) else schema[key], True)
    return kept


@pytest.mark.parametrize(
    ("identity", "family"),
    [("", "all"), (AGENT, "all"), (OPERATOR, "all"), (OPERATOR, "trails"), (OPERATOR, "memory")],
)
def test_tools_and_their_arguments(world, identity, family):
    def tools(program):
        arguments = ("serve", "--tools", family)
        with program.serving(identity, operator=identity == OPERATOR, arguments=arguments) as server:
            return {name: contract(tool["inputSchema"]) for name, tool in server.tools().items()}

    assert_callable_as_before(*world.both(tools))


def test_http_routes_and_the_tokens_that_the_release_issued(world, release_folder):
    source = (release_folder / "source/fava_tui/server/http.py").read_text()
    routes = re.findall(r'path [=!]= "(/\w+)"', source)
    assert "/mcp" in routes
    hello = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})

    def ask(address, method, path, token):
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        if token:
            headers["Authorization"] = f"Bearer {world.ids[token]}"
        connection = HTTPConnection(address, timeout=60)
        connection.request(method, path, hello if method == "POST" else None, headers)
        reply = connection.getresponse()
        answer = {"code": reply.status, "body": json.loads(reply.read())}
        connection.close()
        return answer

    def replies(program):
        with program.started("serve", "--http", "--port", "0") as server:
            address = urlsplit(server.stdout.readline().split()[-1]).netloc
            ask(address, "GET", "/healthz", None)
            found = {
                f"{method} {path} {token}": ask(address, method, path, token)
                for path in (*routes, "/elsewhere")
                for method in ("GET", "POST", "DELETE")
                for token in (None, "token", "revoked_token")
            }
            server.terminate()
        return found

    old, new = world.both(replies)
    assert (old["POST /mcp token"]["code"], old["POST /mcp revoked_token"]["code"]) == (200, 401)
    assert_kept(old, new, loose=(*PROSE, "version", "error_description"))
