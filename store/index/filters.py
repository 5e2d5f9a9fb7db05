"""What a person types to narrow a list: words, "exact text", and terms like `trail:acme` or `-agent:x`."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from store.base import globs, limits, trails
from store.base.text import quoted
from store.errors import InvalidInputError, NotFoundError
from store.index import lookup
from store.index.selection import Selection, file_lists
from store.index.snapshot import Snapshot
from store.records.record import SourceType, State
from store.rules import intake
from store.rules.visibility import EVERYTHING

RECORD_KEYS = ("trail", "agent", "approver", "state", "tag", "type", "file", "batch")
# `for:` is a person whose approval a draft waits for, or `me`.
QUEUE_KEYS = (*RECORD_KEYS, "for")
ACTION_KEYS = ("trail", "agent", "action", "since", "until")
_ALIASES = {"author": "agent", "actor": "agent"}
_KEYS = {*QUEUE_KEYS, *ACTION_KEYS, *_ALIASES}
# Not keys: the start of `https://x`, `std::map`, `C:\x`, `mailto:x` or `localhost:80`.
# A word such as `--force` or `-1` is not negated.
_PART = re.compile(
    r"""(?=\S) (?P<minus> -(?=[^\W\d]|") )?
        (?: (?! (?ai: mailto | urn | localhost ) : ) (?P<key> [A-Za-z][A-Za-z_-]+ ) : (?! // | : ) )?
        (?: " (?P<exact> [^"]* ) "? | (?P<bare> \S* ) )""",
    re.VERBOSE,
)
_MOST_TERMS = limits.Limit("The filter", 30, "terms")
_STATE_NAMES: dict[str, Collection[State]] = {
    **{state.value.replace(" ", "-"): [state] for state in State},
    "pending": [state for state in State if state.pending],
    "current": [State.APPROVED],
    "failed": [State.REVIEW_FAILED],
    "error": [State.REVIEW_FAILED],
    "every": list(State),
}


@dataclass(frozen=True, slots=True)
class Filter:
    """A parsed filter. Terms with one key are alternatives, except tags. `excluded` matches are left out."""

    words: list[str] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    terms: dict[str, list[str]] = field(default_factory=dict)
    excluded: list["Filter"] = field(default_factory=list)

    @classmethod
    def parse(cls, text: str, keys: Collection[str] = RECORD_KEYS) -> "Filter":
        """Parse what was typed. `keys` are the filter keys that apply to the list."""
        limits.QUERY.check(len(text))
        parsed, words = cls(), []
        for part in _PART.finditer(text.encode(errors="replace").decode().replace("\0", " ")):
            typed, value = (part["key"] or "").lower(), part["exact"] or part["bare"] or ""
            key = _ALIASES.get(typed, typed)
            if key and key not in keys and value:
                raise _no_such_key(typed, keys)
            if not value.strip():
                # A known key is a term that is still being typed. Any other is a word, as in "Note: x".
                words += [part[0]] if key and key not in _KEYS else []
            elif part["minus"]:
                parsed.excluded.append(cls(terms={key: [value.strip()]}) if key else cls(phrases=[value]))
            elif key:
                parsed.terms.setdefault(key, []).append(value.strip())
            else:
                (parsed.phrases if part["exact"] else words).append(value)
        _MOST_TERMS.check(len(parsed.phrases) + len(parsed.excluded) + sum(map(len, parsed.terms.values())))
        return replace(parsed, words=intake.query_words(" ".join(words)))

    def values(self, key: str) -> list[str]:
        return self.terms.get(key, [])

    def trails(self, known: Collection[str]) -> set[str] | None:
        """Return the trails named: each with those below it, else as a glob, else as a part of a name."""
        if not self.values("trail"):
            return None
        return {
            trail
            for value in self.values("trail")
            for trail in trails.selected(value, known)
            or [name for name in known if value.lower() in name.lower()]
            or trails_under(value, known)
        }

    def starting_with(self, key: str, names: Iterable[str]) -> list[str]:
        """Return the names that start with this key's values, so that a half-typed filter works."""
        names, chosen = list(names), []
        for value in self.values(key):
            typed = value.lower().replace(" ", "-")
            if not (fitting := [name for name in names if name.startswith(typed)]):
                raise InvalidInputError(
                    f"There is no {key} {quoted(value)}.", f"Use one of: {', '.join(names)}."
                )
            chosen += fitting
        return chosen

    def selection(self, snapshot: Snapshot, default_states: Collection[State] = ()) -> Selection:
        states = {state for name in self.starting_with("state", _STATE_NAMES) for state in _STATE_NAMES[name]}
        names_a_state = any(each.values("state") for each in (self, *self.excluded))
        paths = self.values("file")
        return Selection(
            EVERYTHING,
            trails=self.trails(snapshot.trails()),
            states=states if names_a_state else default_states,
            author_parts=self.values("agent"),
            tag_parts=self.values("tag"),
            source_types=self.starting_with("type", SourceType),
            batch=next((lookup.find_batch(snapshot, each) for each in self.values("batch")), None),
            file_lists=file_lists(snapshot.db, lambda glob: _binds(glob, paths)) if paths else None,
            approver_parts=self.values("approver"),
            substrings=self.words,
            phrases=self.phrases,
            excluded=[each.selection(snapshot) for each in self.excluded],
        )


def trails_under(name: str, known: Collection[str]) -> list[str]:
    """Return a trail that a person named with those below it, or a glob's trails. Raise if there is none."""
    if (found := trails.selected(name, known)) or not trails.tidy(name):
        return found
    similar = trails.near_misses(name, known)
    raise NotFoundError(
        f"No trail matches {quoted(name)}."
        if trails.is_glob(name)
        else f"{quoted(name)} is an unknown trail.",
        f"Did you mean {' or '.join(map(quoted, similar))}?" if similar else "See `fava-tui scope list`.",
        code="unknown_trail",
        candidates=similar,
    )


def _no_such_key(key: str, keys: Collection[str]) -> InvalidInputError:
    return InvalidInputError(
        f"{key}: does not apply to this list." if key in _KEYS else f"{quoted(f'{key}:')} is not a filter.",
        f"Use {' '.join(f'{each}:' for each in keys)} or words. To search for it, put it in double quotes.",
    )


def _binds(glob: str, paths: Iterable[str]) -> bool:
    """Return whether the glob matches one of the files or folders, or has one of them in its text."""
    return any(
        path.lower() in glob.lower()
        or globs.matches(glob, globs.normalised(path))
        or (globs.is_folder(path) and globs.reaches_into(glob, globs.normalised(path)))
        for path in paths
    )
