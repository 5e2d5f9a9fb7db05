"""When steady writers must pause, so that a person's `git commit` finds the staging area free."""

import struct
import time
from pathlib import Path

from store.base.files import overwrite

_WRITING_SECONDS = 1.0
_PAUSE_SECONDS = 0.25
# Git needs longer for a larger staging area: each so many bytes add one more pause's length.
_BYTES_A_PAUSE = 6_000_000
_TIMES = struct.Struct("dd")


class Pauses:
    """All processes share one note of when the writing began, and when Git's lock was last released."""

    def __init__(self, note: Path, staging_file: Path) -> None:
        self._note = note
        self._staging_file = staging_file

    def claimed(self) -> None:
        if not self._left_of_pause():
            self._write(time.monotonic(), self._read()[1])

    def released(self) -> None:
        self._write(self._read()[0], time.monotonic())

    def is_due(self) -> bool:
        # Longer pauses are also rarer, since each starts with a rewrite of the staging area.
        return time.monotonic() - self._read()[0] > _WRITING_SECONDS * self._scale() ** 2

    def wait(self) -> None:
        time.sleep(self._left_of_pause())

    def _left_of_pause(self) -> float:
        free_for = time.monotonic() - self._read()[1]
        # The clock starts again with the machine.
        return max(0.0, _PAUSE_SECONDS * self._scale() - free_for) if free_for >= 0 else 0.0

    def _scale(self) -> float:
        return 1 + (self._staging_file.stat().st_size if self._staging_file.exists() else 0) / _BYTES_A_PAUSE

    def _read(self) -> tuple[float, float]:
        try:
            began, released = _TIMES.unpack(self._note.read_bytes())
        except (FileNotFoundError, struct.error):
            return 0.0, 0.0
        return began, released

    def _write(self, began: float, released: float) -> None:
        overwrite(self._note, _TIMES.pack(began, released))
