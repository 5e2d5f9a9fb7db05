"""Packing loose objects in the background. Each write leaves about ten, and Git deltas them only in packs."""

import logging
import os
import threading

from store.errors import StoreError
from store.git import program
from store.git.repository import Repository

log = logging.getLogger(__name__)

# Ids spread evenly over 256 folders, so one folder stands for about 5,000 objects here.
_LOOSE_IN_ONE_FOLDER = 20
_MOST_PACKS = 12
_GENTLY = ("-c", "pack.threads=1", "-c", "pack.windowMemory=64m", "-c", "repack.writeBitmaps=false")


class Repacker:
    """Nothing unreachable is ever pruned, so a commit that is still being built is safe."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._objects = repository.common_dir() / "objects"
        self._thread: threading.Thread | None = None

    def start_if_due(self) -> None:
        if not (self._thread and self._thread.is_alive()) and self._is_due():
            self._thread = threading.Thread(target=self.repack, daemon=True)
            self._thread.start()

    def repack(self) -> None:
        import filelock

        try:
            with filelock.FileLock(self._repository.local_dir / "repack.lock", timeout=0):
                self._run()
                if len(list(self._objects.glob("pack/*.pack"))) > _MOST_PACKS or self._is_due():
                    # This also takes in loose objects that nothing reaches, which would keep it due for ever.
                    self._run("--geometric=2")
        except filelock.Timeout:
            pass
        except (OSError, StoreError) as error:
            log.warning("Could not repack: %s", error)

    def _is_due(self) -> bool:
        try:
            return len(os.listdir(self._objects / "17")) > _LOOSE_IN_ONE_FOLDER  # noqa: PTH208
        except OSError:
            return False

    def _run(self, *options: str) -> None:
        command = ["nice", *program.git_in(self._repository.git_dir), *_GENTLY, "repack", "-d", "-l", "-q"]
        if not (done := program.run([*command, *options], timeout=None)).ok:
            log.warning("Could not repack: %s", done.complaint)
