"""How much one agent may write through a server, so that a runaway loop cannot bury the queue."""

import hashlib
from contextlib import suppress
from pathlib import Path

from store.base.actors import Caller
from store.base.files import overwrite
from store.errors import NotAllowedError
from store.index.selection import Selection
from store.records.record import Pointer, State, Status
from store.rules.visibility import Grant
from store.writing.transaction import Transaction

_MINUTE = 60
_WIDTH = 40
_PENDING = [state for state in State if state.pending]


def admit(transaction: Transaction) -> None:
    """Count a write, or refuse it. Called under the write lock, so all processes share one count."""
    if _is_limited(transaction.actor):
        _check_pending(transaction)
        _count_write(transaction)


def _is_limited(caller: Caller) -> bool:
    # A program that opens the store itself has no connection, and could as well commit with Git.
    return caller.role == "agent" and caller.connection is not None


def _check_pending(transaction: Transaction) -> None:
    most, new = transaction.context.settings.most_pending, transaction.context.new_ids
    if not (most and any((each := transaction.follow(Pointer(id_))) and each.state.pending for id_ in new)):
        return
    own = Selection((Grant(frozenset(Status), transaction.name),), states=_PENDING)
    if transaction.snapshot.count(own) >= most:
        raise NotAllowedError(
            f"You have reached the limit of {most:,} pending drafts, so this one was not saved.",
            "Ask an operator to review them, or to raise max_pending_drafts. You can still edit them.",
            code="too_many_pending",
        )


def _count_write(transaction: Transaction) -> None:
    if not (most := transaction.context.settings.most_writes_a_minute):
        return
    name = hashlib.sha256(transaction.name.encode()).hexdigest()[:32]
    file, now = transaction.repository.local_dir / "write-counts" / name, int(transaction.now.timestamp())
    began, count = _read(file)
    if not 0 <= now - began < _MINUTE:
        began, count = now, 0
    if count >= most:
        raise NotAllowedError(
            f"You have reached the limit of {most:,} writes a minute, so this one was not made.",
            f"Try again in {began + _MINUTE - now} seconds. An operator can raise max_writes_per_minute.",
            code="rate_limited",
        )
    with suppress(OSError):
        file.parent.mkdir(exist_ok=True)
        overwrite(file, f"{began} {count + 1}".ljust(_WIDTH).encode())


def _read(file: Path) -> tuple[int, int]:
    try:
        began, count = map(int, file.read_text().split())
    except (OSError, ValueError):
        return 0, 0
    return began, count
