"""Telling what a commit did from the files that it changed, whoever wrote it."""

import re

from store.base.progress import Progress, tracked
from store.base.text import one_line, shortened
from store.git.repository import Commit
from store.index.loader import RecordLoader
from store.index.versions import Pair, pairs, record_changes
from store.records.operation import Action, Change, Message, Operation, Source
from store.records.record import HELD_FOR, REPLACES, REVISES, Record, Status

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
_VERDICTS = (
    Action.QUARANTINE,
    Action.ADVISE,
    Action.APPROVE,
    Action.REJECT,
    Action.REVIEW_FAILED,
    Action.REPEAL,
)
_RANK = {action: rank for rank, action in enumerate(Action)}


def source_of(commit: Commit, message: Message | None) -> Source:
    if message:
        return Source.FAVA_TUI
    return Source.FAVA_TRAILS if commit.email in _FAVA_TRAILS_AUTHORS else Source.HAND


def describe(
    loader: RecordLoader, commit: Commit, progress: Progress | None
) -> tuple[Operation, list[tuple[Change, Pair]]]:
    steps = _steps(loader, commit, progress)
    action = steps[0][0].action if steps else Action.MERGE if commit.parents[1:] else Action.SET_UP
    before, record = steps[0][1].records if steps else (None, None)
    review = record.review if record and action in _VERDICTS else None
    decided_by = review.kind if review and (not before or review != before.review) else None
    actor, role, reason, label, undoes = commit.author, None, None, None, None
    message = Message.parse(commit.message)
    source = source_of(commit, message)
    if message:
        is_a_hold = message.action is Action.REPEAL and action is Action.QUARANTINE
        action, role, reason = action if is_a_hold else message.action, message.role, message.reason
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
        changes=tuple(change for change, _ in steps),
    )
    return operation, steps


def _steps(loader: RecordLoader, commit: Commit, progress: Progress | None) -> list[tuple[Change, Pair]]:
    """One step a record, the most telling first. A merge has only those that none of its parents made."""
    first, *others = commit.parents or (None,)
    files = [
        change
        for change in record_changes(loader, first, commit.id)
        if all(loader.repository.blob_at(parent, change.path) != change.new for parent in others)
    ]
    found = pairs(loader, tracked(files, "Reading a large commit", progress))
    damaged = {path for path, _, new in files if new} - {pair.after.path for pair in found if pair.after}
    steps = []
    for pair in found:
        (record, path, _), (old, new) = pair.latest, pair.records
        action = _action(old, new) if new else Action.DAMAGE if path in damaged else Action.DELETE
        versions = (each.version if each else None for each in pair)
        steps.append((Change(record.id, record.trail, action, record.title, *versions), pair))
    return sorted(steps, key=lambda step: (_RANK[step[0].action], step[1].latest.path))


def _action(old: Record | None, new: Record) -> Action:
    if old is None and new.status in (Status.DRAFT, Status.PROPOSED):
        return {REPLACES: Action.SUPERSEDE, REVISES: Action.REVISE}.get(new.origin, Action.SAVE)
    if new.review and HELD_FOR in new.review.details and not (old and new.review in old.reviews):
        return Action.QUARANTINE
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
