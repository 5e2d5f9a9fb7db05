import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.compat.story import Story
from tests.programs import Program


class Model(BaseHTTPRequestHandler):
    """A chat endpoint that approves all but nonsense."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "key": self.headers["Authorization"], **request})
        verdict = "reject" if "Some nonsense" in str(request) else "approve"
        message = {"content": json.dumps({"verdict": verdict, "reasoning": "So it seems."})}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def release_folder():
    """It holds the release's `source` and its `venv`."""
    assert "RELEASE_FOLDER" in os.environ, "Run `make compat`."
    return Path(os.environ["RELEASE_FOLDER"]).absolute()


class World:
    """One home folder, which each program is given exactly as the release left it."""

    def __init__(self, folder, release_folder, model):
        self.home, self._kept = folder / "home", folder / "kept"
        self.home.mkdir()
        store = {"FAVA_TRAILS_DATA_REPO": str(self.home / "memory")}
        self.release = Program(release_folder / "venv/bin", self.home, **store)
        self.today = Program.under_test(self.home, **store)
        self.ids = Story(self.release, f"http://127.0.0.1:{model.server_port}/v1").ids
        shutil.copytree(self.home, self._kept)

    def restore(self):
        shutil.rmtree(self.home)
        shutil.copytree(self._kept, self.home)

    def both(self, ask):
        """What `ask` gets from the release, and from today's code."""
        answers = []
        for program in (self.release, self.today):
            self.restore()
            answers.append(ask(program))
        return answers


@pytest.fixture(scope="session")
def world(tmp_path_factory, release_folder, model):
    return World(tmp_path_factory.mktemp("world"), release_folder, model)
