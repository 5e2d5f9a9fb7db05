"""The installed program, started in a real pseudo-terminal and driven by keys, as a user does it."""

import os
import re
import sys
import time
from contextlib import contextmanager, suppress

import pexpect
import pytest

from tests.programs import Program
from tests.support import ROOT, TRAIL

ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\].*?(?:\x07|\x1b\\))")
PATIENCE = 90


class Terminal:
    def __init__(self, child):
        self._child, self._output = child, ""

    @property
    def drawn(self):
        """The text drawn since the last key."""
        return ESCAPES.sub("", self._output)

    def wait_until(self, condition):
        """It reads meanwhile, since a program whose output is not read stops."""
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"It never happened:\n{self.drawn[-4000:]}"
            try:
                with suppress(pexpect.TIMEOUT):
                    self._output += self._child.read_nonblocking(65536, timeout=0.1)
            except pexpect.EOF:
                pytest.fail(f"The program ended:\n{self.drawn[-4000:]}")

    def sees(self, *texts):
        self.wait_until(lambda: all(text in self.drawn for text in texts))

    def press(self, key):
        self._output = ""
        self._child.send(key)

    def quit(self):
        self.press("q")
        self._child.expect(pexpect.EOF)
        self._child.wait()
        assert self._child.exitstatus == 0, self._child.before
        assert "Traceback" not in self._child.before


@contextmanager
def terminal(program, command, *arguments):
    with pexpect.spawn(
        str(command),
        list(arguments),
        cwd=program.home,
        env=program.variables | {"TERM": "xterm-256color"},
        dimensions=(40, 140),
        encoding="utf-8",
        timeout=PATIENCE,
    ) as child:
        yield Terminal(child)


@pytest.fixture
def program(own_home):
    return Program.under_test(own_home)


def test_make_demo_opens(program):
    venv = os.path.relpath(os.path.realpath(sys.prefix), ROOT.resolve())
    installed = (f"VENV={venv}", f"--old-file={venv}/.installed")
    with terminal(program, "make", f"--directory={ROOT}", *installed, "demo", "OPTIONS=--port 0") as app:
        app.sees("Queue (", "proposed", "MCP 127.0.0.1:")
        app.press("2")
        app.sees("payments", "approved")
        app.quit()


def test_a_proposal_is_approved_by_key_and_recalled_by_another_agent(program):
    text = "Refresh tokens rotate on every use."
    with terminal(program, program.folder / "fava-tui", "--port", "0", "--as", "operator-one") as app:
        app.sees("Nothing is waiting", "MCP 127.0.0.1:")
        with program.serving("agent-one") as author, program.serving("agent-two") as reader:
            author.proposes(text, TRAIL)
            app.sees("proposed", text)
            assert reader.recalls(TRAIL, query="rotate") == []

            app.press("a")
            app.sees("Nothing is waiting")
            app.wait_until(lambda: reader.recalls(TRAIL, query="rotate") == [text])
        app.quit()
    verdict = program.json("log", "--json")[0]
    assert (verdict["action"], verdict["actor"], verdict["decided_by"]) == (
        "approve",
        "operator-one",
        "human",
    )
    program.run("verify")
