"""Trail names: which are allowed, which a glob takes in, and what a mistyped one meant."""

import difflib
import re
from collections.abc import Callable, Collection, Iterable

from store.base import limits, wildcards
from store.base.renames import Renames
from store.base.secrets import refuse_secrets
from store.base.text import quoted
from store.errors import InvalidInputError

_SEGMENT = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")
_TYPO_SIMILARITY = 0.86


class Known(list[str]):
    """A store's trails. Given these, `named`, `under`, `above` and `matching` follow its renames."""

    def __init__(self, names: Iterable[str], renames: Renames) -> None:
        super().__init__(names)
        self.renames = renames


def tidy(name: str) -> str:
    limits.TRAIL_NAME.check(len(name))
    return name.strip().strip("/")


def checked(name: str) -> str:
    """Return the name without outer slashes, or raise if a new trail may not have it."""
    name = tidy(name)
    refuse_secrets(name)
    refuse_glob(name)
    segments = name.split("/")
    if ".." in name or not all(_SEGMENT.fullmatch(segment) for segment in segments):
        cause = "each part starts with a letter or digit and holds only those, '.', '_' and '-'"
    elif "thoughts" in (segment.lower() for segment in segments):
        cause = "'thoughts' is the folder that holds a trail's records"
    else:
        return name
    raise InvalidInputError(
        f"{quoted(name)} is not a valid trail name: {cause}.",
        "Use a name such as 'acme/payments'.",
        code="invalid_trail",
    )


def is_glob(name: str) -> bool:
    return not set(name).isdisjoint("*?[")


def refuse_glob(name: str) -> None:
    if is_glob(name):
        raise InvalidInputError(
            f"{quoted(name)} is not a valid trail name: it is a glob, and one trail is needed here.",
            "Name that trail in full, as in 'acme/payments'.",
            code="invalid_trail",
        )


def named(name: str, known: Iterable[str]) -> list[str]:
    """Return the trails with this name in any letter case, since FAVA Trails may have left several.

    A renamed trail's old folder is among them, after its new one: a clone that had not yet heard of the
    rename may have written there.
    """
    now = _present_name(known)
    wanted = now(tidy(name))
    found = [trail for trail in known if now(trail) == wanted]
    return sorted(found, key=lambda trail: trail.lower() != wanted)


def under(prefix: str, known: Iterable[str]) -> list[str]:
    """Return the trail at `prefix` and all below it."""
    now = _present_name(known)
    folder, moved = f"{tidy(prefix).lower()}/", f"{now(tidy(prefix))}/"
    return [
        trail
        for trail in known
        if folder == "/" or f"{trail}/".lower().startswith(folder) or f"{now(trail)}/".startswith(moved)
    ]


def above(name: str, known: Iterable[str]) -> list[str]:
    """Return the trails whose conventions reach this one. An old name keeps those that it had."""
    now, name = _present_name(known), tidy(name)
    wanted = {now(each) for each in (*ancestors(name), *ancestors(now(name)))} - {now(name)}
    return [trail for trail in known if now(trail) in wanted]


def ancestors(trail: str) -> list[str]:
    """Return the trails above this one, outermost first."""
    segments = trail.split("/")
    return ["/".join(segments[:count]) for count in range(1, len(segments))]


def matching(pattern: str, known: Collection[str]) -> list[str]:
    """Return the trails that match. `*` stays within a segment, and `**` spans zero or more of them."""
    if not is_glob(pattern):
        return named(pattern, known)
    if (wanted := tidy(pattern).lower()) == "**":
        return list(known)
    if wanted.count("*") > 8:
        raise InvalidInputError(
            f"{quoted(pattern)} has more than 8 wildcards.", "Use a simpler pattern, such as 'acme/**'."
        )
    forms = {wanted, re.sub(r"(/\*\*)+$", "", wanted)}
    now = _present_name(known)
    forms |= set(map(now, forms))
    found = {now(trail) for trail in known if any(wildcards.matches(form, trail.lower()) for form in forms)}
    return [trail for trail in known if now(trail) in found]


def selected(name: str, known: Collection[str]) -> list[str]:
    """Return what a person who reads means by a name: that trail and those below it, or a glob's matches."""
    return under(name, known) or matching(name, known)


def near_misses(name: str, known: Iterable[str]) -> list[str]:
    """Return the trails that `name` probably meant: it has a typo, or is the end of a longer name."""
    wanted = tidy(name).lower()
    spelling = {trail.lower(): trail for trail in known}
    endings = [trail for trail in spelling if trail.endswith(f"/{wanted}")]
    typos = [
        trail
        for trail in difflib.get_close_matches(wanted, spelling, n=3, cutoff=_TYPO_SIMILARITY)
        if not trail.startswith(f"{wanted}/") and not wanted.startswith(f"{trail}/")
    ]
    return [spelling[trail] for trail in dict.fromkeys(typos + endings)][:3]


def _present_name(known: Iterable[str]) -> Callable[[str], str]:
    """Return the function that gives a trail's present name, in lower case."""
    if isinstance(known, Known) and (renames := known.renames):
        return lambda name: renames.current(name).lower()
    return str.lower
