"""Git's log of the moves of HEAD, which tells our writes in this clone from a person's commands."""

import contextlib
import mmap
import time
from collections.abc import Iterator
from itertools import dropwhile, islice
from typing import NamedTuple

from store.git.repository import Repository

OUR_PREFIX = "fava-tui: "
_NONE = "0" * 40
# A stale staging area trails by the writes of a few seconds, which are far fewer than this.
_RECENT_WRITES = 1000


class HeadMove(NamedTuple):
    old: str | None
    new: str
    # Such as "commit", "commit (amend)" or "reset".
    command: str

    @property
    def is_ours(self) -> bool:
        return f"{self.command}: " == OUR_PREFIX


def moves_up_to(repository: Repository, commit: str) -> Iterator[HeadMove]:
    """Yield the move that last brought HEAD to `commit`, and then the earlier ones, newest first."""
    return dropwhile(lambda move: move.new != commit, _newest_first(repository))


def recent_writes(repository: Repository, commit: str) -> Iterator[HeadMove]:
    return islice((move for move in moves_up_to(repository, commit) if move.is_ours), _RECENT_WRITES)


def note_write(repository: Repository, old: str | None, new: str, subject: str) -> None:
    """Log our move if libgit2 did not, as with `core.logAllRefUpdates` off. Git adds to a log that exists."""
    if not any(move.new == new and move.is_ours for move in islice(_newest_first(repository), 10)):
        file = repository.git_dir / "logs" / "HEAD"
        file.parent.mkdir(exist_ok=True)
        who = f"fava-tui <noreply@fava-tui.invalid> {int(time.time())} +0000"
        with file.open("ab") as log:
            log.write(f"{old or _NONE} {new} {who}\t{OUR_PREFIX}{subject}\n".encode())


def _newest_first(repository: Repository) -> Iterator[HeadMove]:
    """Read the log from its end. libgit2 would parse all of it, a line for each write, to give the last."""
    with (
        contextlib.suppress(OSError, ValueError),  # An empty file cannot be mapped.
        (repository.git_dir / "logs" / "HEAD").open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as log,
    ):
        end = log.rfind(b"\n")
        while end > 0:
            start = log.rfind(b"\n", 0, end)
            ids, _, message = log[start + 1 : end].decode(errors="replace").partition("\t")
            old, new = ids[:40], ids[41:81]
            yield HeadMove(None if old == _NONE else old, new, message.partition(":")[0])
            end = start
