"""Running the `git` program, which brings the user's credential helpers and SSH settings with it."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from store.base.secrets import redacted
from store.base.text import one_line, shortened
from store.errors import UnavailableError

# Set by Git for its hooks; they would point our commands at the wrong repository.
_INHERITED = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    # This one would make `git config` alone read another file.
    "GIT_CONFIG",
)
# Whatever the user's defaults are, a repository that we make or clone must be one that libgit2 can read.
_READABLE_FORMAT = {"GIT_DEFAULT_HASH": "sha1", "GIT_DEFAULT_REF_FORMAT": "files"}
DURABLY = ("-c", "core.fsync=committed")
_NEVER_ASK = {
    "GIT_TERMINAL_PROMPT": "0",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LC_ALL": "C",
}


class Finished(NamedTuple):
    ok: bool
    data: bytes
    errors: str

    @property
    def output(self) -> str:
        return self.data.decode(errors="replace")

    @property
    def complaint(self) -> str:
        lines = [
            line
            for line in self.errors.splitlines()
            if line.strip() and not line.startswith(("hint:", "To "))
        ]
        return shortened(one_line(redacted(" ".join(lines))), 400).rstrip(".")


def run(
    command: Sequence[str],
    *,
    timeout: float | None,
    stdin: bytes = b"",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Finished:
    """Run a command without a terminal, so that it can never ask for a password on someone's screen."""
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED} | _NEVER_ASK
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env=environment | _READABLE_FORMAT | dict(env or {}),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        )
    except OSError as error:
        raise UnavailableError(
            f"Cannot run {command[0]}: {error.strerror}.", "Install it, and put it on PATH."
        ) from error
    with process:
        try:
            output, errors = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            _end(process)
            return Finished(False, b"", f"no answer within {timeout:g} seconds")
        except BaseException:
            _end(process)
            raise
    return Finished(process.returncode == 0, output, errors.decode(errors="replace"))


def git(
    folder: Path,
    *arguments: str,
    timeout: float | None,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
) -> Finished:
    """Run Git in `folder`, which is a working tree or a Git directory."""
    return run([*git_in(folder), *arguments], timeout=timeout, stdin=stdin, env=env)


def git_in(folder: Path) -> list[str]:
    """Return the start of a command. Under safe.bareRepository=explicit, a Git directory must be named."""
    is_git_dir = (folder / "HEAD").is_file() and not (folder / ".git").exists()
    return ["git", "-C", str(folder), *([f"--git-dir={folder.absolute()}"] if is_git_dir else []), *DURABLY]


def _end(process: "subprocess.Popen[bytes]") -> None:
    """End the process and its children. SIGTERM comes first, so that Git removes its lock files."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, number)
            process.wait(2)
            return
