import os
import shutil
from pathlib import Path

import pytest

from tests.compat.model import chat_endpoint
from tests.compat.story import Story
from tests.programs import Program


@pytest.fixture(scope="session")
def model():
    with chat_endpoint() as server:
        yield server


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
