"""Code projects: which trail one works in, and which of them this machine has set up."""

import io
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from store.base.files import replace_file
from store.base.local_state import LocalState
from store.base.text import decoded, file_text
from store.errors import UnavailableError
from store.git.find_code import readable_code_at
from store.settings.config import parse_settings
from store.settings.keys import SCOPE

PROJECT_FILE = ".fava-trails.yaml"
ENV_FILE = ".env"
# Around what `register` adds to a project's instructions file, which an import then passes over.
BLOCK_START, BLOCK_END = "<!-- fava-tui:start -->", "<!-- fava-tui:end -->"
SCOPE_VARIABLE = "FAVA_TRAILS_SCOPE"
_SCOPE_ASSIGNMENT = re.compile(
    rf"^(?P<start>[ \t]*(?:export[ \t]+)?){SCOPE_VARIABLE}[ \t]*=[^\r\n]*", re.MULTILINE
)
_SCOPE_KEY = re.compile(r"^(?P<start>)scope[ \t]*:[^\r\n]*", re.MULTILINE)


class Scope(NamedTuple):
    """A project's trail, and the file that names it. There is no file if the environment names it."""

    trail: str
    file: Path | None


class Project(NamedTuple):
    root: Path
    trail: str | None


def find_project(start: Path | None = None) -> Project:
    """The project around a folder. Its trail comes from the environment, else `.env`, else its own file."""
    start = (start or Path.cwd()).resolve()
    folders, scope = _up_to_the_repository(start), find_scope(start)
    configured = (folder for folder in folders if (folder / PROJECT_FILE).is_file())
    root = folders[-1] if (folders[-1] / ".git").exists() else next(configured, start)
    return Project(root, scope.trail if scope else None)


def find_scope(start: Path | None = None) -> Scope | None:
    if trail := os.environ.get(SCOPE_VARIABLE):
        return Scope(trail, None)
    return next(filter(None, map(scope_in, _up_to_the_repository((start or Path.cwd()).resolve()))), None)


def scope_in(folder: Path) -> Scope | None:
    env_file, own_file = folder / ENV_FILE, folder / PROJECT_FILE
    if SCOPE_VARIABLE in (text := decoded(_bytes_of(env_file))):
        # Not `dotenv_values`, which warns about other programs' lines.
        from dotenv.parser import parse_stream

        if trail := {line.key: line.value for line in parse_stream(io.StringIO(text))}.get(SCOPE_VARIABLE):
            return Scope(trail, env_file)
    trail = SCOPE.value_in(own_settings(own_file))
    return Scope(trail, own_file) if trail else None


def own_settings(file: Path) -> dict[str, Any]:
    return parse_settings(_bytes_of(file), file) if file.is_file() else {}


def write_scope(root: Path, trail: str, *, env_too: bool = False) -> list[Path]:
    """Names `trail` in the project's files, keeping their other lines. Returns the files."""
    own_file, env_file = root / PROJECT_FILE, root / ENV_FILE
    # Quoted, since YAML would read a trail such as `1.10` or `no` as something else.
    texts = {own_file: _with_line(_text_of(own_file), _SCOPE_KEY, f'scope: "{trail}"')}
    parse_settings(texts[own_file].encode(), own_file)
    if env_too:
        texts[env_file] = _with_line(_text_of(env_file), _SCOPE_ASSIGNMENT, f"{SCOPE_VARIABLE}={trail}")
    for file, text in texts.items():
        try:
            if file == own_file:
                file.touch()  # It is for the whole team, so it gets the usual permissions.
            replace_file(file, text)
        except OSError as error:
            raise UnavailableError(
                f"Cannot write {file}: {error.strerror}.", "Check its free space and permissions."
            ) from error
    return list(texts)


class Projects:
    """The projects that `fava-tui init` was run in, each with whatever facts attribution keeps of it."""

    def __init__(self, folder: Path) -> None:
        self._state = LocalState(folder, "projects")

    def known(self) -> dict[Path, dict[str, Any]]:
        return {Path(root): facts for root, facts in self._state.read().items()}

    def remember(self, root: Path, **facts: object) -> None:
        with self._state.editing() as projects:
            projects.setdefault(str(root), {}).update(facts)


class CallersProject(NamedTuple):
    """The project around the folder that a caller works in. Nothing is read until it is needed."""

    projects: Projects
    folder: Path | None = None

    @property
    def root(self) -> Path:
        return find_project(self.folder).root

    def full_commit_id(self, abbreviated: str) -> str:
        """The full id of a commit in a known project, or the id as it was given if none has it."""
        for root in (self.root, *self.projects.known()):
            repository = readable_code_at(root)
            if (full := repository and repository.resolve(abbreviated)) and full.startswith(abbreviated):
                return full
        return abbreviated


def _up_to_the_repository(start: Path) -> list[Path]:
    folders = [start, *start.parents]
    last = next((at for at, folder in enumerate(folders) if (folder / ".git").exists()), len(folders))
    return folders[: last + 1]


def _text_of(file: Path) -> str:
    return file_text(_bytes_of(file), file)


def _bytes_of(file: Path) -> bytes:
    try:
        return file.read_bytes() if file.is_file() else b""
    except OSError as error:
        raise UnavailableError(f"Cannot read {file}: {error.strerror}.", "Check its permissions.") from error


def _with_line(text: str, old_line: re.Pattern[str], line: str) -> str:
    if old_line.search(text):
        return old_line.sub(lambda found: found["start"] + line, text)
    end = "\r\n" if "\r\n" in text else "\n"
    return text + (end if text and not text.endswith("\n") else "") + line + end
