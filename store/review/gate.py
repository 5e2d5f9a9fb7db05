"""Every way in and out for an agent. Hooks run outside the write lock, and before any review."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from store.base.actors import Actor
from store.engine import Engine
from store.errors import DraftChangedError, InvalidInputError
from store.hooks.pipeline import Hooks, Outcome
from store.records.operation import Action
from store.records.record import Record, State
from store.review import model_review
from store.review.policy import TrailPolicies
from store.review.reviewer import HUMAN_EGRESS, Reviewer, configured_reviewer
from store.rules import transitions
from store.rules.intake import Details
from store.rules.transitions import Step
from store.serving.recall import Query, Recalled, recall
from store.settings.keys import Policy
from store.settings.trust import TrustRequest
from store.settings.values import Settings
from store.usage.log import RECALL, Served
from store.writing import authoring, verdicts
from store.writing.authoring import Amendment, Saved
from store.writing.transaction import Transaction, rehearse, transact
from store.writing.verdicts import Grounds, Seen

Feedback = Mapping[str, Any] | None
_TRUST = "An operator must run `fava-tui trust` on this machine."


class Proposal(NamedTuple):
    record: Record
    egress: Mapping[str, Any]
    # Why it waits for a person although a model should have reviewed it.
    obstacle: str | None = None
    feedback: Feedback = None


class Gate:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.hooks = Hooks(engine)

    def save(self, actor: Actor, trail: str, content: str, details: Details, label: str | None) -> Saved:
        saved = self._save(
            actor, lambda work: authoring.new_draft(work, trail, content, details), authoring.save, label
        )
        after = self.hooks.after_save(actor, saved.record) if saved.is_new else None
        return saved._replace(feedback=_merged(saved.feedback, after))

    def update(self, actor: Actor, record_id: str, change: Amendment, label: str | None) -> Saved:
        def prepare(work: Transaction) -> tuple[Record, Record]:
            record = work.find(record_id)
            transitions.require(Step.CHANGE, record)
            return record, authoring.amended(work, record, change)

        record, changed = rehearse(self._engine, actor, prepare)
        changed, feedback = self.hooks.before_save(actor, changed)
        if record.state is not State.DRAFT:
            # Or a hook could be passed with one text, and another put in its place.
            changed, more = self.hooks.before_propose(actor, changed)
            feedback = _merged(feedback, more)
        updated = transact(
            self._engine, actor, lambda work: authoring.update(work, _unchanged(work, record), changed), label
        )
        return Saved(updated, is_new=False, feedback=feedback)

    def supersede(
        self,
        actor: Actor,
        record_id: str,
        change: Amendment,
        reason: str,
        trail: str | None,
        grounds: Grounds | None,
        seen: Seen | None,
        label: str | None,
    ) -> Saved:
        def target_in(work: Transaction) -> Record:
            return verdicts.under_review(work, [record_id], seen)[0] if grounds else work.find(record_id)

        def store(work: Transaction, draft: Record) -> Saved:
            target_in(work)
            saved = authoring.save(work, draft)
            if not grounds:
                return saved
            [approved] = verdicts.approve(work, [saved.record], grounds)
            work.describe(Action.APPROVE, [approved], approved.reason)
            return saved._replace(record=approved)

        def prepare(work: Transaction) -> Record:
            return authoring.new_successor(work, target_in(work), change, reason, trail)

        original = rehearse(self._engine, actor, target_in)
        saved = self._save(actor, prepare, store, label, is_reviewed=grounds is not None)
        after = self.hooks.after_supersede(actor, saved.record, original) if saved.is_new else None
        return saved._replace(feedback=_merged(saved.feedback, after))

    def propose(
        self, actor: Actor, record_id: str, *, again: bool = False, approve: Grounds | None = None
    ) -> Proposal:
        """With `again`, an operator has the model look once more. With `approve`, the operator decides."""
        if again or approve:
            actor.require_operator("Human approval" if approve else "Running a review again")
        record = rehearse(
            self._engine, actor, lambda work: authoring.require_proposable(work, work.find(record_id))
        )
        if record.state is State.APPROVED:
            return Proposal(record, HUMAN_EGRESS)
        outcome = self._hooks_before_review(actor, record, by_person=approve is not None)

        def submit(work: Transaction) -> Record:
            redirected = (
                outcome.record.namespace if outcome.feedback and "redirected_to" in outcome.feedback else None
            )
            proposed = authoring.propose(work, _unchanged(work, record), outcome.record, redirected)
            return (
                verdicts.approve(work, [proposed], approve)[0]
                if approve and proposed.digest == record.digest
                else proposed
            )

        proposal = Proposal(transact(self._engine, actor, submit), HUMAN_EGRESS)
        if proposal.record.state is State.PROPOSED and approve:
            proposal = proposal._replace(obstacle="A hook changed it. Read it, then approve it again.")
        elif proposal.record.state is State.PROPOSED:
            proposal = self._review(proposal, again)
        after = self.hooks.after_propose(actor, proposal.record) if proposal.record != record else None
        return proposal._replace(feedback=_merged(outcome.feedback, after))

    def recall(self, actor: Actor, query: Query, session: str | None) -> tuple[Recalled, Feedback]:
        """With the `session` of an agent's connection, what it is served goes in the usage log."""
        engine = self._engine
        found = engine.read(lambda snapshot: recall(snapshot, actor, query, engine.semantic))
        # Suggestions come only in the place of results, and a hook that hides a record hides it there too.
        records, feedback = self.hooks.on_recall(actor, query, found.records or found.suggestions)
        if session and records:
            engine.usage.served(
                session, RECALL, [Served(each.id) for each in records], {"query": query.text}, engine.clock()
            )
        hooked = found._replace(suggestions=records) if found.suggestions else found._replace(records=records)
        return hooked, feedback

    def why_proposals_wait(self) -> str | None:
        """Why proposals wait for a person on this machine, whatever their trail's policy."""
        try:
            asked = " and ".join(f"its {trust_request.name}" for trust_request in self.untrusted())
        except InvalidInputError as error:
            return f"Proposals wait for a person. {error}"
        return (
            f"Proposals wait for a person until you allow the repository {asked} with `fava-tui trust`."
            if asked
            else None
        )

    def reviewers(self) -> list[Reviewer]:
        """The model that this store's trails would call, under each policy that calls one."""
        settings = self._engine.settings()
        trails = TrailPolicies.of(settings, self._engine.layout)
        stated = filter(None, map(trails.stated, trails.below("")))
        policies = dict.fromkeys([settings.default_policy, *stated])
        return [configured_reviewer(settings, policy) for policy in policies if policy is not Policy.HUMAN]

    def untrusted(self) -> list[TrustRequest]:
        """What the repository asks for, and this machine's operator has not allowed."""
        trust_requests = [
            self.hooks.trust_request(),
            *(reviewer.trust_request for reviewer in self.reviewers()),
        ]
        return [
            trust_request
            for trust_request in dict.fromkeys(trust_requests)
            if trust_request and not self._engine.trust.allows(trust_request)
        ]

    def trust(self, trust_requests: list[TrustRequest]) -> None:
        self._engine.trust.grant(trust_requests)

    def distrust(self) -> None:
        self._engine.trust.revoke_all()

    def _save(
        self,
        actor: Actor,
        prepare: Callable[[Transaction], Record],
        store: Callable[[Transaction, Record], Saved],
        label: str | None,
        *,
        is_reviewed: bool = False,
    ) -> Saved:
        draft = rehearse(self._engine, actor, prepare)
        hooked, feedback = self.hooks.before_save(actor, draft, verdict=is_reviewed)
        # An operator approves the very text that they wrote, so a hook may refuse it but not change it.
        stored = transact(
            self._engine, actor, lambda work: store(work, draft if is_reviewed else hooked), label
        )
        return stored._replace(feedback=feedback)

    def _hooks_before_review(self, actor: Actor, record: Record, by_person: bool) -> Outcome:
        """A proposal has usually passed them, so they run again only if a model is to decide on it."""
        if record.state is State.PROPOSED and (
            by_person or _is_advised(record) or not self._goes_to_a_model(record)
        ):
            return Outcome(record, None)
        return self.hooks.before_propose(actor, record, verdict=by_person)

    def _goes_to_a_model(self, record: Record) -> bool:
        with contextlib.suppress(InvalidInputError):
            return self._policy(self._engine.settings(), record) is not Policy.HUMAN
        return False

    def _policy(self, settings: Settings, record: Record) -> Policy:
        trails = TrailPolicies.of(settings, self._engine.layout)
        return self._engine.read(lambda snapshot: model_review.policy_for(trails, snapshot, record))

    def _review(self, proposal: Proposal, again: bool) -> Proposal:
        record, settings = proposal.record, self._engine.settings()
        try:
            policy = self._policy(settings, record)
            reviewer = None if policy is Policy.HUMAN else configured_reviewer(settings, policy)
        except InvalidInputError as error:
            return proposal._replace(obstacle=str(error))
        if obstacle := self._obstacle(reviewer):
            return proposal._replace(obstacle=obstacle)
        if reviewer is None:
            return proposal._replace(obstacle="No model reviews this trail.") if again else proposal
        if again or not _is_advised(record):
            trails = TrailPolicies.of(settings, self._engine.layout)
            record = model_review.review(self._engine, trails, reviewer, record)
        return Proposal(record, reviewer.egress)

    def _obstacle(self, reviewer: Reviewer | None) -> str | None:
        if self.hooks.withheld():
            return f"The repository's hooks are not trusted here, so they did not run. {_TRUST}"
        if reviewer and reviewer.trust_request and not self._engine.trust.allows(reviewer.trust_request):
            return (
                f"The reviewer that the repository names is not trusted here, so nothing was sent. {_TRUST}"
            )
        if reviewer and self._engine.has_disputed_settings():
            return "Two machines changed the store's settings in different ways. See `fava-tui conflicts`."
        return None


def _is_advised(record: Record) -> bool:
    return record.review is not None and record.review.is_advice and record.review.digest == record.digest


def _unchanged(transaction: Transaction, read: Record) -> Record:
    record = transaction.find(read.id, read.trail)
    if record.digest != read.digest:
        raise DraftChangedError(
            f"{read.short_id} was changed by another call.", "Try again.", candidates=[read.id]
        )
    return record


def _merged(first: Feedback, second: Feedback) -> dict[str, Any] | None:
    merged = dict(first or {})
    for key, value in (second or {}).items():
        earlier = merged.get(key)
        if isinstance(earlier, list):
            merged[key] = earlier + value
        else:
            merged[key] = earlier | value if isinstance(earlier, dict) else value
    return merged or None
