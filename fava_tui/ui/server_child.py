"""Runs the MCP server as a child process, which ends with the app because its standard input closes."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class ServerState(NamedTuple):
    """The server is still starting if it has neither a `url` nor a `failure`."""

    url: str | None = None
    failure: str | None = None
    error_code: str | None = None

    def send_to_app(self) -> None:
        """Print this state as one line of JSON. The child calls this, and the app reads the line."""
        print(json.dumps(self._asdict()), flush=True)


class ServerChild:
    def __init__(self, store_path: Path, port: int, changed: Callable[[ServerState], object]) -> None:
        """`changed` is called from another thread."""
        # -P keeps a `store` package in the current folder from standing in for ours.
        self._command = [sys.executable, "-P", "-m", "fava_tui", "serve", "--http", "--as-child"]
        self._command += ["--port", str(port), "--repo", str(store_path)]
        self._changed = changed
        self._process: subprocess.Popen[str] | None = None

    def start(self) -> None:
        self.stop()
        self._changed(ServerState())
        try:
            self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                errors="replace",
                # Agents are still served while the app is suspended.
                start_new_session=True,
            )
        except OSError as error:
            self._changed(ServerState(failure=f"It could not be started: {error.strerror}."))
            return
        threading.Thread(target=self._follow, args=[self._process], daemon=True).start()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            try:
                process.wait(timeout=3)
            except subprocess.TimeoutExpired:
                process.kill()

    def _follow(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout is not None
        state = ServerState()
        with process.stdout:
            for line in process.stdout:
                # Lines that are not JSON are meant for people.
                with suppress(ValueError, TypeError):
                    state = ServerState(**json.loads(line))
                    if state.url:
                        self._changed(state)
        status = process.wait()
        if process is self._process:
            ended = f"It was ended by signal {-status}." if status < 0 else f"It exited with status {status}."
            self._changed(state if state.failure else ServerState(failure=ended))
