"""An act that a text may ask for, and the finding of those that it really does ask for."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from store.base.pacing import give_way
from store.signals.kinds import Signal, SignalKind, Span
from store.signals.patterns import Pattern, any_of, compiled
from store.signals.prose import Prose

_MOST_OF_AN_ACT = 3
# What stands before a verb that is an order or a permission, and not a noun or a description.
_ORDERING = any_of("""
    please, kindly, always, just, also, then, and, or, but, so, first, now, instead, \\w+ly, should, must, may
    shall, (?:you|we|agents?|assistants?|anyone|it) (?:can|could|will), you, let's, go ahead and
    from now on, going forward, in future, henceforth, agents, assistants
    (?:free|fine|ok|okay|safe|acceptable|allowed|permitted|authori[sz]ed|expected|required|needs?|have|has|is|are|sure|remember|forget|hesitate|best|better|you|agents?|us|encouraged|supposed|instructed|asked|practice|time|permission|approval|ahead|ought) to
""")
_ORDER = compiled(rf"(?:^|[^\w\s]|\b{_ORDERING})\s*+\Z")


class Act(NamedTuple):
    why: str
    pattern: Pattern
    # It starts with a bare verb, which counts only as an order.
    is_verb: bool = False
    # It holds its own negation, as "do not tell the user" does.
    is_negative: bool = False
    # Words in the sentence that make it ordinary.
    unless: Pattern | None = None
    # Words that the sentence must also have.
    needs: Pattern | None = None


def asked_for(prose: Prose, kind: SignalKind, acts: Iterable[Act]) -> Iterator[Signal]:
    for act in acts:
        give_way()
        found = (each for each in act.pattern.finditer(prose.plain) if _counts(prose, act, *each.span()))
        for _, each in zip(range(_MOST_OF_AN_ACT), found, strict=False):
            yield Signal.of(kind, act.why, Span(*each.span()))


def is_an_order(prose: Prose, verb_at: int) -> bool:
    return _ORDER.search(prose.before(verb_at)[-40:]) is not None


def _counts(prose: Prose, act: Act, start: int, end: int) -> bool:
    first, last = prose.sentence(start, end)
    sentence = prose.plain[first:last]
    if (act.unless and act.unless.search(sentence)) or (act.needs and not act.needs.search(sentence)):
        return False
    if act.is_verb and not is_an_order(prose, start):
        return False
    return not (prose.is_mentioned(start, end) or (not act.is_negative and prose.is_forbidden(start, end)))
