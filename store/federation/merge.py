"""The files of a merge commit. Records are matched by id, since a verdict moves a record's file."""

from collections import Counter
from collections.abc import Iterable

from store.base.progress import Progress, tracked
from store.federation import file_merge, record_merge
from store.git import walk
from store.git.commits import Authorship, Files, build_commit
from store.git.repository import Blob, FileChange
from store.index import commit_check
from store.index.loader import RecordLoader
from store.index.versions import Pair, pairs, stored
from store.records import codec
from store.records.record import Record
from store.rules import corrections, withdrawal


def merged_files(loader: RecordLoader, ours: str, theirs: str, progress: Progress) -> Files:
    """Return the files that a merge of `theirs` must change in our tree."""
    repository = loader.repository
    base = _base(loader, ours, theirs, progress)
    our_files, their_files = (
        {change.path: change for change in repository.changes(base, tip)} for tip in (ours, theirs)
    )
    our_edits, their_edits = (_edits(loader, side.values(), progress) for side in (our_files, their_files))
    merged = {each: edit.after.record for each, edit in (our_edits | their_edits).items() if edit.after}
    files: dict[str, bytes | Blob | None] = {}
    settled: set[str] = set()
    for record_id in our_edits.keys() & their_edits.keys():
        our_edit, their_edit = our_edits[record_id], their_edits[record_id]
        paths = {each.path for each in (*our_edit, *their_edit) if each}
        merged.pop(record_id, None)
        # A side that damaged the file has not deleted it; that is left to the merge by lines.
        if not any(
            _is_damaged(loader, side.get(path)) for side in (our_files, their_files) for path in paths
        ):
            records, joined = _joined(loader, our_edit, their_edit)
            merged |= {record.id: record for record in records}
            files |= dict.fromkeys(paths) | joined
            settled |= paths
    for path, (_, old, new) in their_files.items():
        if path in settled or (path in our_files and our_files[path].new == new):
            continue
        files |= (
            file_merge.join(repository, path, old, our_files[path].new, new)
            if path in our_files
            else {path: new}
        )
    corrected = corrections.corrections(
        merged,
        commit_check.work_between(loader, base, ours, our_edits),
        commit_check.work_between(loader, base, theirs, their_edits),
    )
    files |= {record.path or loader.layout.path_for(record): codec.encode(record) for record in corrected}
    return file_merge.without_clashes(files, our_files)


def _base(loader: RecordLoader, ours: str, theirs: str, progress: Progress) -> str | None:
    """Several bases are merged into one, as Git does. Against just one, an undo could pass for no change."""
    base, *others = walk.merge_bases(loader.repository, ours, theirs) or [""]
    for other in others:
        by = Authorship("fava-tui", loader.repository.commit(other).at, "Common base")
        base = build_commit(loader.repository, base, merged_files(loader, base, other, progress), by, other)
    return base or None


def _joined(
    loader: RecordLoader, ours: Pair, theirs: Pair
) -> tuple[list[Record], dict[str, bytes | Blob | None]]:
    one, other, base = ours.after, theirs.after, ours.before or theirs.before
    if one is None or other is None or one == other:
        survivor = one or other
        # Work on a record outweighs its removal. But the removal of an approved one is the undoing of a
        # verdict, and gives way only to another verdict.
        if survivor is None or (
            one != other
            and base
            and base.record.was_approved
            and not withdrawal.has_moved_on(base.record, survivor.record)
        ):
            return [], {}
        return [survivor.record], {survivor.path: survivor.blob}
    records = record_merge.join(base and base.record, base and base.blob.id, one.record, other.record)
    # A file that needs no change keeps its bytes, which a person may have formatted.
    unchanged = {
        each.record.path: each.blob
        for each in sorted((one, other), key=lambda each: each.blob)
        if each.record == records[0]
    }
    return records, {
        loader.layout.path_for(record): unchanged.get(record.path) or codec.encode(record)
        for record in records
    }


def _edits(loader: RecordLoader, changes: Iterable[FileChange], progress: Progress) -> dict[str, Pair]:
    found = pairs(loader, tracked(list(changes), "Merging records", progress))
    # Files that share an id cannot be told apart, and are merged by their paths.
    claims = Counter(pair.latest.record.id for pair in found)
    return {pair.latest.record.id: pair for pair in found if claims[pair.latest.record.id] == 1}


def _is_damaged(loader: RecordLoader, change: FileChange | None) -> bool:
    return change is not None and change.new is not None and stored(loader, change.path, change.new) is None
