"""What an agent asks for in a recall."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from store.records.record import Status
from store.rules.visibility import Mode


class Match(StrEnum):
    ALL = "all"
    RANKED = "ranked"


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    """Each word of `text` must be a substring of a record's text, id, type, author, project, branch or tags.

    With `match="ranked"`, any of the words will do, in any of their forms.

    `trail` is searched without its children, and `more_trails` adds names and globs. With neither, all
    trails are searched.
    """

    text: str = ""
    match: Match | str = Match.ALL
    trail: str | None = None
    more_trails: Sequence[str] = ()
    mode: Mode | str = Mode.GOVERNED
    statuses: Sequence[Status | str] = ()
    include_superseded: bool = False
    include_relationships: bool = False
    namespace: str | None = None
    project: str | None = None
    branch: str | None = None
    tags: Sequence[str] = ()
    limit: int = 20
    offset: int = 0
