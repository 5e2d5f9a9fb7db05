"""Reading one commit for the verdicts that it went against, and for the approvals that it undid."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from store.base.text import fingerprint
from store.git import walk
from store.git.repository import Commit, FileChange
from store.index.loader import RecordLoader
from store.index.versions import Pair, Stored, by_id, pairs, record_changes, record_of
from store.records.operation import Action, Message, Source
from store.records.record import Record
from store.rules import withdrawal
from store.rules.corrections import MachineWork, approvals_for_a_person, approvals_in_dispute
from store.rules.withdrawal import Setback
from store.settings.policies import newly_needs_a_person


class Detected(NamedTuple):
    setback: Setback
    record_id: str
    # The version with the verdict that was gone against, and the version that the commit left.
    lost: Stored | None
    left: Stored | None


def changed_by(loader: RecordLoader, commit: Commit) -> list[Pair]:
    return pairs(loader, record_changes(loader, next(iter(commit.parents), None), commit.id))


def work_between(
    loader: RecordLoader, base: str | None, tip: str, changes: Mapping[str, Pair]
) -> MachineWork:
    repository = loader.repository
    undone = [
        pair.before.record
        for commit in map(repository.commit, repository.commits_between(base, tip))
        if (message := Message.parse(commit.message)) and message.action in (Action.UNDO, Action.ROLLBACK)
        for pair in changed_by(loader, commit)
        if pair.before and withdrawal.loses_approval(*pair.records)
    ]
    return MachineWork(
        {key: pair.records for key, pair in changes.items()},
        undone,
        partial(newly_needs_a_person, repository, loader.layout, base, tip),
    )


def setbacks_in_merge(loader: RecordLoader, commit: Commit, source: Source) -> Iterator[Detected]:
    for side in commit.parents:
        others = [each for each in commit.parents if each != side]
        found = [list(_against_one_side(loader, source, side, other, commit.id)) for other in others]
        # Of several other parents, one that accounts for a change is enough.
        yield from (each for each in next(iter(found), ()) if all(each in rest for rest in found[1:]))


def _against_one_side(
    loader: RecordLoader, source: Source, side: str, other: str, merge: str
) -> Iterator[Detected]:
    bases = walk.merge_bases(loader.repository, side, other)
    base = bases[0] if bases else None
    # What the other bases add is common to both sides too.
    common = [
        change
        for each in bases[1:]
        for change in record_changes(loader, loader.repository.merge_base(bases[0], each), each)
    ]
    own, theirs, made = (
        record_changes(loader, old, new) for old, new in ((base, side), (base, other), (side, merge))
    )
    # Only a record that both sides changed, or that the merge did not simply take over, can have lost.
    brought = set(theirs)
    doubtful = (
        (_names(own) & _names(theirs)) | _names(each for each in made if each not in brought) | _names(common)
    )
    on_side, on_other, in_merge, shared = (
        by_id(loader, [each for each in changes if _name(each) in doubtful])
        for changes in (own, theirs, made, common)
    )
    for record_id in sorted({*on_side, *in_merge}):
        ours = on_side[record_id].after if record_id in on_side else in_merge[record_id].before
        earlier = on_side[record_id].before if record_id in on_side else ours
        rival = on_other[record_id].after if record_id in on_other else earlier
        merged = in_merge[record_id].after if record_id in in_merge else ours
        if record_id in shared and withdrawal.has_moved_on(*shared[record_id].records):
            earlier = shared[record_id].after
        if setback := withdrawal.setback_in_merge(source, *map(record_of, (earlier, ours, rival, merged))):
            yield Detected(setback, record_id, ours, merged)
        withdrew = withdrawal.has_withdrawn(record_of(earlier), record_of(ours))
        if withdrew and rival and (moved := _successor_with_same_text(loader, rival.record, made)):
            yield Detected(Setback.COPIED, moved.record.id, ours, moved)
    if source is not Source.FAVA_TUI:
        # A sync has sent these back to the queue already.
        brought_in = {each: pair.after for each, pair in by_id(loader, made).items() if pair.after}
        one = work_between(loader, base, other, by_id(loader, theirs))
        rest = work_between(loader, base, side, by_id(loader, own))
        records = {each: found.record for each, found in brought_in.items()}
        for record_id, _ in approvals_for_a_person(records, one, rest):
            yield Detected(Setback.OVERRULED, record_id, None, brought_in[record_id])
        for record_id in approvals_in_dispute(records, one, rest):
            yield Detected(Setback.COPIED, record_id, None, brought_in[record_id])


def _successor_with_same_text(
    loader: RecordLoader, record: Record, changes: list[FileChange]
) -> Stored | None:
    if record.successor is None:
        return None
    named = by_id(loader, [each for each in changes if _name(each) == f"{record.successor.id}.md"])
    successor = named[record.successor.id].after if record.successor.id in named else None
    is_same = successor and fingerprint(successor.record.content) == fingerprint(record.content)
    return successor if is_same else None


def _name(change: FileChange) -> str:
    return change.path.rpartition("/")[2]


def _names(changes: Iterable[FileChange]) -> set[str]:
    return set(map(_name, changes))
