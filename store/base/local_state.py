"""A small JSON file of this machine's own, beside the repository and in no commit."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from store.base.files import replace_file
from store.base.locks import SharedLock
from store.errors import UnavailableError


class LocalState:
    def __init__(self, folder: Path, name: str) -> None:
        self._name = name
        self._file = folder / f"{name}.json"
        self._lock = SharedLock(folder / f"{name}.lock")

    def read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._file.read_bytes())[self._name])
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise UnavailableError(
                f"Cannot read {self._file}: {error}.",
                "Restore it, or delete it and set up again what it held.",
            ) from error

    @contextmanager
    def editing(self) -> Iterator[dict[str, Any]]:
        try:
            with self._lock.held():
                entries = self.read()
                yield entries
                replace_file(self._file, json.dumps({"format": 1, self._name: entries}, indent=2))
        except OSError as error:
            raise UnavailableError(
                f"Cannot write {self._file}: {error.strerror}.", "Check its free space and permissions."
            ) from error
