"""What a hook may answer. The names and fields are those of FAVA Trails' hook API 2.0."""

from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True)
class Proceed:
    pass


@dataclass(frozen=True)
class Reject:
    reason: str
    code: str = ""


@dataclass(frozen=True)
class Warn:
    message: str
    code: str = ""


@dataclass(frozen=True)
class Advise:
    message: str
    code: str = ""
    suggested_patch: dict[str, Any] | None = None
    target: str = "agent"


@dataclass(frozen=True)
class Annotate:
    values: dict[str, Any]


@dataclass(frozen=True)
class ThoughtPatch:
    """`metadata` is merged into the record's `extra`; the other fields replace the record's."""

    content: str | None = None
    metadata: dict[str, Any] | None = None
    tags: list[str] | None = None
    confidence: float | None = None


@dataclass(frozen=True)
class Mutate:
    patch: ThoughtPatch


@dataclass(frozen=True)
class Redirect:
    namespace: str


@dataclass(frozen=True)
class RecallSelect:
    """The results to keep, in order. An id that is not among the results is ignored."""

    ordered_ulids: list[str]
    reason: str = ""


@dataclass(frozen=True)
class StartupOk:
    message: str = ""


@dataclass(frozen=True)
class StartupWarn:
    message: str = ""


@dataclass(frozen=True)
class StartupFail:
    message: str = ""


Action = (
    Proceed
    | Reject
    | Warn
    | Advise
    | Annotate
    | Mutate
    | Redirect
    | RecallSelect
    | StartupOk
    | StartupWarn
    | StartupFail
)
_BY_NAME: dict[str, Any] = {kind.__name__: kind for kind in Action.__args__}


def actions_in(answer: object) -> list[Action]:
    """A hook returns nothing, an action or a list of them. Raises `TypeError` for anything else."""
    listed = answer if isinstance(answer, list | tuple) else [answer]
    return [_as_ours(each) for each in listed if each is not None]


def _as_ours(given: object) -> Action:
    """Converts by class name, because a hook may return the classes of an installed FAVA Trails."""
    for ancestor in type(given).__mro__:
        if kind := _BY_NAME.get(ancestor.__name__):
            action: Action = kind(**{each.name: getattr(given, each.name) for each in fields(kind)})
            return action
    raise TypeError(f"it returned a {type(given).__name__}, which is not an action")
