"""Checking a change for forbidden texts. It needs no local state, and writes nothing."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

from store.attribution import forbidden
from store.attribution.decisions import at_or_above, binding_on
from store.attribution.forbidden import Bound
from store.attribution.spans import Span, Uncommitted, span_of
from store.base import trails
from store.base.actors import Project
from store.base.text import quoted
from store.errors import NotFoundError
from store.git.code_repository import CodeRepository
from store.git.find_code import code_at
from store.index.snapshot import Snapshot
from store.records.record import Record
from store.rules.forbid import Occurrence
from store.settings.projects import find_project, projects_in, repository_top
from store.writing.violations import Outcome


class Breach(NamedTuple):
    """The path of `hit` starts from the top of the repository."""

    hit: Occurrence
    decision: Record


class Checked(NamedTuple):
    """`base` is none before the first commit, and `tip` for a change that is not committed."""

    base: str | None
    tip: str | None
    decisions: int
    breaches: list[Breach]
    # What would be a breach, but for a comment that allows it.
    waivers: list[Breach]


def forbidding(snapshot: Snapshot, trail: str, now: datetime) -> list[Record]:
    # A check against the wrong store must not pass for a clean one.
    if not at_or_above(snapshot, trail):
        raise NotFoundError(
            f"The store has no trail {quoted(trail)}, nor any above it, so nothing was checked.",
            "Give the team's store with --repo, or correct the project's trail.",
            code="unknown_trail",
        )
    records = map(snapshot.load, binding_on(snapshot, trail, scoped=True))
    return [each for each in records if each.binding.forbid and not each.binding.has_expired(now)]


def check_change(
    decisions_of: Callable[[Project], list[Record]],
    what: str | Uncommitted | None = None,
    trail: str | None = None,
) -> Checked:
    """Check the files of the current project, each against every project that holds it.

    `trail` stands in for the current project's own. Projects in one repository may use different stores.
    """
    trails.refuse_glob(trail or "")
    own = find_project()
    top = repository_top(own.root)
    if top is None or (code := code_at(top)) is None:
        raise NotFoundError(f"{own.root} is not in a Git repository.", "Run this in the code project.")
    own = own._replace(trail=trail or own.trail)
    here = forbidden.folder_of(own.root, top)
    with code.reading():
        span = span_of(code, what)
        paths = [path for path in span.sides[0].paths if path.startswith(here)]
        # A parent trail's convention can bind several of the projects.
        bound: dict[str, Bound] = {}
        for project in _projects(own, code, paths):
            for record in decisions_of(project):
                earlier = bound[record.id].folders if record.id in bound else ()
                bound[record.id] = Bound(record, [*earlier, forbidden.folder_of(project.root, top)])
        breaches = [
            Breach(hit, each.record)
            for each in bound.values()
            for hit in _added(code, span, each)
            if hit.path.startswith(here)
        ]
    breaches.sort(key=lambda each: (each.hit, each.decision.id))
    return Checked(
        span.base,
        span.tip,
        len(bound),
        [each for each in breaches if not each.hit.waived],
        [each for each in breaches if each.hit.waived],
    )


def _projects(own: Project, code: CodeRepository, paths: list[str]) -> list[Project]:
    """Return the current project and those whose files changed. If that leaves none, return them all."""
    others = [each for each in projects_in(own.root) if each.root != own.root]
    folders = {each: forbidden.folder_of(each.root, code.root) for each in others}
    touched = [each for each, folder in folders.items() if any(path.startswith(folder) for path in paths)]
    if projects := ([own, *touched] if own.trail else touched or others):
        return projects
    raise NotFoundError(
        f"{own.root} has no trail.",
        "Give --trail TRAIL, or commit the file that `fava-tui init` writes.",
        code="no_project",
    )


def _added(code: CodeRepository, span: Span, bound: Bound) -> list[Occurrence]:
    hits = forbidden.added_by(span.sides, bound)
    return forbidden.without(hits, _dismissed(code, span, bound)) if hits else []


def _dismissed(code: CodeRepository, span: Span, bound: Bound) -> Iterator[Occurrence]:
    base, tip, _ = span
    for violation in bound.record.violations:
        commit = code.resolve(violation.commit) if Outcome.of(violation) is Outcome.DISMISSED else None
        if commit and tip and code.contains(tip, commit) and not (base and code.contains(base, commit)):
            yield from forbidden.added_by(forbidden.sides_of(code, code.commit(commit)), bound)
