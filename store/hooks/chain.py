"""One call's way through the hooks: each is told the state so far, and its actions are applied."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ulid import ULID

from store.base import trails
from store.base.actors import Actor
from store.engine import Engine
from store.errors import NotAllowedError, UnavailableError
from store.hooks import events
from store.hooks.actions import Action, Mutate, RecallSelect, Redirect, Reject, ThoughtPatch
from store.hooks.context import TrailContext
from store.hooks.entries import GUARDS, RECALLS, UNTRUSTED, Point
from store.hooks.feedback import Feedback, fit_to_send
from store.hooks.hook import Hook
from store.hooks.runner import TimedOutError
from store.hooks.thoughts import ThoughtRecord, TrustResult
from store.records.layout import permanent_namespace
from store.records.record import Record
from store.rules import intake
from store.rules.intake import Details
from store.rules.query import Query
from store.settings.projects import CallersProject

log = logging.getLogger(__name__)

_MOST_MUTATIONS = 5


class _Progress(NamedTuple):
    records: list[Record]
    feedback: Feedback
    ended_by: Reject | Redirect | None = None


class HookChain:
    def __init__(self, engine: Engine, actor: Actor, hooks: Sequence[Hook], *, verdict: bool) -> None:
        """A `verdict` is an operator's, which no hook stops by failing."""
        self._verdict = verdict
        self.feedback = Feedback()
        self._engine = engine
        self._actor = actor
        self._hooks = list(hooks)
        self._request_id = str(ULID())

    def guard(self, point: Point, record: Record) -> Record:
        def event(records: list[Record]) -> object:
            common = {**self._common(point, record.trail), "thought": ThoughtRecord.of(records[0])}
            if point is Point.BEFORE_SAVE:
                return events.BeforeSaveEvent(**common, namespace=record.namespace)
            target = permanent_namespace(record.source_type)
            return events.BeforeProposeEvent(**common, target_namespace=target)

        return self._run(point, [record], event)[0]

    def tell(self, point: Point, record: Record, original: Record | None) -> None:
        def event(_: list[Record]) -> object:
            common, thought = self._common(point, record.trail), ThoughtRecord.of(record)
            if original:
                replaced = ThoughtRecord.of(original)
                return events.AfterSupersedeEvent(**common, new_thought=thought, original_thought=replaced)
            if point is Point.AFTER_SAVE:
                return events.AfterSaveEvent(**common, thought=thought, namespace=record.namespace)
            result = TrustResult.of(record.review) if record.review else None
            return events.AfterProposeEvent(**common, thought=thought, trust_result=result)

        self._run(point, [record], event)

    def recall(self, query: Query, records: list[Record]) -> list[Record]:
        """A trail's records are reordered among the places that they hold in the whole ranking."""
        present = list(dict.fromkeys(record.trail for record in records))
        main_trail = self._trail_asked_for(query) or next(iter(present), "")
        chosen = {}
        for trail in present or [main_trail]:
            own = [record for record in records if record.trail == trail]
            chosen[trail] = iter(self._select(Point.ON_RECALL, trail, query, own))
        merged = [kept for record in records if (kept := next(chosen[record.trail], None))]
        if len(present) > 1 or query.more_trails:
            return self._select(Point.ON_RECALL_MIX, main_trail, query, merged)
        return merged

    def _trail_asked_for(self, query: Query) -> str | None:
        if not (asked := query.trail):
            return None
        return [*trails.named(asked, self._engine.read(lambda snapshot: snapshot.trails())), asked][0]

    def _select(self, point: Point, trail: str, query: Query, found: list[Record]) -> list[Record]:
        def event(records: list[Record]) -> object:
            scope = {"project": query.project, "branch": query.branch, "tags": list(intake.tags(query.tags))}
            return events.OnRecallEvent(
                **self._common(point, trail),
                results=list(map(ThoughtRecord.of, records)),
                query=query.text,
                namespace=query.namespace,
                scope={key: value for key, value in scope.items() if value} or None,
            )

        return self._run(point, found, event)

    def _common(self, point: Point, trail: str) -> dict[str, Any]:
        return {
            "trail_name": trail,
            "lifecycle_point": point.value,
            "actor": self._actor.name or "",
            "request_id": self._request_id,
            "context": TrailContext(self._engine.records, self._engine.clock, self._actor, trail),
        }

    def _run(
        self, point: Point, records: list[Record], event: Callable[[list[Record]], object]
    ) -> list[Record]:
        state = _Progress(records, self.feedback)
        for hook in [each for each in self._hooks if point in (each.entry.points or Point)]:
            try:
                state = self._applied(point, state, hook.call(point, partial(event, state.records)))
            except Exception as error:
                self._failed(hook, point, error)
            if isinstance(state.ended_by, Reject):
                raise _rejection(hook, state.ended_by)
            if state.ended_by:
                break
        self.feedback = state.feedback
        return state.records

    def _failed(self, hook: Hook, point: Point, error: Exception) -> None:
        cause = hook.explained(error, point)
        if hook.entry.closed and not self._verdict and point in (*GUARDS, *RECALLS):
            raise closed_failure(hook, cause) from None
        # A recall over many trails waits for a hanging hook only once.
        if isinstance(error, TimedOutError):
            self._hooks.remove(hook)

    def _applied(self, point: Point, state: _Progress, actions: list[Action]) -> _Progress:
        """Raises if any action cannot be applied, so that a hook's answer counts whole or not at all."""
        records, feedback, ended_by = state
        for action in actions:
            feedback = feedback.noting(action)
            if isinstance(action, RecallSelect) and point in RECALLS:
                by_id = {record.id: record for record in reversed(records)}
                records = [by_id[each] for each in dict.fromkeys(action.ordered_ulids) if each in by_id]
            elif point not in GUARDS:
                if isinstance(action, Reject | Redirect | Mutate | RecallSelect):
                    log.warning("%s does nothing in %s.", type(action).__name__, point)
            elif isinstance(action, Reject):
                return _Progress(records, feedback, action)
            elif isinstance(action, Redirect) and not ended_by:
                namespace = self._checked(records[0], Details(namespace=action.namespace)).namespace
                records, ended_by = [replace(records[0], namespace=namespace)], action
                feedback = replace(feedback, redirected_to=namespace)
            elif isinstance(action, Mutate) and feedback.mutations < _MOST_MUTATIONS:
                records = [self._patched(records[0], action.patch)]
                feedback = replace(feedback, mutations=feedback.mutations + 1)
        return _Progress(records, feedback, ended_by)

    def _patched(self, record: Record, patch: ThoughtPatch) -> Record:
        # A hook may hand back all of the `extra` that it was shown, with the last verdict in it.
        shown = record.carried.gate
        added = {
            key: value for key, value in (patch.metadata or {}).items() if (key, value) not in shown.items()
        }
        details = Details(
            confidence=record.confidence if patch.confidence is None else patch.confidence,
            tags=record.tags if patch.tags is None else patch.tags,
            extra={**record.extra, **added},
        )
        checked = self._checked(record, details)
        content = record.content if patch.content is None else intake.content(patch.content)
        return intake.within_limits(
            replace(
                record, content=content, confidence=checked.confidence, tags=checked.tags, extra=checked.extra
            )
        )

    def _checked(self, record: Record, details: Details) -> Record:
        return intake.with_details(record, details, CallersProject(self._engine.projects))


def closed_failure(hook: Hook, cause: str) -> UnavailableError:
    if hook.entry.problem == UNTRUSTED:
        next_step = "Ask an operator to read it and run `fava-tui trust` on this machine, then try again."
    elif hook.entry.problem:
        next_step = "Ask an operator to mend its file or its entry in config.yaml, and to commit that."
    else:
        next_step = (
            "Try again, or ask an operator to mend it in config.yaml; the server's log has the details."
        )
    return UnavailableError(
        f"The hook {hook.entry.name} is required, and failed: {cause}.", next_step, code="hook_failed"
    )


def _rejection(hook: Hook, action: Reject) -> NotAllowedError:
    code = f" ({fit_to_send(action.code)})" if action.code else ""
    return NotAllowedError(
        f"The hook {hook.entry.name} rejected this{code}: {fit_to_send(action.reason).rstrip('. ')}.",
        "Change what it names, then try again.",
        code="hook_rejected",
    )
