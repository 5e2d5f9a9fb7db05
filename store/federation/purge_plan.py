"""What a purge would erase, and what it would leave."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from store.audit.history import History
from store.base.text import fingerprint
from store.engine import Engine
from store.federation import purge_marks
from store.git import rewrite, signing
from store.git.remote import Remote
from store.index.history_index import Criteria
from store.index.selection import Selection
from store.index.snapshot import Snapshot
from store.records import codec
from store.records.record import Record
from store.records.reviews import with_review
from store.rules.visibility import EVERYTHING

PURGED = "[purged]"
_SECRET_LIKE = re.compile(r"[^\s\"'`,;]{11,}\w")


@dataclass(frozen=True, slots=True, kw_only=True)
class PurgePlan:
    """`records` are the one named and its copies. `relatives` may quote it, and are left."""

    records: tuple[Record, ...]
    relatives: tuple[str, ...]
    # The first commits that hold the text; none if it has been purged already.
    roots: tuple[str, ...]
    commits_rewritten: int
    signatures_dropped: tuple[str, ...]
    out_of_reach: tuple[str, ...]
    force_push: str | None

    @property
    def ids(self) -> list[str]:
        return [record.id for record in self.records]


def plan(engine: Engine, reference: str) -> PurgePlan:
    """Work out what a purge would erase. The record is found in history, as its save may have been undone."""
    history, repository = History(engine), engine.repository
    versions = [each.record for each in history.texts(history.full_id(reference))]
    records, relatives = engine.read(lambda snapshot: _affected(snapshot, versions))
    _, holding = blank_versions(engine, [record.id for record in records])
    roots = sorted(
        each for each in holding if not any(repository.contains(each, other) for other in holding - {each})
    )
    tip, remote = engine.tip(), Remote.of(repository)
    rewritten = {
        commit
        for root in roots
        if repository.contains(tip, root)
        for commit in (root, *repository.commits_between(root, tip))
    }
    return PurgePlan(
        records=records,
        relatives=relatives,
        roots=tuple(roots),
        commits_rewritten=len(rewritten),
        signatures_dropped=tuple(
            sorted(commit for commit in rewritten if signing.is_signed(repository, commit))
        ),
        out_of_reach=tuple(_out_of_reach(engine, remote, roots)),
        force_push=purge_marks.force_push_command(remote) if remote else None,
    )


def blank_versions(engine: Engine, ids: Collection[str]) -> tuple[dict[str, str], set[str]]:
    """Return the replacement for each blob that is not blank yet, and the commits that wrote those blobs."""
    operations = engine.history.read(lambda timeline: timeline.newest_first(Criteria(record_ids=ids)))
    changes = [change for each in operations for change in each.changes if change.record_id in ids]
    names = {change.after.path.rpartition("/")[2] for change in changes if change.after}
    blanked, commits = {}, set()
    for commit, path, blob in rewrite.versions_on_any_ref(engine.repository, names):
        version = engine.loader.read_if_sound(path, blob)
        blank = codec.encode(_blank(version)) if version else f"---\n{PURGED}".encode()
        if (version is None or version.id in ids) and blank != engine.repository.read(blob):
            blanked[blob] = blank.decode()
            commits.add(commit)
    return blanked, commits


def _affected(snapshot: Snapshot, versions: list[Record]) -> tuple[tuple[Record, ...], tuple[str, ...]]:
    named, texts = versions[-1], {version.content for version in versions} - {PURGED}
    copies = [
        snapshot.load(each)
        for text in texts
        for each in snapshot.oldest_first(Selection(EVERYTHING, fingerprint=fingerprint(text)))
    ]
    # Of several texts only one may be the leak, so an approved record that equals one is named, not erased.
    erased = {named.id: named} | {
        each.id: each for each in copies if len(texts) == 1 or not each.was_approved
    }
    relatives = [each.id for each in copies] + [each.id for each in snapshot.family(named.id)]
    words = {word for text in texts for word in _SECRET_LIKE.findall(text) if not word.isalpha()}
    for word in sorted(words, key=len, reverse=True)[:20]:
        relatives += [each.id for each in snapshot.oldest_first(Selection(EVERYTHING, substrings=[word]), 20)]
    return tuple(erased.values()), tuple(each for each in dict.fromkeys(relatives) if each not in erased)


def _out_of_reach(engine: Engine, remote: Remote | None, roots: Collection[str]) -> list[str]:
    repository = engine.repository
    places = ["other clones and backups", "whatever agents or a reviewing model were sent", "exported files"]
    if remote:
        places.append(f"the remote, {remote.url}, until you force-push, and its host's caches")
        others = [
            name
            for name in rewrite.refs_containing(repository, roots)
            if not name.endswith((f"/{remote.branch}", "/HEAD"))
        ]
        if pushable := [
            name for name in others if name.startswith(("refs/heads/", "refs/tags/", "refs/remotes/"))
        ]:
            places.append(
                f"the remote's own {', '.join(pushable[:10])}, which you must delete there if it has them"
            )
    if repository.work_dir and (repository.work_dir / ".jj").exists():
        places.append("jj's own log in .jj, which you must delete")
    return places


def _blank(record: Record) -> Record:
    """Keep only the author, the time and the outcome. Verdicts get the new digest, so `verify` passes."""
    kept = (
        "id",
        "trail",
        "namespace",
        "author",
        "created_at",
        "status",
        "source_type",
        "predecessors",
        "successor",
    )
    blank = Record(content=PURGED, **{name: getattr(record, name) for name in kept})
    for review in record.reviews:
        details = {"advice": PURGED} if review.is_advice else {}
        blank = with_review(blank, replace(review, reasoning=PURGED, digest=blank.digest, details=details))
    return blank
