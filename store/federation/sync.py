"""Exchanging commits with the remote. It merges and never rebases, so commit ids and signatures last."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from store.audit import checkpoint_check
from store.audit.checkpoint_check import Loss
from store.audit.checkpoints import Checkpoints, PublishedHistory
from store.base.actors import Actor
from store.base.locks import SharedLock
from store.base.text import counted
from store.engine import Engine
from store.errors import ConflictError, StoreError, UnavailableError
from store.federation import purge_marks, remote_health
from store.federation.merge import merged_files
from store.federation.publishing import Publisher
from store.federation.remote_health import REWOUND, RemoteHealth
from store.git import arrivals, fava_trails, marks
from store.git.commits import Authorship
from store.git.ledger import Ledger
from store.git.remote import LedgerRefusedError, Remote
from store.index.team.state import TeamState
from store.records.operation import Action, Message
from store.settings import location, team_pin
from store.settings.remote_state import RemoteState
from store.writing import mending

# So many pushes that lose a race while the remote stays the same mean that its ledger cannot be joined.
_FUTILE_PUSHES = 4
_PUSH_ATTEMPTS = 8
_NETWORK_SECONDS = 120
_AFTER_A_WRITE_SECONDS = 15
_MIRROR = "+refs/*:refs/*"


class Standing(NamedTuple):
    """As of the last fetch or push."""

    remote: str
    url: str
    ahead: int
    behind: int
    # Why the two numbers say nothing, if that is so.
    not_compared: str | None = None

    @property
    def distance(self) -> str:
        return self.not_compared or f"{self.ahead:,} to push and {self.behind:,} to merge as of the last sync"


class _Counts(NamedTuple):
    received: int
    sent: int
    unsent: int


class Synced(_Counts):
    # What was found amiss, and put right.
    notices: tuple[str, ...] = ()

    def __str__(self) -> str:
        counts = {"received": self.received, "pushed": self.sent}
        news = [f"{verb} {counted(count, 'commit')}" for verb, count in counts.items() if count]
        told = f"{' and '.join(news).capitalize()}." if news else "Nothing new from the remote."
        unsent = [f"This machine has {counted(self.unsent, 'commit')} to push."] if self.unsent else []
        return " ".join([*self.notices, told, *unsent])


class Sync:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # Not the write lock: two fetches into one ref would trip over each other, but writes go on.
        self._lock = SharedLock(engine.repository.local_dir / "sync.lock")

    @property
    def is_immediate(self) -> bool:
        return self._engine.settings().pushes_at_once

    @property
    def is_automatic(self) -> bool:
        """Say whether this clone pushes each write, and is synced by each server and app that opens it."""
        return self._engine.settings().syncs_by_itself

    @property
    def interval(self) -> float | None:
        return self._engine.settings().seconds_between_syncs

    def standing(self) -> Standing | None:
        """`None` without a remote."""
        repository = self._engine.repository
        if (remote := Remote.of(repository)) is None:
            return None
        # Git notes the remote's tip neither in a mirror, whose own branch it moves, nor in a bare clone.
        refspec = repository.setting(f"remote.{remote.name}.fetch")
        if refspec == _MIRROR:
            return Standing(remote.name, remote.url, 0, 0, "not compared with this clone, which is a mirror")
        if refspec is None and remote.tip is None:
            return Standing(
                remote.name, remote.url, 0, 0, "not compared with this clone until its first sync"
            )
        return Standing(remote.name, remote.url, *remote.ahead_and_behind(self._engine.tip()))

    def health(self) -> RemoteHealth | None:
        """`None` without a remote."""
        engine, remote = self._engine, Remote.of(self._engine.repository)
        # Only a machine that sets an interval is expected to be always on.
        interval = engine.settings().sync_interval
        return remote_health.judge(RemoteState.of(remote), interval, engine.clock()) if remote else None

    def sync(self, actor: Actor) -> Synced:
        """Fetch and merge. It also pushes only if the store's `push_strategy` is `immediate`."""
        return self._exchange(actor, self._timeout(_NETWORK_SECONDS), push=None)

    def push(self, actor: Actor) -> Synced:
        """Merge and publish. Only this, and only for an operator, goes on after the remote was rewound."""
        return self._exchange(actor, self._timeout(_NETWORK_SECONDS), push=True, mends=actor.operator)

    def push_after_write(self, actor: Actor) -> None:
        """Like `push`, but quick, since someone may be waiting for the answer to their write."""
        if (remote := Remote.of(self._engine.repository)) and remote.tip != self._engine.tip():
            timeout = min(self._timeout(_AFTER_A_WRITE_SECONDS), _AFTER_A_WRITE_SECONDS)
            with self._lock.held(_AFTER_A_WRITE_SECONDS), _outcome_noted(remote):
                if remote.tip == self._engine.tip():
                    return  # The push that it waited for has taken this write along.
                purge_marks.refuse_until_force_pushed(remote, self._engine.tip())
                state, publisher = RemoteState.of(remote), Publisher(self._engine, remote, actor, timeout)
                is_sound = remote.tip and remote.tip == state.sound_tip and not state.failure
                # A plain push first, since a fetch would double the wait.
                if not (is_sound and publisher.push(self._engine.tip())):
                    self._exchange(actor, timeout, push=True)

    def _exchange(self, actor: Actor, timeout: float, push: bool | None, mends: bool = False) -> Synced:
        engine = self._engine
        actor.require_name()
        engine.require_writable()
        if (remote := Remote.of(engine.repository)) is None:
            raise UnavailableError(
                "This store has no remote.",
                "To share one project's memory, run `fava-tui setup --remote URL` in that project. To "
                "share every trail in the store, run `fava-tui bootstrap PATH --remote URL`.",
                code="not_configured",
            )
        with self._lock.held(), _outcome_noted(remote):
            engine.writer.publish_restoration()
            purge_marks.refuse_until_force_pushed(remote, engine.tip())
            synced = self._merge_and_push(actor, remote, timeout, push, mends)
        if actor.operator and engine.has_unpinned_policy():
            synced.notices += (team_pin.UNPINNED,)
        return synced

    def _merge_and_push(
        self, actor: Actor, remote: Remote, timeout: float, push: bool | None, mends: bool
    ) -> Synced:
        engine, ledger = self._engine, Ledger(self._engine.repository)
        publisher, notices = Publisher(engine, remote, actor, timeout), self._local_reset(remote)
        received, found = 0, []
        for attempt in range(_PUSH_ATTEMPTS):
            count, loss = self._receive(actor, remote, timeout)
            if loss:
                # A fetch during someone's push can get the new ledger with the old branch.
                more, loss = self._receive(actor, remote, timeout)
                count += more
            if not loss:
                publisher.note_sound()
            elif not mends:
                raise ConflictError(
                    f"{loss.account} Nothing was pushed.", checkpoint_check.MEND, code=REWOUND
                )
            received += count
            tip = engine.tip()
            unsent = remote.ahead_and_behind(tip)[0]
            is_due = unsent or loss or (mends and ledger.count_missing_from_remote())
            if not (push or self.is_immediate) or not (is_due or publisher.has_reads_to_share):
                return _synced(received, 0, unsent, notices)
            found.append((remote.tip, ledger.fetched))
            if is_stuck := ledger.discard_if_foreign() or found.count(found[-1]) > _FUTILE_PUSHES:
                publisher.note_refusal(LedgerRefusedError(remote.name, "its ref there cannot be added to"))
            if publisher.push(tip, rewound_from=loss.commit if loss else None, with_ledger=not is_stuck):
                return _synced(received, unsent, 0, [*notices, *([loss.account] if loss else [])])
            time.sleep(random.uniform(0, 0.1 * attempt))
        raise UnavailableError(
            f"Others pushed first {_PUSH_ATTEMPTS} times running.",
            "Your records are safe here. Push again.",
            code="push_failed",
        )

    def _receive(self, actor: Actor, remote: Remote, timeout: float) -> tuple[int, Loss | None]:
        """A rewound remote is merged too: that takes nothing away, and it may hold a new repeal."""
        engine, known = self._engine, remote.tip
        theirs = remote.fetch(timeout)
        if known and theirs and not RemoteState.of(remote).sound_tip:
            # Until a first sync, Git's own note of the remote is all that there is to go by.
            RemoteState.note(remote, sound_tip=known, sound_purges=marks.names_at(engine.repository, known))
        if team := engine.team():
            self._hold_policy(team)
        count = self._take_in(actor, remote, theirs)
        if team:
            mending.count_votes(engine)
        Ledger(engine.repository).take_in(engine.clock())
        return count, checkpoint_check.loss_on_remote(Checkpoints(engine), RemoteState.of(remote))

    def _hold_policy(self, team: TeamState) -> None:
        if (held := tuple(each.commit for each in team.chain.versions)) and held != team.log.pin.held:
            self._engine.team_pin.write(team.log.pin._replace(held=held))

    def _local_reset(self, remote: Remote) -> list[str]:
        state, own = RemoteState.of(remote), PublishedHistory(Checkpoints(self._engine), self._engine.tip())
        if state.sound_tip and own.has_lost(state.sound_tip, state.sound_purges):
            return [f"This clone had been reset to before commit {state.sound_tip[:8]}, which is published."]
        return []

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
        if engine.settings().requires_signatures:
            # A key that has been struck must be noted before more of its commits arrive.
            engine.read(lambda snapshot: None)
        seen = filter(None, (theirs, RemoteState.of(remote).sound_tip))
        is_joining = not any(
            repository.has(each) and repository.merge_base(engine.tip(), each) for each in seen
        )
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
                    arrivals.note(repository, engine.clock(), ours)
                    engine.writer.fast_forward(ours, theirs)
                else:
                    by = Authorship(actor.require_name(), engine.clock(), str(message))
                    engine.writer.commit(ours, files, by, merging=theirs)
                    if is_joining:
                        engine.signature_check.past.accept_joined_store()
        return count

    def _timeout(self, default: float) -> float:
        return self._engine.settings().sync_timeout or default


def _synced(received: int, sent: int, unsent: int, notices: list[str]) -> Synced:
    synced = Synced(received, sent, unsent)
    synced.notices = tuple(notices)
    return synced


@contextmanager
def _outcome_noted(remote: Remote) -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        with suppress(StoreError):
            RemoteState.note(remote, failure=(error.code, error.message))
        raise
    if RemoteState.of(remote).failure:
        RemoteState.note(remote, failure=None)
