"""ACE: a trail's approved playbook rules rerank its recall, and warn of known mistakes."""

import math
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from store.hooks.actions import Action, Advise, Annotate, Warn
from store.hooks.events import BeforeSaveEvent, HookEvent, OnRecallEvent
from store.hooks.protocols.base import BuiltIn, best_first, number
from store.hooks.thoughts import ThoughtRecord
from store.records.record import Record, SourceType

_PLAYBOOK = "ace-playbook"
_MOST_RULES = 500
_SHORTEST_DECISION = 80
_WEAKEST, _STRONGEST = 0.5, 2.0
_SECONDS_A_DAY = 86_400


class PlaybookRule:
    """A rule from the playbook. A part of it that cannot be read counts as absent."""

    def __init__(self, record: Record) -> None:
        extra = record.extra
        self.name = record.short_id
        self.description = str(extra.get("description") or record.title)
        self.is_anti_pattern = extra.get("rule_type") == "anti_pattern"
        self._match = _mapping(extra.get("match"))
        action = _mapping(extra.get("action"))
        helpful, harmful = (max(number(extra.get(key), 0), 0) for key in ("helpful_count", "harmful_count"))
        value = number(action.get("boost", action.get("deprioritize")), 1)
        self.factor = min(max(value * (helpful + 1) / (helpful + harmful + 2), _WEAKEST), _STRONGEST)
        # The playbook's introduction carries the tag too, and must not halve every score.
        self.is_rule = self.is_anti_pattern or bool(self._match or action)

    def matches(self, thought: ThoughtRecord, now: datetime) -> bool:
        match, about = self._match, thought.frontmatter
        tags = set(about.metadata.tags)
        days = (now - about.created_at).total_seconds() / _SECONDS_A_DAY
        return (
            about.source_type in (_texts(match.get("source_type")) or SourceType)
            and about.confidence < number(match.get("confidence_lt"), math.inf)
            and days < number(match.get("age_lt_days"), math.inf)
            and tags >= _texts(match.get("tags_include"))
            and tags.isdisjoint(_texts(match.get("tags_exclude")))
        )


class Ace(BuiltIn):
    name = "ace"

    def before_save(self, event: BeforeSaveEvent) -> list[Action]:
        thought, now = event.thought, event.context.clock()
        actions: list[Action] = [
            Warn(f"This matches the anti-pattern {rule.name}: {rule.description}", "ace_anti_pattern")
            for rule in self._rules(event)
            if rule.is_anti_pattern and rule.matches(thought, now)
        ]
        if (
            thought.frontmatter.source_type is SourceType.DECISION
            and len(thought.content) < _SHORTEST_DECISION
        ):
            advice = "This decision is very short. Say why it was made, so that a later reader can apply it."
            actions.append(Advise(advice, "ace_brevity_bias", {"metadata": {"quality": "needs_expansion"}}))
        return actions

    def on_recall(self, event: OnRecallEvent) -> list[Action]:
        rules = [rule for rule in self._rules(event) if not rule.is_anti_pattern] if event.results else []
        if not rules:
            return []
        now = event.context.clock()

        def score(thought: ThoughtRecord) -> float:
            factors = (rule.factor for rule in rules if rule.matches(thought, now))
            return thought.frontmatter.confidence * math.prod(factors)

        order = best_first(event.results, score, "ace_playbook_rerank")
        changed = order.ordered_ulids != [thought.thought_id for thought in event.results]
        said = {"recall_policy": "ace_rerank_v1", "rules_applied": len(rules), "order_changed": changed}
        return [order, Annotate(said)]

    on_recall_mix = on_recall

    def _rules(self, event: HookEvent) -> list[PlaybookRule]:
        records = event.context.approved(_PLAYBOOK, str(self.settings["playbook_namespace"]), _MOST_RULES)
        return [rule for rule in map(PlaybookRule, records) if rule.is_rule]


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _texts(value: object) -> set[str]:
    return set(map(str, value if isinstance(value, list) else [value])) if value else set()
