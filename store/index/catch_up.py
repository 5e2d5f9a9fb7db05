"""Moving the record index from the commit it reflects to another, by what differs between them."""

import json
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from store.base.progress import Progress, tracked
from store.git.repository import Blob, FileChange
from store.index import descent, first_build, rows, setbacks, text_index
from store.index.database import Connection
from store.index.loader import RecordLoader
from store.index.signature_check import Judge, SignatureCheck, SignedState, Signers
from store.index.team import mended, overlay
from store.index.team.acts import Did
from store.index.team.state import TeamState
from store.records.layout import Place
from store.records.record import REPLACES, Record

# The only records whose marks depend on others.
_LINKED = "SELECT id FROM records WHERE successor_id IS NOT NULL OR row IN (SELECT row FROM links)"


class Signed(NamedTuple):
    """On a machine that requires signatures, how to tell which approvals count."""

    signature_check: SignatureCheck
    signers: Signers


def advance(
    db: Connection,
    loader: RecordLoader,
    old: str | None,
    new: str,
    progress: Progress | None,
    signed: Signed | None,
    team: TeamState | None = None,
) -> None:
    repository, layout = loader.repository, loader.layout
    # The commit whose files have their rows. After the steps of a first build, that is all that they have.
    filed = old or first_build.take_commit(db)
    if filed and not repository.has(filed):
        _empty(db)
        old = filed = None
    changes, judge = repository.changes(filed, new), judge_for(signed, team, whole=filed is None)
    if signed:
        ids = signed.signature_check.touched_between(filed, new) if filed else None
        changes += _unchanged_files_of(db, ids or (), {change.path for change in changes})
    if team:
        true_files, lifted = overlay.lifted(db, team)
        to_rule_on = lifted | overlay.ids_to_rule_on(db, team, old)
        changes = list({each.path: each for each in (*changes, *true_files)}.values())
        changes += _unchanged_files_of(db, to_rule_on, {change.path for change in changes})
    placed = [(place, change) for change in changes if (place := layout.place(change.path))]
    files = [(place, change) for place, change in placed if place.holds_record]
    touched_ids = _replace_files(db, loader, files, judge, progress)
    if filed and not old:
        touched_ids |= {each for (each,) in db.execute("SELECT id FROM records" if team else _LINKED)}
    if team:
        laid = overlay.lay(db, team, touched_ids | to_rule_on, progress)
        ruled = [(place, change) for change in laid.changes if (place := layout.record_place(change.path))]
        touched_ids |= _replace_files(db, loader, ruled, partial(_as_ruled, laid, judge), progress)
        placed += ruled
    touched_ids |= setbacks.advance(db, loader, old, new, touched_ids, progress, team)
    _mark_served(db, touched_ids)
    _mark_forks(db, touched_ids)
    for trail in {place.trail for place, _ in placed}:
        is_kept = team and db.execute("SELECT 1 FROM records WHERE trail = ?", (trail,)).fetchone()
        if is_kept or repository.exists_at(new, layout.thoughts_folder(trail)):
            db.execute("INSERT OR IGNORE INTO trails VALUES (?)", (trail,))
        else:
            db.execute("DELETE FROM trails WHERE name = ?", (trail,))


def judge_for(signed: Signed | None, team: TeamState | None, *, whole: bool) -> Judge | None:
    judge = signed and signed.signature_check.judge(signed.signers, whole=whole)
    return _only_for_adopted(team, judge) if team and judge else judge


def _only_for_adopted(team: TeamState, judge: Judge) -> Judge:
    """Since the policy, the team's keys count and not those in this machine's allowed-signers file."""

    def judged(record: Record) -> SignedState:
        is_voted_on = any(each.did is Did.VOTE for each in team.acts(record.id))
        return SignedState.STANDS if is_voted_on else judge(record)

    return judged


def _as_ruled(laid: overlay.Overlay, judge: Judge | None, record: Record) -> SignedState:
    ruling = laid.rulings[record.id.lower()]
    if not ruling.stands or (judge and judge(record) is SignedState.NOT):
        return SignedState.NOT
    return SignedState.RETIRED if ruling.retired else SignedState.STANDS


def _empty(db: Connection) -> None:
    for table in ("records", "links", "trails", "damaged", *setbacks.TABLES, *descent.TABLES, *mended.TABLES):
        db.execute(f"DELETE FROM {table}")
    text_index.empty(db)


def _replace_files(
    db: Connection,
    loader: RecordLoader,
    files: list[tuple[Place, FileChange]],
    judge: Judge | None,
    progress: Progress | None,
) -> set[str]:
    """Returns the ids touched. Most commits keep a record's text, which then keeps its row and its words."""
    leaving: dict[str, list[int]] = defaultdict(list)
    for place, change in files:
        for row, record_id in _vacate(db, place.path) if change.old else ():
            leaving[record_id].append(row)
    touched, texts = set(leaving), text_index.TextWriter(db)
    for place, change in tracked(files, "Indexing records", progress):
        found = change.new and rows.read(loader, place, change.new)
        if isinstance(found, rows.Damaged):
            rows.add_damaged(db, found)
        elif found:
            touched.add(found.record.id)
            free = leaving.get(found.record.id, [])
            is_new = not (free and text_index.is_unchanged(db, free[-1], found.record))
            row = texts.add(text_index.text_of(found.record)) if is_new else free.pop()
            rows.add(db, row, found.judged(judge), is_new=is_new)
    texts.finish()
    for row in (row for free in leaving.values() for row in free):
        db.execute("DELETE FROM records WHERE row = ?", (row,))
        text_index.remove(db, row)
        descent.remove(db, row)
    return touched


def _vacate(db: Connection, path: str) -> list[tuple[int, str]]:
    """Free the path. The row stays for now, so that no new record is given its number."""
    db.execute("DELETE FROM damaged WHERE path = ?", (path,))
    held = db.execute("UPDATE records SET path = row WHERE path = ? RETURNING row, id", (path,)).fetchall()
    for row, _ in held:
        db.execute("DELETE FROM links WHERE row = ?", (row,))
        descent.vacate(db, row)
    return held


def _unchanged_files_of(db: Connection, ids: Iterable[str], changed: set[str]) -> list[FileChange]:
    found = db.execute(
        "SELECT path, blob FROM records WHERE id IN (SELECT value FROM json_each(?))",
        (json.dumps(list(ids)),),
    )
    return [
        FileChange(path, file := Blob(blob, 0o100644), file) for path, blob in found if path not in changed
    ]


def _mark_served(db: Connection, ids: Iterable[str]) -> None:
    """Work out again, for these records and those that they replace, which are superseded or revived."""
    affected = """
        WITH given (id) AS (SELECT value FROM json_each(:ids))
        SELECT row FROM records WHERE id IN given
        UNION SELECT row FROM records WHERE successor_id IN given
        UNION SELECT row FROM records WHERE replaced_by IN given
        UNION SELECT earlier.row FROM records AS later CROSS JOIN links ON links.row = later.row
            CROSS JOIN records AS earlier ON earlier.id = target_id
            WHERE later.id IN given AND kind = :replaces
    """
    names = {"ids": json.dumps(list(ids)), "replaces": REPLACES}
    names["rows"] = json.dumps([row for (row,) in db.execute(affected, names)])
    listed = "row IN (SELECT value FROM json_each(:rows))"
    # Each statement passes over the rows that it would leave as they are, which in a first build is most.
    db.execute(
        f"""
        UPDATE records SET replaced_by = NULL, superseded = stays_retired OR (
            SELECT count(*) = 1 AND max(successor.was_approved) FROM records AS successor
            INDEXED BY records_by_id
            WHERE successor.id = records.successor_id AND successor.row != records.row
              AND successor.trail = coalesce(records.successor_trail, successor.trail)
        ) OR EXISTS (SELECT 1 FROM setbacks WHERE record_id = records.successor_id AND retires)
        WHERE {listed} AND (successor_id IS NOT NULL OR superseded)
        """,
        names,
    )
    replacing = """
        FROM links INDEXED BY links_by_target CROSS JOIN records AS later USING (row)
        WHERE target_id = records.id AND kind = :replaces AND later.retires_others AND later.id != records.id
    """
    claims_approval = "+status IN ('approved', 'revived')"
    db.execute(
        f"""
        UPDATE records SET superseded = 1, replaced_by = (SELECT min(later.id) {replacing})
        WHERE {listed} AND {claims_approval} AND NOT superseded AND EXISTS (SELECT 1 {replacing})
        """,
        names,
    )
    status = "iif(id IN (SELECT holder_id FROM setbacks WHERE open), 'revived', 'approved')"
    db.execute(
        f"UPDATE records SET status = {status} WHERE {listed} AND {claims_approval} AND status != {status}",
        names,
    )


def _mark_forks(db: Connection, ids: Iterable[str]) -> None:
    db.execute(
        """
        UPDATE records SET forked = EXISTS (
            SELECT 1 FROM links CROSS JOIN records AS predecessor INDEXED BY records_by_id
            WHERE links.row = records.row AND kind = :replaces AND predecessor.id = target_id
              AND coalesce(predecessor.replaced_by, predecessor.successor_id) != records.id
        )
        WHERE was_approved AND origin = :replaces AND row IN (
            SELECT row FROM records WHERE id IN (SELECT value FROM json_each(:ids))
            UNION SELECT row FROM links WHERE target_id IN (SELECT value FROM json_each(:ids))
            UNION SELECT rival.row FROM records AS later CROSS JOIN links AS own ON own.row = later.row
                CROSS JOIN links AS rival ON rival.target_id = own.target_id
                WHERE later.id IN (SELECT value FROM json_each(:ids)) AND own.kind = :replaces
        )
        """,
        {"ids": json.dumps(list(ids)), "replaces": REPLACES},
    )
