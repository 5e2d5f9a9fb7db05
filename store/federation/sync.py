"""Exchanging commits with the remote. It merges and never rebases, so commit ids and signatures last."""

import random
import time
from typing import NamedTuple

from store.base.actors import Actor
from store.base.locks import SharedLock
from store.engine import Engine
from store.errors import ConflictError, UnavailableError
from store.federation import purge_marks
from store.federation.merge import merged_files
from store.git import fava_trails
from store.git.commits import Authorship
from store.git.remote import Remote
from store.records.operation import Action, Message
from store.settings import location

_PUSH_ATTEMPTS = 8
_NETWORK_SECONDS = 120
_AFTER_A_WRITE_SECONDS = 15


class Standing(NamedTuple):
    """As of the last fetch or push."""

    remote: str
    url: str
    ahead: int
    behind: int


class Synced(NamedTuple):
    received: int
    sent: int
    unsent: int

    def __str__(self) -> str:
        counts = {"received": self.received, "pushed": self.sent}
        news = [f"{verb} {count:,}" for verb, count in counts.items() if count]
        told = f"Commits {' and '.join(news)}." if news else "Nothing new from the remote."
        return f"{told} {self.unsent:,} of this machine's are not pushed yet." if self.unsent else told


class Sync:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # Not the write lock: two fetches into one ref would trip over each other, but writes go on.
        self._lock = SharedLock(engine.repository.local_dir / "sync.lock")

    @property
    def is_immediate(self) -> bool:
        return self._engine.settings().pushes_at_once

    def standing(self) -> Standing | None:
        """`None` without a remote."""
        remote = Remote.of(self._engine.repository)
        return (
            Standing(remote.name, remote.url, *remote.ahead_and_behind(self._engine.tip()))
            if remote
            else None
        )

    def sync(self, actor: Actor) -> Synced:
        """Fetch and merge. It also pushes only if the store's `push_strategy` is `immediate`."""
        return self._exchange(actor, self._timeout(_NETWORK_SECONDS), push=None)

    def push(self, actor: Actor) -> Synced:
        return self._exchange(actor, self._timeout(_NETWORK_SECONDS), push=True)

    def push_after_write(self, actor: Actor) -> None:
        """Like `push`, but quick, since someone may be waiting for the answer to their write."""
        if (remote := Remote.of(self._engine.repository)) and remote.tip != self._engine.tip():
            timeout = min(self._timeout(_AFTER_A_WRITE_SECONDS), _AFTER_A_WRITE_SECONDS)
            with self._lock.held():
                purge_marks.refuse_until_force_pushed(remote, self._engine.tip())
                # A plain push first, since a fetch would double the wait.
                if not (remote.tip and remote.push(self._engine.tip(), timeout)):
                    self._exchange(actor, timeout, push=True)

    def _exchange(self, actor: Actor, timeout: float, push: bool | None) -> Synced:
        engine = self._engine
        actor.require_name()
        engine.require_writable()
        if (remote := Remote.of(engine.repository)) is None:
            raise UnavailableError(
                "This store has no remote.",
                "Add one with: fava-tui bootstrap PATH --remote URL",
                code="not_configured",
            )
        received = 0
        with self._lock.held():
            engine.writer.publish_restoration()
            purge_marks.refuse_until_force_pushed(remote, engine.tip())
            for attempt in range(_PUSH_ATTEMPTS):
                received += self._take_in(actor, remote, remote.fetch(timeout))
                tip = engine.tip()
                unsent = remote.ahead_and_behind(tip)[0]
                if not unsent or not (push or self.is_immediate):
                    return Synced(received, 0, unsent)
                if remote.push(tip, timeout):
                    return Synced(received, unsent, 0)
                time.sleep(random.uniform(0, 0.1 * attempt))
        raise UnavailableError(
            f"Others pushed first {_PUSH_ATTEMPTS} times running.",
            "Your records are safe here. Push again.",
            code="push_failed",
        )

    def _take_in(self, actor: Actor, remote: Remote, theirs: str | None) -> int:
        engine, repository = self._engine, self._engine.repository
        if theirs is None or repository.contains(engine.tip(), theirs):
            return 0
        purge_marks.refuse_if_purged_elsewhere(repository, engine.tip(), theirs)
        fava_trails.refuse_conflicted_commit(repository, theirs, "The remote's latest commit")
        if not location.holds_store(repository, theirs):
            raise ConflictError(
                f"{remote.name} holds something other than a store.", "Check the remote's address."
            )
        count = remote.ahead_and_behind(engine.tip())[1]
        message = Message(
            action=Action.MERGE, subject=f"Merge {remote.name}/{remote.branch}", role=actor.role
        )
        while not repository.contains(ours := engine.tip(), theirs):
            # Worked out before the lock is taken; if HEAD moves meanwhile, it is worked out again.
            files = (
                None
                if repository.contains(theirs, ours)
                else merged_files(engine.loader, ours, theirs, engine.report)
            )
            with engine.writer.turn():
                fava_trails.refuse_during_transaction(repository)
                if files is None:
                    engine.writer.fast_forward(ours, theirs)
                else:
                    by = Authorship(actor.require_name(), engine.clock(), str(message))
                    engine.writer.commit(ours, files, by, merging=theirs)
        return count

    def _timeout(self, default: float) -> float:
        return self._engine.settings().sync_timeout or default
