"""One action as one commit: a rule stages its records, and all of them are written or none."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from ulid import ULID

from store.base.actors import Actor
from store.base.text import counted, one_line
from store.engine import Engine
from store.errors import ConflictError, UnavailableError
from store.git import fava_trails
from store.git.commits import Authorship
from store.git.repository import Blob
from store.index import lookup
from store.index.snapshot import Snapshot
from store.records import codec
from store.records.operation import Action, Message
from store.records.record import Pointer, Record
from store.rules.visibility import reach

T = TypeVar("T")

_ATTEMPTS = 20


class Transaction:
    """Reads see what is already staged, so one rule can build on another."""

    def __init__(self, engine: Engine, snapshot: Snapshot, actor: Actor) -> None:
        self.engine = engine
        self.snapshot = snapshot
        self.actor = actor
        self.name = actor.require_name()
        self.now = engine.clock()
        self.files: dict[str, bytes | Blob | None] = {}
        self.message: Message | None = None
        self._staged: dict[str, Record] = {}
        self._staged_ids: dict[str, dict[str, None]] = {}

    def find(self, reference: str, trail: str | None = None) -> Record:
        """A record that the actor may name."""
        if reference in self._staged:
            return self._staged[reference]
        return self.latest(lookup.find_record(self.snapshot, reach(self.actor), reference, trail))

    def follow(self, pointer: Pointer) -> Record | None:
        """The target of a link, whether or not the actor may see it."""
        return self._staged.get(pointer.id) or self.snapshot.at(pointer)

    def latest(self, record: Record) -> Record:
        return self._staged.get(record.id, record)

    def staged_about(self, key: str) -> list[Record]:
        """Those that have had this topic key or successor id, so that a large batch is not searched whole."""
        return [self._staged[each] for each in self._staged_ids.get(key, ()) if each in self._staged]

    def new_id(self) -> str:
        return str(ULID.from_datetime(self.now))

    def put(self, record: Record) -> Record:
        layout = self.snapshot.loader.layout
        path = layout.path_for(record)
        if path != record.path and self._exists(path):
            raise ConflictError(
                f"Another file is already at {one_line(path)}.", "Remove or rename it, commit, and try again."
            )
        if record.path:
            self.files[record.path] = None
        elif not self._exists(layout.thoughts_folder(record.trail)):
            scaffold = layout.scaffold(record.trail)
            self.files.update({name: data for name, data in scaffold.items() if not self._exists(name)})
        self.files[path] = codec.encode(record)
        self._staged[record.id] = replace(record, path=path)
        for key in filter(None, (record.binding.topic_key, record.successor and record.successor.id)):
            self._staged_ids.setdefault(str(key), {})[record.id] = None
        return self._staged[record.id]

    def remove(self, record: Record) -> None:
        """Only for what was never approved; an approved record is repealed, not removed."""
        assert record.path is not None
        assert not record.was_approved
        self.files[record.path] = None
        self._staged.pop(record.id, None)

    def describe(self, action: Action, records: list[Record], reason: str | None = None) -> None:
        """Name the commit after the records that the actor acted on."""
        trails = {record.trail for record in records}
        subject = records[0].short_id if len(records) == 1 else counted(len(records), "record")
        place = trails.pop() if len(trails) == 1 else counted(len(trails), "trail")
        self.message = Message(
            action=action,
            subject=f"{action.capitalize()} {subject} in {place}",
            role=self.actor.role,
            record_ids=list(dict.fromkeys([*(record.id for record in records), *self._staged])),
            reason=reason,
        )

    def _exists(self, path: str) -> bool:
        if path in self.files:
            return self.files[path] is not None
        return self.snapshot.loader.repository.exists_at(self.snapshot.commit, path)


def rehearse(engine: Engine, actor: Actor, rule: Callable[[Transaction], T]) -> T:
    """Run a rule and write nothing, to check and prepare what slow work outside the lock will need."""
    engine.require_writable()
    return engine.read(lambda snapshot: rule(Transaction(engine, snapshot, actor)))


def transact(engine: Engine, actor: Actor, rule: Callable[[Transaction], T], label: str | None = None) -> T:
    """Run a rule on the tip and commit what it staged. If a person commits first, run it again."""

    def stage(snapshot: Snapshot) -> tuple[Transaction, T]:
        transaction = Transaction(engine, snapshot, actor)
        return transaction, rule(transaction)

    writer = engine.writer
    # A long catch-up is done here, so that other writers do not wait for it.
    engine.read(lambda snapshot: None)
    fava_trails.refuse_during_transaction(engine.repository)
    key = engine.signing_key(actor)
    with writer.turn():
        for _ in range(_ATTEMPTS):
            transaction, result = engine.read(stage)
            if not (transaction.files or (transaction.message and transaction.message.settles)):
                return result
            assert transaction.message is not None
            message = replace(transaction.message, label=label, via=actor.via)
            by = Authorship(transaction.name, transaction.now, str(message), key)
            if writer.commit(transaction.snapshot.commit, transaction.files, by):
                engine.wrote(actor)
                return result
    raise UnavailableError(
        "Something else keeps committing to the store.",
        "Wait for it to finish, then try again.",
        code="store_busy",
    )
