"""Housekeeping that FAVA Trails also offers: joining duplicates, and removing trails that hold nothing."""

from collections import defaultdict
from collections.abc import Sequence

from store.base import trails
from store.base.actors import Actor
from store.base.text import counted
from store.index.record_index import RecordIndex
from store.index.selection import Selection
from store.index.snapshot import Snapshot
from store.records.operation import Action
from store.records.record import Record
from store.rules.permissions import Permission
from store.rules.visibility import CURRENT
from store.settings.config import committed_settings
from store.settings.keys import TRAIL_POLICY
from store.writing import succession
from store.writing.pipeline import WritePipeline
from store.writing.transaction import Transaction


class Tidy:
    """`scopes` are trails, each with those below it, or globs; none means all."""

    def __init__(self, records: RecordIndex, writes: WritePipeline) -> None:
        self._records = records
        self._writes = writes

    def duplicates(self, scopes: Sequence[str], canonical: Sequence[str] = ()) -> list[list[Record]]:
        """Current records of one trail with the very same text and binding.

        The first of each is to be kept.
        """
        return self._records.read(lambda snapshot: _duplicates(snapshot, scopes, canonical))

    def join_duplicates(
        self, actor: Actor, scopes: Sequence[str], canonical: Sequence[str] = ()
    ) -> list[list[Record]]:
        def rule(work: Transaction) -> list[list[Record]]:
            groups = _duplicates(work.snapshot, scopes, canonical)
            retired = [succession.retire(work, copy, kept) for kept, *copies in groups for copy in copies]
            if retired:
                work.describe(Action.RESOLVE, retired, "Duplicates of records that stay current.")
            return groups

        return self._writes.write(actor, Permission.TIDY, rule)

    def empty_trails(self, scopes: Sequence[str]) -> list[str]:
        """List the trails with no record, note or damaged file, and no settings that anyone chose."""
        return self._records.read(lambda snapshot: list(_empty_trails(snapshot, scopes)))

    def remove_empty_trails(self, actor: Actor, scopes: Sequence[str]) -> list[str]:
        def rule(work: Transaction) -> list[str]:
            empty = _empty_trails(work.snapshot, scopes)
            for path in (path for paths in empty.values() for path in paths):
                work.put_file(path, None)
            work.describe_as(Action.DELETE, f"Remove {counted(len(empty), 'empty trail')}")
            return list(empty)

        return self._writes.write(actor, Permission.TIDY, rule)


def _within(snapshot: Snapshot, scopes: Sequence[str]) -> list[str]:
    known = snapshot.trails()
    return sorted({trail for scope in scopes or [""] for trail in trails.selected(scope, known)})


def _duplicates(snapshot: Snapshot, scopes: Sequence[str], canonical: Sequence[str]) -> list[list[Record]]:
    groups = defaultdict(list)
    for record in map(snapshot.load, snapshot.repeated_texts(Selection(CURRENT, _within(snapshot, scopes)))):
        groups[record.trail, record.content, record.binding].append(record)
    preferred = tuple(each.upper() for each in canonical)
    return [
        sorted(group, key=lambda each: not each.id.upper().endswith(preferred))
        for group in groups.values()
        if group[1:]
    ]


def _empty_trails(snapshot: Snapshot, scopes: Sequence[str]) -> dict[str, list[str]]:
    repository, layout = snapshot.loader.repository, snapshot.loader.layout
    damaged = {place.trail for file in snapshot.damaged() if (place := layout.place(file.path))}
    empty = {}
    for summary in snapshot.trail_summaries(_within(snapshot, scopes)):
        settings_file, *placeholders = layout.scaffold(summary.name)
        policy = (
            TRAIL_POLICY.value_in(committed_settings(repository, snapshot.commit, settings_file))
            if not summary.total
            else None
        )
        if not summary.total and summary.name not in damaged and policy in (None, "llm-oneshot"):
            empty[summary.name] = [
                path for path in (settings_file, *placeholders) if repository.exists_at(snapshot.commit, path)
            ]
    return empty
