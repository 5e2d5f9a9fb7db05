"""An installed program, run as a user runs it. Nothing here imports the code under test."""

import json
import os
import subprocess
import sysconfig
from contextlib import contextmanager
from itertools import count
from pathlib import Path


class Program:
    """`folder` holds its scripts. It inherits few variables, so none marks it as run by an agent."""

    def __init__(self, folder, home, **variables):
        self.folder, self.home = Path(folder), home
        inherited = {name: os.environ[name] for name in ("PATH", "TMPDIR") if name in os.environ}
        self.variables = inherited | {"HOME": str(home), "PYTHONUTF8": "1"} | variables

    @classmethod
    def under_test(cls, home, **variables):
        if "PYTHONPATH" in os.environ:
            variables["PYTHONPATH"] = os.environ["PYTHONPATH"]
        return cls(sysconfig.get_path("scripts"), home, **variables)

    def run(self, *arguments, script="fava-tui", cwd=None, status=0, **variables):
        """With `status=None`, any exit status will do."""
        done = subprocess.run(
            [self.folder / script, *arguments],
            cwd=cwd or self.home,
            env=self.variables | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        assert status in (None, done.returncode), f"{arguments}: {done.stdout}{done.stderr}"
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, **options).stdout)

    @contextmanager
    def started(self, *arguments, script="fava-tui", cwd=None, **variables):
        with subprocess.Popen(
            [self.folder / script, *arguments],
            cwd=cwd or self.home,
            env=self.variables | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                yield process
            except BaseException:
                process.kill()
                raise

    @contextmanager
    def serving(self, identity="", *, operator=False, arguments=("serve",), **options):
        who = {"FAVA_TRAILS_AGENT_ID": identity, "FAVA_TRAILS_OPERATOR": "1" if operator else ""}
        with self.started(*arguments, **who, **options) as process:
            yield Connection(process)


HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


class Connection:
    """MCP over standard input and output, without the SDK, so that both ends cannot change together."""

    def __init__(self, process):
        self._process, self._ids = process, count(1)
        self.request("initialize", HELLO)
        self._send(method="notifications/initialized")

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)

    def request(self, method, params):
        number = next(self._ids)
        self._send(id=number, method=method, params=params)
        for reply in map(json.loads, self._process.stdout):
            if reply.get("id") == number:
                assert "result" in reply, reply
                return reply["result"]
        raise AssertionError(f"The server ended before it answered {method}.")

    def tools(self):
        return {tool["name"]: tool for tool in self.request("tools/list", {})["tools"]}

    def answer(self, tool, **arguments):
        return self.request("tools/call", {"name": tool, "arguments": arguments})["structuredContent"]

    def call(self, tool, **arguments):
        answer = self.answer(tool, **arguments)
        assert answer["status"] == "ok", answer
        return answer

    def drafts(self, content, trail, **more):
        return self.call("save_thought", content=content, trail_name=trail, **more)["thought"]["thought_id"]

    def proposes(self, content, trail, **more):
        draft = self.drafts(content, trail, **more)
        self.call("propose_truth", thought_id=draft, trail_name=trail)
        return draft

    def corrects(self, record, content, trail, tool="supersede", **more):
        answer = self.call(
            tool, thought_id=record, content=content, reason="It changed.", trail_name=trail, **more
        )
        return answer["new_thought"]["thought_id"]

    def approves(self, record, trail):
        self.call("propose_truth", thought_id=record, trail_name=trail, approval="human")
        return record

    def recalls(self, trail, **more):
        return [each["content"] for each in self.call("recall", trail_name=trail, **more)["thoughts"]]
