"""A note of how far the working tree trails HEAD, from which any process can finish another's write."""

import math
import time
from pathlib import Path
from typing import NamedTuple

from store.base.files import overwrite

_NONE = "0" * 40


class Lag(NamedTuple):
    staged_at: str | None
    checked_out_at: str | None
    # The commit that the ref is being moved to, for as long as that takes.
    publishing: str | None = None


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path

    def exists(self) -> bool:
        return self._path.exists()

    def seconds_unchanged(self) -> float:
        try:
            return time.time() - self._path.stat().st_mtime
        except FileNotFoundError:
            return math.inf

    def read(self) -> Lag | None:
        try:
            ids = self._path.read_text(errors="replace").split()
        except FileNotFoundError:
            return None
        if [len(each) for each in ids] != [len(_NONE)] * len(Lag._fields):
            return None
        return Lag(*(None if each == _NONE else each for each in ids))

    def write(self, lag: Lag) -> None:
        overwrite(self._path, " ".join(each or _NONE for each in lag).encode())

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)
