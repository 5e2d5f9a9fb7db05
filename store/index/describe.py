"""Telling what a commit did from the files that it changed, whoever wrote it."""

import re
from typing import NamedTuple

from store.base.text import one_line, shortened
from store.git.repository import Blob, Commit, FileChange
from store.index.loader import RecordLoader
from store.records.header import MalformedError
from store.records.operation import Action, Change, Message, Operation, Source, Version
from store.records.record import REPLACES, REVISES, Record, Status

_FAVA_TRAILS_AUTHORS = ("fava@machine-wisdom.ai", "JJ_EMPTY_STRING")
# The only place where FAVA Trails keeps the reason for a supersession.
_FAVA_TRAILS_REASON = re.compile(r"Propose replacement \S+ for \S+: (.*)", re.DOTALL)
_ACTION_OF_STATUS = {
    Status.APPROVED: Action.APPROVE,
    Status.REJECTED: Action.REJECT,
    Status.ERROR: Action.REVIEW_FAILED,
    Status.TOMBSTONED: Action.REPEAL,
    Status.PROPOSED: Action.PROPOSE,
    Status.DRAFT: Action.EDIT,
    Status.NOTE: Action.NOTE,
}
_VERDICTS = (Action.ADVISE, Action.APPROVE, Action.REJECT, Action.REVIEW_FAILED, Action.REPEAL)
_RANK = {action: rank for rank, action in enumerate(Action)}


class Step(NamedTuple):
    """A change, with the record on each side of it."""

    change: Change
    before: Record | None
    after: Record | None


class _Read(NamedTuple):
    version: Version
    record: Record


def source_of(commit: Commit, message: Message | None) -> Source:
    if message:
        return Source.FAVA_TUI
    return Source.FAVA_TRAILS if commit.email in _FAVA_TRAILS_AUTHORS else Source.HAND


def describe(loader: RecordLoader, commit: Commit) -> tuple[Operation, list[Step]]:
    steps = _steps(loader, _files_changed(loader, commit))
    lead = steps[0] if steps else None
    record = lead and lead.after
    review = record.review if record and lead and lead.change.action in _VERDICTS else None
    decided_by = (
        review.kind if review and lead and (not lead.before or review != lead.before.review) else None
    )
    actor, role, reason, label, undoes = commit.author, None, None, None, None
    action = lead.change.action if lead else Action.MERGE if commit.parents[1:] else Action.SET_UP
    message = Message.parse(commit.message)
    source = source_of(commit, message)
    if message:
        action, role, reason = message.action, message.role, message.reason
        decided_by = decided_by if role else None
        label, undoes = message.label, message.undoes
    elif source is Source.FAVA_TRAILS:
        actor = "FAVA Trails"
        if review and decided_by:
            actor, reason = review.reviewer_name, review.reasoning
            role = "operator" if review.by_person else "reviewer"
        elif record and action not in _VERDICTS:
            actor, role = record.author, "agent"
            stated = _FAVA_TRAILS_REASON.match(commit.message.strip())
            reason = stated[1] if stated else None
    else:
        reason = commit.message.strip()
    operation = Operation(
        commit=commit.id,
        at=commit.at,
        actor=actor,
        role=role,
        action=action,
        source=source,
        subject=shortened(one_line(commit.message.strip().partition("\n")[0]), 200),
        reason=reason or None,
        decided_by=decided_by,
        label=label,
        undoes=undoes,
        is_answer=bool(message and (message.settles or message.undoes)),
        via=message.via if message else None,
        changes=tuple(step.change for step in steps),
    )
    return operation, steps


def _files_changed(loader: RecordLoader, commit: Commit) -> list[FileChange]:
    """For a merge, only what it made itself: the rest is told by the commits that it joins."""
    repository = loader.repository
    first, *others = commit.parents or (None,)
    return [
        change
        for change in repository.changes(first, commit.id)
        if loader.layout.record_place(change.path)
        and all(repository.blob_at(parent, change.path) != change.new for parent in others)
    ]


def _steps(loader: RecordLoader, files: list[FileChange]) -> list[Step]:
    """One step a record, the most telling first. A record that moved is matched up by its id."""
    before = [read for path, old, _ in files if (read := _read(loader, path, old))]
    after = [read for path, _, new in files if (read := _read(loader, path, new))]
    damaged = {path for path, _, new in files if new} - {read.version.path for read in after}
    unmatched: dict[str, list[_Read]] = {}
    for read in before:
        unmatched.setdefault(read.record.id, []).append(read)
    steps = []
    for new in after:
        copies = unmatched.get(new.record.id)
        old = copies.pop(0) if copies else None
        steps.append(_step(_action(old.record if old else None, new.record), old, new))
    for old in (read for copies in unmatched.values() for read in copies):
        steps.append(_step(Action.DAMAGE if old.version.path in damaged else Action.DELETE, old, None))
    return sorted(steps, key=lambda step: _RANK[step.change.action])


def _step(action: Action, old: _Read | None, new: _Read | None) -> Step:
    latest = new or old
    assert latest is not None
    record = latest.record
    before, after = (old.version if old else None), (new.version if new else None)
    change = Change(record.id, record.trail, action, record.title, before, after)
    return Step(change, old.record if old else None, new.record if new else None)


def _read(loader: RecordLoader, path: str, blob: Blob | None) -> _Read | None:
    place = loader.layout.place(path)
    try:
        return _Read(Version(path, blob.id), loader.read(place, blob)) if blob and place else None
    except MalformedError:
        return None


def _action(old: Record | None, new: Record) -> Action:
    if old is None and new.status in (Status.DRAFT, Status.PROPOSED):
        return {REPLACES: Action.SUPERSEDE, REVISES: Action.REVISE}.get(new.origin, Action.SAVE)
    if old is None or old.status is not new.status:
        repealed_with_its_successor = new.status is Status.TOMBSTONED and new.successor
        return Action.RETIRE if repealed_with_its_successor else _ACTION_OF_STATUS[new.status]
    if old.review != new.review:
        return Action.ADVISE if new.review and new.review.is_advice else _ACTION_OF_STATUS[new.status]
    if new.successor and not old.successor:
        return Action.RETIRE
    if old.violations != new.violations:
        return Action.VIOLATION if len(new.violations) > len(old.violations) else Action.RESOLVE
    if old.requests != new.requests:
        return Action.REQUEST if len(new.requests) > len(old.requests) else Action.DECLINE
    if old.path != new.path:
        return Action.MOVE
    return Action.UPDATE if new.state.pending or new.status is Status.NOTE else Action.EDIT
