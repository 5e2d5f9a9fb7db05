"""A text read as terms: what each word means, and whether its clause affirms it or rules it out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from store.base.pacing import give_way
from store.index.words import STOP_WORDS, words_of
from store.signals import lexicon
from store.signals.kinds import Span
from store.signals.prose import Prose

# Of a longer text, only this much is compared.
COMPARED_CHARACTERS = 8000
_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*+|[^\W_]++(?:n?'[a-z]{1,2}\b|\+\+|#)?|[\n;:,(—)]")
_BREAKS = frozenset("\n;:(—)") | {"but", "because", "so", "since", "which", "unless", "if", "when", "except"}
_REASONS = frozenset({"because", "since", "so", "which"})
_KEPT_STOP_WORDS = frozenset({"before", "after"})
_PHRASE_STARTS = frozenset(phrase[0] for phrase in lexicon.PHRASES)
_UNITS = {"ms": "millisecond", "s": "second", "h": "hour", "d": "day", "min": "minute"}


class Term(NamedTuple):
    meaning: str
    span: Span
    # How many terms stand between it and the word that rules it out. None if it is affirmed.
    denied: int | None
    is_name: bool
    # It is in a clause that gives a reason, and so is no part of the rule.
    is_aside: bool

    @property
    def is_number(self) -> bool:
        return self.meaning[0].isdigit()


@dataclass(frozen=True)
class Statement:
    """A sentence, or a whole text."""

    terms: tuple[Term, ...]
    negations: tuple[Span, ...]
    obliging: tuple[Span, ...]
    allowing: tuple[Span, ...]

    @cached_property
    def by_meaning(self) -> dict[str, Term]:
        """The first term with each meaning."""
        return {term.meaning: term for term in reversed(self.terms)}

    @cached_property
    def affirmed(self) -> frozenset[str]:
        """A choice that was ruled out stays so where the text goes on to say what is wrong with it."""
        ruled_out = {key for key, term in self.by_meaning.items() if term.denied is not None}
        affirmed = frozenset(term.meaning for term in self.terms if term.denied is None)
        return affirmed - (ruled_out & lexicon.CHOICES)

    @cached_property
    def denied(self) -> frozenset[str]:
        return frozenset(self.by_meaning) - self.affirmed


class Reading(NamedTuple):
    whole: Statement
    sentences: tuple[Statement, ...]


class _Word(NamedTuple):
    text: str
    span: Span


@lru_cache(maxsize=4096)
def _read(text: str) -> Reading:
    sentences: list[Statement] = []
    words: list[_Word] = []
    for word in [*_words(Prose(text).plain), _Word("\n", Span(0, 0))]:
        words.append(word)
        if word.text == "\n":
            sentences.append(_sentence(text, words))
            words = []
    whole = Statement(
        tuple(term for each in sentences for term in each.terms),
        tuple(span for each in sentences for span in each.negations),
        tuple(span for each in sentences for span in each.obliging),
        tuple(span for each in sentences for span in each.allowing),
    )
    return Reading(whole, tuple(each for each in sentences if each.terms))


def read(text: str) -> Reading:
    return _read(text[:COMPARED_CHARACTERS])


def _words(plain: str) -> Iterator[_Word]:
    found = list(_TOKEN.finditer(plain))
    texts, at = [each[0] for each in found], 0
    while at < len(found):
        text, size = _phrase(texts[at : at + 3]) if texts[at] in _PHRASE_STARTS else (texts[at], 1)
        span = Span(found[at].start(), found[at + size - 1].end())
        if at and texts[at - 1][0].isdigit():
            text = _UNITS.get(text, text)
        if text.isascii():
            text = "not" if text.endswith("n't") else text.partition("'")[0]
            yield _Word(
                text.replace(",", "") if text[0].isdigit() else lexicon.NUMBER_WORDS.get(text, text), span
            )
        else:
            yield from (_Word(part, span) for part in words_of(text) or [text])
        at += size


def _phrase(texts: list[str]) -> tuple[str, int]:
    """Return the word for the longest phrase that these start with, and how many of them it stands for."""
    for size in range(len(texts), 0, -1):
        if (phrase := tuple(texts[:size])) in lexicon.PHRASES:
            return lexicon.PHRASES[phrase], size
    return texts[0], 1


def _sentence(text: str, words: list[_Word]) -> Statement:
    give_way()
    terms: list[Term] = []
    negations: list[Span] = []
    obliging: list[Span] = []
    allowing: list[Span] = []
    denied: int | None = None
    clause_from, is_aside = 0, False
    meanings = lexicon.meanings_of([word.text for word in words])
    for at, ((word, span), meaning) in enumerate(zip(words, meanings, strict=True)):
        if word in _BREAKS or (word == "," and not _in_list(words, at)):
            denied, clause_from = None, len(terms)
            is_aside = word in _REASONS or (is_aside and word == ",")
        elif word in lexicon.NEGATIONS:
            negations.append(span)
            # "Never merge without a review" asks for the review.
            denied = None if word == "without" and denied is not None else 0
        elif word in lexicon.BANS or (word in lexicon.ALLOWING and denied == 0):
            negations.append(span)
            subject = enumerate(terms[clause_from:])
            terms[clause_from:] = [term._replace(denied=place) for place, term in subject]
            denied = 0
        elif word in lexicon.OBLIGING:
            (obliging if denied is None else allowing).append(span)
        elif word in lexicon.ALLOWING:
            allowing.append(span)
        elif word != "," and (word not in STOP_WORDS or word in _KEPT_STOP_WORDS):
            key = word if word[0].isdigit() else meaning
            terms.append(Term(key, span, denied, _is_name(text, span, is_first=at == 0), is_aside))
            if denied is not None and key not in lexicon.COMMON:
                denied += 1
    return Statement(tuple(terms), tuple(negations), tuple(obliging), tuple(allowing))


def _in_list(words: list[_Word], comma: int) -> bool:
    """Whether a comma joins items, as in "no A, B or C", so that a negation reaches past it."""
    return any(word.text in ("or", "nor") for word in words[comma + 1 : comma + 6])


def _is_name(text: str, span: Span, *, is_first: bool) -> bool:
    word, before = text[span.start : span.end], text[max(span.start - 1, 0) : span.start]
    after = text[span.end : span.end + 2]
    if before == " " == after[:1] and word.isalpha() and word.islower():
        return False
    is_code = (before and before in "`/_.@$") or after[:1] in ("`", "/", "_") or re.match(r"\.\w", after)
    has_capital = not word[0 if not is_first else 1 :].islower() and any(map(str.isupper, word[is_first:]))
    return bool(is_code or has_capital or (word[0].isalpha() and any(map(str.isdigit, word))))
