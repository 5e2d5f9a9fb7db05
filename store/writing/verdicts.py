"""What operators do: approve, reject and repeal."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from store.base.progress import tracked
from store.errors import ConflictError, DraftChangedError, InvalidInputError, NotAllowedError
from store.index import lookup
from store.records.binding import Fate
from store.records.layout import DRAFTS, permanent_namespace
from store.records.operation import Action
from store.records.record import HUMAN, Record, Review, State, Status, Verdict
from store.records.reviews import CHANGES_REQUESTED, IN_FAVOUR_OF, KEPT_INSTEAD, with_review
from store.rules import intake, transitions, withdrawal
from store.rules.transitions import Step
from store.writing import authoring, duplicates, exposure, following, requests, succession, team_guard
from store.writing.authoring import Amendment
from store.writing.transaction import Transaction

# The digest of each record as the operator read it, by id.
Seen = Mapping[str, str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Grounds:
    """What an operator gives with an approval. A record with file globs needs evidence, or `force`."""

    note: str | None = None
    evidence: Sequence[str] = ()
    force: bool = False
    # The operator knows that the record is held, or descends from one that was quarantined.
    despite_hold: bool = False


def under_review(transaction: Transaction, references: Sequence[str], seen: Seen | None) -> list[Record]:
    """Return the records that a verdict is about. Raises if one has changed since the operator read it."""
    records = list({record.id: record for record in map(transaction.find, references)}.values())
    if not records:
        raise InvalidInputError("No record was named.", "Give at least one id.")
    # A digest may be given under any part of the id that a record may be named by.
    digests = {reference.strip().lower(): digest for reference, digest in (seen or {}).items()}
    for record in records:
        full = record.id.lower()
        parts = (part for size in range(1, len(full) + 1) for part in (full[:size], full[-size:]))
        if any(digests.get(part, record.digest) != record.digest for part in parts):
            raise DraftChangedError(
                f"{record.short_id} changed after you read it, so nothing was decided.",
                "Read the new text, then decide again.",
                candidates=[record.id],
            )
    return records


def approve(transaction: Transaction, records: Sequence[Record], grounds: Grounds) -> list[Record]:
    """Approve drafts and retire what they replace. A person may also confirm or overrule a model."""
    note = intake.reason(grounds.note) if grounds.note else ""
    require_signing_key(transaction)
    chosen = {record.id for record in records}
    snapshot = transaction.snapshot
    reopened = {
        each.record_id
        for each in snapshot.open_setbacks()
        if each.record_id in chosen
        and each.lost
        and not withdrawal.is_current(snapshot.loader.reread(*each.lost))
    }
    exposed = snapshot.exposed()
    in_order = tracked(_predecessors_first(records), "Approving", transaction.context.report)
    for record in map(transaction.latest, in_order):
        transitions.require(Step.APPROVE, record)
        requests.refuse_if_withdrawn(record)
        if record.id in reopened:
            raise ConflictError(
                f"A commit took a person's verdict from {record.short_id}, so it was not approved.",
                "Accept that commit, or restore the verdict, among the conflicts.",
            )
        noted = exposure.noted(record, exposed, is_known=grounds.despite_hold)
        if _fate(record) is Fate.REJECTED:
            _reject(transaction, record, "Its source marks it as rejected.")
            continue
        record = following.followed(transaction, record)
        succession.refuse_fork(transaction, record)
        record, details = _with_evidence(transaction, record, grounds)
        grant(
            transaction, record, _review(transaction, record, Verdict.APPROVE, note, details | noted), chosen
        )
    for record in map(transaction.latest, records):
        if _fate(record) and record.state is State.APPROVED:
            _repeal(transaction, record, f"Its source marks it as {_fate(record)}.")
    approved = list(map(transaction.latest, records))
    transaction.describe(Action.APPROVE, approved, note)
    return approved


def amend(
    transaction: Transaction,
    record: Record,
    change: Amendment,
    replacing: str | None,
    trail: str | None = None,
) -> Record:
    """Stage the operator's own changes to a draft, in the commit that approves it."""
    transitions.require(Step.CHANGE, record)
    original, record = record, authoring.amended(transaction, record, change)
    if trail is not None:
        record = replace(record, trail=lookup.trail_to_write(transaction.snapshot, trail))
    if replacing is not None:
        target = transaction.find(replacing)
        if target.state is not State.APPROVED:
            raise ConflictError(
                f"{target.short_id} is {target.state}, so there is nothing to supersede.",
                "Choose a record that is approved and current.",
            )
        still_open = succession.replaceable(transaction, record.predecessors)
        predecessors = tuple(dict.fromkeys(map(succession.pointer_to, (target, *still_open))))
        record = replace(record, predecessors=predecessors, parent_id=record.parent_id or target.id)
    if record.twin_key != original.twin_key:
        for twin in duplicates.twins(transaction, original):
            _reject(
                transaction,
                twin,
                f"The same text was amended and approved as {record.id}.",
                {IN_FAVOUR_OF: record.id},
            )
    return transaction.put(record)


def reject(
    transaction: Transaction,
    records: Sequence[Record],
    reason: str,
    *,
    in_favour_of: str | None = None,
    asks_for_changes: bool = False,
) -> list[Record]:
    """Reject drafts. For an approved record, turn down the request for its repeal."""
    reason = intake.reason(reason)
    given = {IN_FAVOUR_OF: in_favour_of, CHANGES_REQUESTED: asks_for_changes}
    details = {name: value for name, value in given.items() if value}
    for record in records:
        transitions.require(Step.REJECT, record)
    declined = [each for each in records if each.state is State.APPROVED]
    drafts = [each for each in records if each.state is not State.APPROVED]
    decided = [_reject(transaction, record, reason, details) for record in drafts]
    decided += [_decline(transaction, record, reason) for record in declined]
    for record in drafts:
        for twin in duplicates.twins(transaction, record):
            _reject(transaction, twin, reason, details)
    transaction.describe(Action.REJECT if drafts else Action.DECLINE, decided, reason)
    return decided


def repeal(transaction: Transaction, records: Sequence[Record], reason: str) -> list[Record]:
    reason = intake.reason(reason)
    for record in records:
        transitions.require(Step.REPEAL, record)
    repealed = [_repeal(transaction, record, reason) for record in records]
    transaction.describe(Action.REPEAL, repealed, reason)
    return repealed


def hold(transaction: Transaction, record: Record, reason: str, details: Mapping[str, Any]) -> Record:
    return _repeal(transaction, replace(record, unverified=False), reason, details)


def grant(
    transaction: Transaction, record: Record, review: Review, decided_with_it: Iterable[str] = ()
) -> Record:
    """Write an approval, together with the retirement of what the record replaces."""
    # A proposal is in its place already, which a hook may have chosen.
    placed = record.status is not Status.DRAFT and record.namespace != DRAFTS
    namespace = record.namespace if placed else permanent_namespace(record.source_type)
    if waiting := team_guard.as_a_vote(transaction, record, review):
        return transaction.put(replace(waiting, namespace=namespace))
    approved = transaction.put(
        replace(
            with_review(record, review),
            status=Status.APPROVED,
            namespace=namespace,
            unverified=False,
            revived=False,
            dispute=None,
        )
    )
    succession.retire_predecessors(transaction, approved)
    for twin in duplicates.twins(transaction, record) if review.by_person else ():
        if twin.id not in decided_with_it:
            _reject(
                transaction, twin, f"The same text was approved as {record.id}.", {IN_FAVOUR_OF: record.id}
            )
    return approved


def confirm(
    transaction: Transaction, record: Record, reason: str, details: Mapping[str, Any] | None = None
) -> Record:
    """Give a person's approval to a record whose file already says that it is approved."""
    require_signing_key(transaction)
    return grant(transaction, record, _review(transaction, record, Verdict.APPROVE, reason, details))


def give_way(transaction: Transaction, record: Record, kept: Record) -> None:
    """Reject one of two texts that different machines gave a draft."""
    _reject(transaction, record, f"Another machine's text was kept, as {kept.id}.", {KEPT_INSTEAD: kept.id})


def uphold_rejection(transaction: Transaction, record: Record, reason: str) -> None:
    """Reject a record that another machine approved. What it replaced comes back."""
    _reject(transaction, record, reason)
    restore_predecessors(transaction, record)


def restore_predecessors(transaction: Transaction, record: Record) -> None:
    for predecessor in filter(None, map(transaction.follow, record.predecessors)):
        if predecessor.successor and predecessor.successor.id == record.id:
            transaction.put(replace(predecessor, successor=None, superseded=False))


def require_signing_key(transaction: Transaction) -> None:
    if team := transaction.snapshot.team:
        team_guard.require_member(transaction, team)
    elif not transaction.context.may_approve:
        raise NotAllowedError(
            "This machine requires signed approvals, and you have no signing key.",
            "Set gpg.format to ssh, and user.signingkey, in Git's configuration.",
            code="signing_required",
        )


def needs_evidence(record: Record) -> bool:
    return bool(record.binding.files) and not record.evidence


def _with_evidence(
    transaction: Transaction, record: Record, grounds: Grounds
) -> tuple[Record, dict[str, Any]]:
    """Return the record with the operator's evidence added, and what the review is to say about that."""
    # A confirmation leaves the record as the model approved it.
    if grounds.evidence and record.state is not State.APPROVED:
        before = record.evidence
        record = authoring.amended(transaction, record, Amendment(evidence=[*before, *grounds.evidence]))
        return record, {"evidence": [each for each in record.evidence if each not in before]}
    if needs_evidence(record) and not (grounds.force or record.is_held):
        # A refused write leaves no record with a new id.
        name = "The new record" if record.id in transaction.context.new_ids else record.short_id
        raise ConflictError(
            f"{name} has file globs, so its approval needs evidence.",
            "Give some, as in --evidence commit:9f2c1ab, or use --force.",
            code="evidence_required",
        )
    return record, {"forced": True} if needs_evidence(record) else {}


def _fate(record: Record) -> Fate | None:
    return record.provenance.fate if record.provenance else None


def _predecessors_first(records: Sequence[Record]) -> list[Record]:
    by_id = {record.id: record for record in records}
    order = TopologicalSorter({each.id: [pointer.id for pointer in each.predecessors] for each in records})
    try:
        return [by_id[record_id] for record_id in order.static_order() if record_id in by_id]
    except CycleError:
        return list(records)


def _reject(
    transaction: Transaction, record: Record, reason: str, details: Mapping[str, Any] | None = None
) -> Record:
    review = _review(transaction, record, Verdict.REJECT, reason, details)
    return transaction.put(
        replace(with_review(record, review), status=Status.REJECTED, unverified=False, dispute=None)
    )


def _repeal(
    transaction: Transaction, record: Record, reason: str, details: Mapping[str, Any] | None = None
) -> Record:
    """Repeal a record and its predecessors, which FAVA Trails would otherwise serve again."""
    review = _review(transaction, record, Verdict.REPEAL, reason, details)
    repealed = transaction.put(replace(with_review(record, review), status=Status.TOMBSTONED, revived=False))
    for earlier in succession.retired_by(transaction, record):
        transaction.put(replace(earlier, status=Status.TOMBSTONED))
    return repealed


def _decline(transaction: Transaction, record: Record, answer: str) -> Record:
    closing: dict[str, Any] = {
        "declined_at": transaction.now,
        "declined_by": transaction.name,
        "answer": answer,
    }
    closed = tuple(each if each.declined_at else replace(each, **closing) for each in record.requests)
    return transaction.put(replace(record, requests=closed))


def _review(
    transaction: Transaction,
    record: Record,
    verdict: Verdict,
    reasoning: str,
    details: Mapping[str, Any] | None = None,
) -> Review:
    return Review(
        verdict=verdict,
        reviewer=f"{HUMAN}:{transaction.name}",
        kind=HUMAN,
        at=transaction.now,
        reasoning=reasoning,
        digest=record.digest,
        details={**(details or {}), **({"via": transaction.actor.via} if transaction.actor.via else {})},
    )
