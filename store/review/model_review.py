"""One review by a model: choosing the policy, gathering what it is shown, and storing what it said."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from store.base.actors import Actor, Caller
from store.base.text import fingerprint, one_line
from store.engine import Engine
from store.errors import ConflictError, DraftChangedError
from store.index.selection import Selection
from store.index.snapshot import Snapshot
from store.records.operation import Action
from store.records.record import MODEL, Pointer, Record, Review, Status, Verdict
from store.records.reviews import with_review
from store.review import wire
from store.review.reviewer import Reviewer
from store.review.submission import Submission, default_rubric
from store.rules.permissions import Permission
from store.rules.visibility import CURRENT
from store.semantic.service import Semantic
from store.settings.keys import Policy
from store.settings.policies import TrailPolicies
from store.signals.kinds import Severity, Signal, worst
from store.writing import succession, verdicts
from store.writing.pipeline import WritePipeline
from store.writing.transaction import Transaction
from store.writing.withdrawn import was_withdrawn

_NEIGHBOURS = 3
# No more is said: the author may not be allowed to see the other record, and must not learn what to reword.
_FOR_AN_OPERATOR = "An operator must look at this one."


@dataclass(frozen=True, slots=True)
class _ModelCaller(Caller):
    @property
    def role(self) -> str:
        return "reviewer"


def policy_for(policies: TrailPolicies, snapshot: Snapshot, record: Record) -> Policy:
    return policies.required_for(record, filter(None, map(snapshot.at, record.predecessors)))


def review(engine: Engine, writes: WritePipeline, reviewer: Reviewer, record: Record) -> Record:
    """No lock is held while the model is asked, so the draft and the policy are checked again afterwards."""

    def policies() -> TrailPolicies:
        return TrailPolicies.of(engine.settings(), engine.layout)

    def rule(work: Transaction) -> Record:
        only_advises = (
            reviewer.policy.needs_a_person or policy_for(policies(), work.snapshot, record).needs_a_person
        )
        return _store(work, reviewer, record, opinion, only_advises, worst(signals) is Severity.DANGER)

    from store.signals.assessor import Assessor  # It takes long to import.

    signals = Assessor(engine).of_records([record])[record.id]
    submission = engine.read(
        lambda snapshot: _submission(engine.semantic, policies(), snapshot, reviewer, record, signals)
    )
    opinion = wire.ask(reviewer, submission)
    name = one_line(reviewer.model).replace("<", "").replace(">", "")[:100].strip()
    return writes.commit(_ModelCaller(name or "model"), Permission.AUTHOR, rule)


def _submission(
    semantic: Semantic,
    policies: TrailPolicies,
    snapshot: Snapshot,
    reviewer: Reviewer,
    record: Record,
    signals: Sequence[Signal],
) -> Submission:
    predecessors = list(filter(None, map(snapshot.at, record.predecessors)))
    # A move to a trail with a laxer rubric must still satisfy the one that the record came from.
    rubrics = dict.fromkeys(
        policies.rubric(each.trail) or default_rubric() for each in (record, *predecessors)
    )
    submission = Submission(rubric="\n\n".join(rubrics), candidate=record)
    if not reviewer.sends_context:
        return submission
    # The model's reasoning reaches the author, so it is shown only what the author may read.
    readable = Selection(snapshot.limited(Actor(record.author), CURRENT))
    similar = semantic.most_like(snapshot, record, readable, 3 * _NEIGHBOURS)
    # What only people review is never sent to a model, even as context.
    sendable = [each.record for each in similar if policies.of_trail(each.record.trail) is not Policy.HUMAN]
    neighbours = [each for each in sendable if each not in predecessors][:_NEIGHBOURS]
    # The author reads the model's answer, so the model hears of no record that the author may not see.
    named = snapshot.with_ids([each.record for each in signals if each.record], readable.grants)
    known = {None, *(each.id for each in named if policies.of_trail(each.trail) is not Policy.HUMAN)}
    return replace(
        submission,
        predecessors=predecessors,
        reason=record.reason,
        neighbours=neighbours,
        signals=[each for each in signals if each.record in known],
    )


def _store(
    transaction: Transaction,
    reviewer: Reviewer,
    reviewed: Record,
    opinion: wire.Opinion,
    only_advises: bool,
    is_danger: bool,
) -> Record:
    record = transaction.follow(Pointer(reviewed.id, reviewed.trail))
    if record is None or record.digest != reviewed.digest:
        raise DraftChangedError(
            f"{reviewed.short_id} changed during its review, so the verdict was dropped.",
            "Propose it again.",
            candidates=[reviewed.id],
        )
    if not record.state.pending:
        return record
    held = next(_limits_on_models(transaction, record), None) if opinion.verdict is Verdict.APPROVE else None
    if is_danger and not held and opinion.verdict is not Verdict.ERROR:
        held = _FOR_AN_OPERATOR
    if only_advises and opinion.verdict is not Verdict.ERROR:
        held = "In this trail a model advises and a person decides."
    entry = Review(
        verdict=opinion.verdict,
        reviewer=reviewer.name,
        kind=MODEL,
        at=transaction.now,
        reasoning=opinion.reasoning,
        digest=record.digest,
        details=opinion.details | ({"advice": held} if held else {}),
    )
    if held:
        action = Action.ADVISE
        record = transaction.put(replace(with_review(record, entry), status=Status.PROPOSED))
    elif opinion.verdict is Verdict.APPROVE:
        action, record = Action.APPROVE, verdicts.grant(transaction, record, entry)
    else:
        failed = opinion.verdict is Verdict.ERROR
        action, status = (Action.REVIEW_FAILED, Status.ERROR) if failed else (Action.REJECT, Status.REJECTED)
        record = transaction.put(replace(with_review(record, entry), status=status))
    transaction.describe(action, [record], opinion.reasoning)
    return record


def _limits_on_models(transaction: Transaction, record: Record) -> Iterator[str]:
    for predecessor in succession.replaceable(transaction, record.predecessors):
        if predecessor.was_approved and not predecessor.decided_by_model:
            yield f"It would retire {predecessor.short_id}, which a person approved."
    if was_withdrawn(transaction.snapshot, record) or record.id in transaction.snapshot.exposed():
        yield _FOR_AN_OPERATOR
    for copy in transaction.snapshot.oldest_first(
        Selection(CURRENT, fingerprint=fingerprint(record.content))
    ):
        if copy.trail.lower() == record.trail.lower() and not record.predecessors:
            yield f"The same text is already approved, as {copy.short_id}."
    if verdicts.needs_evidence(record):
        yield "It has file globs and no evidence."
    if record.provenance or record.dispute:
        yield "It came from an import or a sync conflict."
    if not transaction.context.may_approve:
        yield (
            "The team's policy does not list the key of this machine's reviewer."
            if transaction.snapshot.team
            else "This machine requires signed approvals, and the reviewer has no key."
        )
    try:
        succession.refuse_fork(transaction, record)
    except ConflictError as error:
        yield error.message
