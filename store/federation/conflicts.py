"""Disagreements that a sync has left, and an operator's ways to end them."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from store.base import trails
from store.base.actors import Actor
from store.base.text import counted, decoded, one_line, quoted
from store.errors import ConflictError, InvalidInputError, NotFoundError
from store.federation import taken_back
from store.federation.file_merge import SIDES
from store.index import disagreements
from store.index.record_index import RecordIndex
from store.index.selection import Selection
from store.index.snapshot import Snapshot
from store.records.operation import Action
from store.records.record import Pointer, Record, State, Verdict
from store.rules import intake
from store.rules.permissions import Permission
from store.rules.team_policy import TEAM_FILE
from store.rules.visibility import CURRENT
from store.settings.config import DISPUTED_FILES
from store.writing import authoring, succession, verdicts
from store.writing.authoring import Amendment
from store.writing.pipeline import WritePipeline
from store.writing.transaction import Transaction
from store.writing.verdicts import Grounds

REJECTION = "-rejected"
_UNDER_ANOTHER_ID = "A person turned down the same text in another record."
RESTORE, ACCEPT = "-restore", "-accept"


class Disagreement(StrEnum):
    FORK = "fork"
    VERDICT = "verdict"
    EDIT = "edit"
    FILE = "file"
    COMMIT = "commit"

    @property
    def meaning(self) -> str:
        return {
            Disagreement.FORK: "Two successors of one record were approved.",
            Disagreement.VERDICT: "One machine approved this record, and another rejected it.",
            Disagreement.EDIT: "Two machines changed this record in different ways.",
            Disagreement.FILE: "Two machines changed this file in different ways.",
            Disagreement.COMMIT: "A commit or a merge went against a verdict, or dropped a draft.",
        }[self]


@dataclass(frozen=True, slots=True)
class Side:
    """`id` is what to give `resolve`."""

    id: str
    text: str
    record: Record | None = None

    @property
    def is_rejection(self) -> bool:
        return self.id.endswith(REJECTION)


@dataclass(frozen=True, slots=True)
class Conflict:
    kind: Disagreement
    # The id of the record or the commit that it is about, or the path of the file.
    subject: str
    base: str | None
    sides: tuple[Side, ...]
    # For a commit, what it did to each record.
    losses: tuple[taken_back.Loss, ...] = ()

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(side.id for side in self.sides)


class Conflicts:
    def __init__(self, records: RecordIndex, writes: WritePipeline) -> None:
        self._records = records
        self._writes = writes
        self._cached: tuple[object, list[Conflict]] = (None, [])

    def open(self) -> list[Conflict]:
        return self._records.read(self._at)

    def contested(self) -> set[str]:
        """The ids of the records that are in a conflict. Those that are approved are still served."""
        return self._records.read(disagreements.contested)

    def keep(self, actor: Actor, side_id: str, reason: str | None = None) -> Conflict:
        """End a conflict in favour of one side. The other stays in history."""

        def rule(work: Transaction) -> Conflict:
            conflict, side = self._find(work, side_id)
            if conflict.kind is Disagreement.COMMIT:
                settle = taken_back.restore if side.id.endswith(RESTORE) else taken_back.accept
                settle(work, conflict.subject, conflict.losses)
            elif side.record is None:
                _keep_file(work, conflict, side)
            else:
                _keep_record(work, conflict, side, side.record)
                work.describe(
                    Action.RESOLVE, [work.latest(side.record)], f"{conflict.kind.meaning} Kept {side.id}."
                )
            if reason and (message := work.message):
                work.message = replace(
                    message, reason=f"{message.reason or ''} {intake.reason(reason)}".strip()
                )
            return conflict

        return self._writes.write(actor, Permission.RESOLVE, rule)

    def merge(
        self, actor: Actor, side_id: str, content: str, reason: str, grounds: Grounds | None = None
    ) -> Record:
        """End a conflict with a new, approved record that succeeds every side."""

        def rule(work: Transaction) -> Record:
            conflict, side = self._find(work, side_id)
            if side.record is None:
                raise InvalidInputError(
                    f"A {conflict.kind} has no successor.", "Keep one side, then make your change."
                )
            rivals = dict.fromkeys(
                succession.pointer_to(each.record) for each in conflict.sides if each.record
            )
            draft = authoring.new_successor(
                work, side.record, Amendment(content=content), reason, None, may_repeat=True
            )
            draft = work.put(
                replace(draft, predecessors=tuple(dict.fromkeys((*draft.predecessors, *rivals))))
            )
            [merged] = verdicts.approve(work, [draft], grounds or Grounds())
            work.describe(Action.APPROVE, [merged], merged.reason)
            return merged

        return self._writes.write(actor, Permission.RESOLVE, rule)

    def _at(self, snapshot: Snapshot) -> list[Conflict]:
        version, found = self._cached
        if version != snapshot.version:
            found = [*_commits(snapshot), *_forks(snapshot), *_disputes(snapshot), *_files(snapshot)]
            self._cached = (snapshot.version, found)
        return found

    def _find(self, transaction: Transaction, reference: str) -> tuple[Conflict, Side]:
        typed = reference.strip().lower()
        sides = [(conflict, side) for conflict in self._at(transaction.snapshot) for side in conflict.sides]
        found = [each for each in sides if each[1].id.lower().endswith(typed)]
        found = found or [
            each for each in sides if each[1].id.lower().startswith(typed) and not each[1].is_rejection
        ]
        if not typed or len({side.id for _, side in found}) != 1:
            raise NotFoundError(
                f"{quoted(reference)} is not one side of an open conflict.", "See `fava-tui conflicts`."
            )
        return found[0]


def _commits(snapshot: Snapshot) -> Iterator[Conflict]:
    for commit_id, losses in taken_back.open_losses(snapshot).items():
        commit, count = snapshot.loader.repository.commit(commit_id), counted(len(losses), "record")
        sides = (
            Side(commit_id[:8] + RESTORE, f"Put back {count} that {commit_id[:8]} changed."),
            Side(commit_id[:8] + ACCEPT, f"Accept what {commit_id[:8]} did to {count}."),
        )
        subject = commit.message.strip().partition("\n")[0]
        told = one_line(f"{commit.author}, {commit.at:%Y-%m-%d %H:%M} UTC: {subject[:200]}")
        yield Conflict(Disagreement.COMMIT, commit_id, told, sides, tuple(losses))


def _forks(snapshot: Snapshot) -> Iterator[Conflict]:
    for base_id, heads in disagreements.forks(snapshot):
        base = snapshot.at(Pointer(base_id))
        yield Conflict(Disagreement.FORK, base_id, base.content if base else None, tuple(map(_side, heads)))


def _disputes(snapshot: Snapshot) -> Iterator[Conflict]:
    for record, rival in disagreements.disputes(snapshot):
        base = _earlier_text(snapshot, record)
        if rival:
            yield Conflict(Disagreement.EDIT, rival.id, base, (_side(rival), _side(record)))
        else:
            objections = [review.reasoning for review in record.reviews if review.verdict is Verdict.REJECT]
            rejection = Side(record.id + REJECTION, "".join(objections[-1:]) or _UNDER_ANOTHER_ID, record)
            yield Conflict(Disagreement.VERDICT, record.id, base, (_side(record), rejection))


def _files(snapshot: Snapshot) -> Iterator[Conflict]:
    repository = snapshot.loader.repository
    for name in repository.names_in(snapshot.commit, DISPUTED_FILES):
        blobs = {
            part: repository.blob_at(snapshot.commit, f"{DISPUTED_FILES}/{name}/{part}")
            for part in ("path", "base", *SIDES)
        }
        texts = {
            part: decoded(repository.read(blob.id)) for part, blob in blobs.items() if blob and blob.is_file
        }
        if sides := tuple(
            Side(f"{name}-{side}", texts[side]) for side in SIDES if side in texts and "path" in texts
        ):
            yield Conflict(Disagreement.FILE, texts["path"], texts.get("base"), sides)


def _side(record: Record) -> Side:
    return Side(record.id, record.content, record)


def _earlier_text(snapshot: Snapshot, record: Record) -> str | None:
    blob = record.dispute and record.dispute.base_blob
    earlier = snapshot.loader.read_if_sound(record.path or "", blob) if blob else None
    return earlier.content if earlier else None


def _keep_record(transaction: Transaction, conflict: Conflict, side: Side, kept: Record) -> None:
    others: Sequence[Record] = [
        each.record for each in conflict.sides if each.record and each.record.id != kept.id
    ]
    if side.is_rejection:
        verdicts.uphold_rejection(transaction, kept, side.text)
    elif conflict.kind in (Disagreement.FORK, Disagreement.VERDICT):
        # A verdict of its own, so that no undo of the first approval elsewhere brings the others back.
        verdicts.confirm(transaction, kept, "Kept after a conflict.")
        for other in others:
            succession.retire(transaction, other, kept)
    elif others[0].state is State.APPROVED:
        verdicts.approve(transaction, [kept], Grounds(force=True))
    else:
        verdicts.give_way(transaction, others[0], kept)


def _keep_file(transaction: Transaction, conflict: Conflict, side: Side) -> None:
    repository, commit = transaction.repository, transaction.snapshot.commit
    if conflict.subject == TEAM_FILE and transaction.snapshot.team:
        raise ConflictError(
            "Keeping a side would sign it as the whole policy, and both changes are in force already.",
            "An admin's `fava-tui team repair` writes them to the file.",
        )
    name, _, letter = side.id.rpartition("-")
    folder = f"{DISPUTED_FILES}/{name}"
    # The path came with the store, so it is followed only to what the store has.
    if repository.exists_at(commit, conflict.subject) and not transaction.layout.record_place(
        conflict.subject
    ):
        _move_folder_aside(transaction, conflict.subject)
        transaction.put_file(conflict.subject, repository.blob_at(commit, f"{folder}/{letter}"))
    for part in repository.names_in(commit, folder):
        transaction.put_file(f"{folder}/{part}", None)
    transaction.describe_as(Action.RESOLVE, f"Keep side {letter} of {conflict.subject}")


def _move_folder_aside(transaction: Transaction, path: str) -> None:
    """Make room for a file, if an agent's trail has taken its name."""
    snapshot, repository = transaction.snapshot, transaction.repository
    if not repository.names_in(snapshot.commit, path):
        return
    trail = path.removeprefix(f"{snapshot.loader.layout.trails_dir}/")
    if trail == path or snapshot.any(Selection(CURRENT, trails.under(trail, snapshot.trails()))):
        raise ConflictError(
            f"{one_line(path)} is a folder that is in use, so the file cannot take its place.",
            "Move its records to another trail, or repeal them, and then try again.",
        )
    names = (f"{path}-{count}" for count in itertools.count(1))
    aside = next(name for name in names if not repository.exists_at(snapshot.commit, name))
    for old, _, blob in repository.changes(None, snapshot.commit):
        if old.startswith(f"{path}/"):
            transaction.put_file(old, None)
            transaction.put_file(aside + old.removeprefix(path), blob)
