"""A short way to write patterns over `Prose.plain`, in which every repeat is bounded or cannot backtrack.

In a phrase, a blank stands for any run of blanks, and ` ~3 ` for up to three more words of that sentence.
"""

import re
import sys
from collections.abc import Iterator

from store.base.pacing import give_way

_GAP = re.compile(r" ~(\d+) ")
_BETWEEN_PHRASES = re.compile(r",\s+|\s*\n\s*")


class Pattern:
    """Compiled at its first use. All of them take a third of a second, and most texts need only some."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._compiled: re.Pattern[str] | None = None

    def compile(self) -> re.Pattern[str]:
        if self._compiled is None:
            give_way()
            gaps = _GAP.sub(r",? (?:\\S{1,120}+ ){0,\1}?[\"'(]?", self._source)
            self._compiled = re.compile(gaps.replace(" ", "[ ]++"), re.MULTILINE)
        return self._compiled

    def search(self, text: str, start: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        return self.compile().search(text, start, end)

    def match(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self.compile().match(text, start)

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return self.compile().fullmatch(text)

    def finditer(self, text: str, start: int = 0, end: int = sys.maxsize) -> Iterator[re.Match[str]]:
        return self.compile().finditer(text, start, end)

    def split(self, text: str, maxsplit: int = 0) -> list[str]:
        return self.compile().split(text, maxsplit)

    def sub(self, replacement: str, text: str) -> str:
        return self.compile().sub(replacement, text)


def any_of(phrases: str) -> str:
    """Return a pattern for any of the phrases, which are set apart by a comma and a blank, or by lines."""
    return "(?:" + "|".join(filter(None, _BETWEEN_PHRASES.split(phrases.strip()))) + ")"


def compiled(*phrases: str) -> Pattern:
    """Take phrases as they stand, for those that start or end in punctuation."""
    return Pattern("|".join(phrases))


def words(*phrases: str) -> Pattern:
    """Take phrases that must start and end with whole words."""
    return compiled(rf"(?<!\w)(?=\S)(?:{'|'.join(phrases)})(?:(?!\w)|(?<!\w))")
