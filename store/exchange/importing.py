"""An import from end to end: read a source, then stage what is new in it as one batch."""

import re
from dataclasses import replace
from pathlib import Path

from store.base import trails
from store.base.progress import tracked
from store.base.secrets import redacted
from store.base.text import quoted
from store.errors import InvalidInputError, NotFoundError
from store.exchange import catalog, earlier_imports
from store.exchange.batch_builder import BatchBuilder
from store.exchange.items import Parsed
from store.exchange.terms import ImportPlan, ImportReport, SourceKind
from store.index import lookup
from store.records.operation import Action
from store.settings.projects import find_project
from store.writing.transaction import Transaction

_HOLD_MANY_PROJECTS = (SourceKind.CLAUDE_MEM, SourceKind.ENGRAM)


def read(
    source: SourceKind, path: Path | None = None, *, trail: str | None = None, project: str | None = None
) -> ImportPlan:
    """Read a source, by default from its usual place. With `project`, keep only that project's items."""
    path = catalog.locate(source, path, find_project().root)
    reading = catalog.read(source, path)
    if not reading.items and not reading.skipped and path.is_dir():
        raise NotFoundError(f"Found nothing for the source {source} under {path}.", "Name the file itself.")
    projects = sorted({item.details.project for item in reading.items if item.details.project})
    names = ", ".join(map(quoted, projects[:8])) + ", …" * (len(projects) > 8)
    if project is not None:
        _keep_only(project, reading, names)
    elif source in _HOLD_MANY_PROJECTS and len(projects) > 1:
        reading.note(path.name, f"it mixes the projects {names}; --project takes one")
    target = trails.checked(trail) if trail is not None else _default_trail(path)
    return ImportPlan(source=source, path=path, trail=target, keep_trails=trail is None, reading=reading)


def prepare(transaction: Transaction, plan: ImportPlan) -> ImportReport:
    """Work out the records that the import would add, without staging them."""
    reading = plan.reading
    report = Parsed(skipped=list(reading.skipped), notes=list(reading.notes))
    trail = lookup.trail_to_write(transaction.snapshot, plan.trail)
    records = BatchBuilder(transaction, plan.source, report).records(
        reading.items, trail, keep_trails=plan.keep_trails
    )
    earlier_imports.note(transaction.snapshot, plan, trail, report)
    return ImportReport(
        batch=None, records=records, skipped=report.skipped, notes=list(dict.fromkeys(report.notes))
    )


def stage(transaction: Transaction, plan: ImportPlan) -> ImportReport:
    report = prepare(transaction, plan)
    records = list(map(transaction.put, tracked(report.records, "Importing", transaction.context.report)))
    if not records or records[0].provenance is None:
        return report
    batch = records[0].provenance.batch
    reason = f"Batch {batch}, from {plan.source} at {redacted(plan.path.name)}."
    transaction.describe(Action.IMPORT, records, reason)
    return replace(report, batch=batch, records=records)


def _keep_only(project: str, reading: Parsed, names: str) -> None:
    wanted = [item for item in reading.items if (item.details.project or "").lower() == project.lower()]
    if not wanted:
        raise InvalidInputError(
            f"Nothing in the source is from the project {quoted(project)}.",
            f"Use one of: {names}." if names else "Leave --project out.",
        )
    kept = {item.key for item in wanted}
    for item in reading.items:
        if item.key not in kept:
            reading.skip(item.source, "from another project")
    reading.items = wanted


def _default_trail(path: Path) -> str:
    """Return the trail of the source's project, else of the current one, or else make one of its name."""
    around = find_project(path if path.is_dir() else path.parent)
    is_repository = (around.root / ".git").exists() and around.root != Path.home()
    project = around if around.trail or is_repository else find_project()
    name = re.sub(r"[^A-Za-z0-9_]+", "-", project.root.name).strip("-_").lower()
    return trails.checked(project.trail or (name if name not in ("", "thoughts") else "imported"))
