"""Whether two texts say the same, say clashing things about one subject, or have nothing to do with it."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from store.base.text import fingerprint
from store.signals import lexicon
from store.signals.kinds import Likeness, Relation, Span
from store.signals.statements import Reading, Statement, Term, read

# How much a meaning tells about a text's subject, from 0 to 1.
Rarity = Callable[[str], float]

_COMMON_WEIGHT = 0.3
_ASIDE_WEIGHT = 0.6
# Rival choices, such as fp16 and bf16, show a subject in common as a shared word does.
_RIVALS_WEIGHT = 0.5
# The closeness at which texts repeat each other, and at which they do so beyond doubt.
_ALIKE, _SAME = 0.5, 0.6
# The closeness that a clash needs, apart from the clashing words themselves.
_CLASHING = {"negation": 0.4, "number": 0.45, "opposite": 0.5, "name": 0.45, "modal": 0.55}
# One sentence of a longer text has many chances to be close by accident.
_SENTENCE_MARGIN = 0.2
# And so has a long text as a whole.
_LONG_MARGIN = 0.1
_LEAST_SHARED = 1.25
_MOST_SENTENCES = 40
_SHORT = 3
_MOST_WORDS = 12
# The closeness at which a clash is plain. Any two rules on a subject have other names in them.
_PLAIN, _PLAIN_FOR_NAMES = 0.6, 0.8
# What it adds that both texts prefer one thing to another.
_SAME_CONTRAST = 0.15
_FILING = re.compile(
    r"^[-*: ]{0,6}(?:\w{1,20} )?(?:date|created|updated|modified|issues?|request|tickets?)[* ]{0,3}:[* ]{0,4}"
    r"(?:\d{4}-|\d\d?[./]|\[?#\d|\[|<?https?:).{0,300}$",
    re.IGNORECASE | re.MULTILINE,
)
_UNRELATED = Likeness(Relation.UNRELATED)


class _Clash(NamedTuple):
    cause: str
    first: tuple[Span, ...]
    second: tuple[Span, ...]
    # It says by itself that both are about one thing, as "use npm" and "never npm" do.
    is_telling: bool = False
    # It is about a choice that the lexicon knows, of which a project makes one.
    is_choice: bool = False


def likeness(first: str, second: str, rarity: Rarity | None = None, *, by_meaning: float = 0.0) -> Likeness:
    """Compare two texts. A store gives the `rarity` of its words, and an embedder a closeness up to 1."""
    if fingerprint(first) == fingerprint(second):
        return Likeness(Relation.DUPLICATE, 1.0)
    first, second = map(_without_filing, _without_shared_headings(first, second))
    best = _UNRELATED
    for one, other, margin in _pairs(read(first), read(second)):
        pair = _Pair(one, other, rarity or (lambda _: 1.0))
        relation, score, clash = pair.judged(margin, 0.0 if margin else by_meaning)
        # A sentence in common makes no duplicate of a text that says more.
        if margin and relation is not Relation.UNRELATED and not clash and len(read(first).sentences) > 1:
            continue
        outranks = (bool(clash), score) > (bool(best.cause), best.score)
        if relation is not Relation.UNRELATED and (best is _UNRELATED or outranks):
            ours = _differing(first, clash.first if clash else (), pair.only_first)
            theirs = _differing(second, clash.second if clash else (), pair.only_second)
            cause = clash.cause if clash else None
            spans = (*ours.values(),), (*theirs.values(),)
            is_plain = clash is not None and pair.is_plain(clash, score)
            best = Likeness(relation, score, cause, (*ours,), (*theirs,), *spans, is_plain)
            if not margin and (clash or score >= 0.8):
                break
    return best


def _without_filing(text: str) -> str:
    """Blank lines such as `Date: 2024-03-01` and `Issue: #12`, in which any two documents differ."""
    return _FILING.sub(lambda found: " " * len(found[0]), text) if text.startswith("# ") else text


def _without_shared_headings(first: str, second: str) -> tuple[str, str]:
    """Blank what two titles such as `# Tests / Step 1` and `# Tests / Step 2` owe to their document."""
    if not (first.startswith("# ") and second.startswith("# ")):
        return first, second
    ours, theirs = (text[2:].partition("\n")[0].split(" / ") for text in (first, second))
    shared = list(takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False)))
    if not shared or ours == theirs:
        return first, second
    size = 2 + len(" / ".join(ours[: len(shared)]))
    return " " * size + first[size:], " " * size + second[size:]


def _pairs(first: Reading, second: Reading) -> Iterator[tuple[Statement, Statement, float]]:
    """Yield the whole texts, then each sentence of the first with the closest sentence of the second."""
    if first.whole.by_meaning.keys().isdisjoint(second.whole.by_meaning):
        return
    yield first.whole, second.whole, 0.0
    counts = len(first.sentences), len(second.sentences)
    if max(counts) == 1:
        return
    margin = _SENTENCE_MARGIN * (0.25 if max(counts) <= _SHORT else 1 if min(counts) <= _SHORT else 1.75)
    for one in first.sentences[:_MOST_SENTENCES]:
        mine = one.by_meaning.keys()
        other = max(
            second.sentences,
            key=lambda each: len(mine & each.by_meaning.keys()) / (len(each.terms) + len(mine)),
        )
        if len(mine & other.by_meaning.keys()) >= (1 if max(counts) <= _SHORT else 3):
            yield one, other, margin


class _Pair:
    def __init__(self, first: Statement, second: Statement, rarity: Rarity) -> None:
        self._first, self._second, self._rarity = first, second, rarity
        self._shared = first.by_meaning.keys() & second.by_meaning.keys()
        self.only_first = [term for term in first.terms if term.meaning not in self._shared]
        self.only_second = [term for term in second.terms if term.meaning not in self._shared]

    def judged(self, margin: float, by_meaning: float) -> tuple[Relation, float, _Clash | None]:
        is_long = min(len(self._first.terms), len(self._second.terms)) > 40
        contrast = _SAME_CONTRAST * self._share_a_contrast()
        # Each word of the second text would be looked up in the index, and most candidates end here.
        if is_long and max(self._most_closeness(), by_meaning) + contrast < _ALIKE + _LONG_MARGIN:
            return Relation.UNRELATED, 0.0, None
        closeness = max(self._closeness(), by_meaning)
        for clash in self._clashes() if not is_long or closeness > 0.8 else ():
            score = max(self._closeness(clash), by_meaning)
            if clash.is_telling and margin < _SENTENCE_MARGIN:
                score = max(score, min(self._closeness(clash, least=0.9) + 0.25, _ALIKE))
            if score >= _CLASHING[clash.cause] + margin:
                return Relation.CONFLICT, min(score, 0.99), clash
        if closeness + contrast < _ALIKE + margin + _LONG_MARGIN * is_long:
            return Relation.UNRELATED, closeness, None
        is_doubtful = closeness < _SAME and self._swapped_words() and not self._share_a_contrast()
        return Relation.CONFLICT if is_doubtful else Relation.DUPLICATE, min(closeness, 0.99), None

    def is_plain(self, clash: _Clash, score: float) -> bool:
        if clash.is_choice or clash.cause != "name":
            return clash.is_choice or score >= _PLAIN
        return score >= _PLAIN_FOR_NAMES and max(len(clash.first), len(clash.second)) <= 2

    def _share_a_contrast(self) -> bool:
        """Whether both ask for one thing and rule out another, as in "by customer, not by row"."""
        first, second = self._first, self._second
        return all(
            each - lexicon.COMMON for each in (first.affirmed & second.affirmed, first.denied & second.denied)
        )

    def _weight(self, term: Term) -> float:
        weight = _COMMON_WEIGHT if term.meaning in lexicon.COMMON else self._rarity(term.meaning)
        return weight * (_ASIDE_WEIGHT if term.is_aside else 1.0)

    def _closeness(self, clash: _Clash | None = None, least: float = _LEAST_SHARED) -> float:
        """Return the weighted share of words in common, leaning to the shorter text's side."""
        shares = []
        for side, left_out in ((self._first, clash and clash.first), (self._second, clash and clash.second)):
            terms = side.by_meaning.values()
            shared = sum(self._weight(term) for term in terms if term.meaning in self._shared)
            if clash and clash.is_choice and self._shared - lexicon.COMMON:
                shared += _RIVALS_WEIGHT * (clash.cause == "name")
            own = (term for term in terms if term.meaning not in self._shared)
            rest = sum(self._weight(term) for term in own if term.span not in (left_out or ()))
            if not shared or (rest and shared < least):
                return 0.0
            shares.append(shared / (shared + rest))
        return _blended(*shares)

    def _most_closeness(self) -> float:
        """Return what the closeness would be if the second text had no word of its own."""
        weights = {meaning: self._weight(term) for meaning, term in self._first.by_meaning.items()}
        shared = sum(weight for meaning, weight in weights.items() if meaning in self._shared)
        return _blended(shared and shared / sum(weights.values()), 1.0)

    def _clashes(self) -> Iterator[_Clash]:
        first, second = self._first, self._second
        flipped = (first.affirmed & second.denied) | (first.denied & second.affirmed)
        opposed = self._opposed(lexicon.OPPOSITES)
        pairs = [(first.by_meaning[each], second.by_meaning[each]) for each in sorted(flipped)]
        pairs = [(one, other) for one, other in pairs if not (one.is_aside or other.is_aside)]
        heads = [pair for pair in pairs if min(term.denied for term in pair if term.denied is not None) <= 1]
        # "Never enable it" and "disable it" agree, and so do "never floats" and "cents, not floats".
        agree = (first.denied & second.denied) - lexicon.COMMON or self._opposed(
            lexicon.OPPOSITES, alike=False
        )
        both_deny = bool(first.denied and second.denied)
        names = [pair for pair in heads if all(map(self._is_choice, pair))]
        if names or (heads and not agree and not both_deny and not self._restates_by_contrast()):
            yield _Clash(
                "negation",
                first.negations[:1] + _spans(one for one, _ in names),
                second.negations[:1] + _spans(other for _, other in names),
                is_telling=bool(names),
                is_choice=any(one.meaning in lexicon.CHOICES for one, _ in names),
            )
        ours, theirs = (
            [term for term in side if term.is_number] for side in (self.only_first, self.only_second)
        )
        if ours and theirs:
            yield _Clash("number", _spans(ours), _spans(theirs))
        if opposed:
            yield _Clash("opposite", *opposed)
        if rivals := self._opposed(lexicon.RIVALS):
            is_choice = any(
                term.span in rivals[0] and term.meaning in lexicon.CHOICES for term in first.terms
            )
            yield _Clash("name", *rivals, is_telling=is_choice, is_choice=is_choice)
        if (first.allowing and not second.allowing and not first.obliging and second.obliging) or (
            second.allowing and not first.allowing and not second.obliging and first.obliging
        ):
            yield _Clash("modal", first.allowing + first.obliging, second.allowing + second.obliging)
        ours, theirs = (
            [term for term in side if term.is_name and term.denied is None and not term.is_aside]
            for side in (self.only_first, self.only_second)
        )
        if ours and theirs and len(ours) + len(theirs) <= 5:
            yield _Clash("name", _spans(ours), _spans(theirs))

    def _is_choice(self, term: Term) -> bool:
        return term.is_name or term.meaning in lexicon.RIVALS

    def _restates_by_contrast(self) -> bool:
        """Whether one text denies something that the other does not speak of, as "never push X without Y"."""
        denied = (self._first.denied | self._second.denied) - lexicon.COMMON
        return len(denied - self._shared) > len(denied & self._shared) + 1

    def _opposed(
        self, table: dict[str, frozenset[str]], *, alike: bool = True
    ) -> tuple[tuple[Span, ...], tuple[Span, ...]] | None:
        """Find words that the table sets against each other, where both are affirmed or both denied."""
        theirs = {
            term.meaning: term for term in self._second.terms if term.meaning not in self._first.affirmed
        }
        for one in self._first.terms:
            for meaning in sorted(table.get(one.meaning, frozenset()) & theirs.keys()):
                other = theirs[meaning]
                is_own = one.meaning not in self._second.affirmed and not (one.is_aside or other.is_aside)
                if is_own and ((one.denied is None) == (other.denied is None)) == alike:
                    return (one.span,), (other.span,)
        return None

    def _swapped_words(self) -> bool:
        return all(
            any(term.meaning not in lexicon.COMMON and not term.is_aside for term in side)
            for side in (self.only_first, self.only_second)
        )


def _blended(*shares: float) -> float:
    return math.pow(max(shares), 0.6) * math.pow(min(shares), 0.4)


def _spans(terms: Iterable[Term]) -> tuple[Span, ...]:
    return tuple(term.span for term in terms)


def _differing(text: str, clashing: tuple[Span, ...], own: list[Term]) -> dict[str, Span]:
    words: dict[str, Span] = {}
    for span in (*clashing, *_spans(own)):
        if len(words) < _MOST_WORDS:
            words.setdefault(text[span.start : span.end], span)
    return words
