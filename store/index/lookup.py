"""From what a caller typed to a record or a trail, without betraying what it may not see."""

from store.base import trails
from store.base.actors import Actor
from store.base.text import quoted
from store.errors import InvalidInputError, NotFoundError
from store.index.selection import Selection
from store.index.snapshot import Snapshot
from store.records.excerpt import Excerpt
from store.records.record import Record
from store.rules.visibility import Visibility

LAST = "last"
_MOST_CANDIDATES = 5
_FILE_ENDINGS = (".md", ".yaml", ".yml")


def find_record(snapshot: Snapshot, grants: Visibility, reference: str, trail: str | None = None) -> Record:
    return snapshot.load(find_excerpt(snapshot, grants, reference, trail))


def find_excerpt(snapshot: Snapshot, grants: Visibility, reference: str, trail: str | None = None) -> Excerpt:
    """Find a record by its id in any trail, or by a part of its id, looking in `trail` first."""
    reference = reference.strip()
    if not reference:
        raise InvalidInputError("The record id is empty.", "Give an id, or its first or last characters.")
    found = _candidates(snapshot, grants, reference, trail)
    if not found:
        raise NotFoundError(
            "Thought not found in the selected visibility mode.",
            "Check the id by searching for the record; it may have been superseded, or still be a draft.",
            for_person=f"No record has an id that starts or ends with {quoted(reference)}. "
            "Find it with `fava-tui pending` or `fava-tui search --all WORDS`.",
        )
    if len(ids := list(dict.fromkeys(each.id for each in found))) > 1:
        raise InvalidInputError(
            f"{quoted(reference)} fits more than one record.",
            "Give more of the id; its last characters tell records apart.",
            code="ambiguous_id",
            candidates=ids[:_MOST_CANDIDATES],
        )
    return found[0]


def listed_trails(snapshot: Snapshot, actor: Actor) -> list[str]:
    """Return the trails that an actor may list. Agents write the names, so each needs a visible record."""
    return snapshot.trails() if actor.operator else snapshot.trails_holding(snapshot.reach(actor))


def unknown_trail(snapshot: Snapshot, actor: Actor, name: str) -> NotFoundError | None:
    """Return the error for a trail that is missing or holds only what the actor may not see."""
    for trail in trails.named(name, snapshot.trails()):
        if (
            actor.operator
            or snapshot.any(Selection(snapshot.reach(actor), [trail]))
            or (snapshot.was_ever_shared(trail) and snapshot.may_read(actor, trail))
        ):
            return None
    similar = trails.near_misses(trails.checked(name), listed_trails(snapshot, actor))
    return NotFoundError(
        f"{quoted(name)} is an unknown trail: it holds nothing that you can see.",
        f"Did you mean {' or '.join(map(quoted, similar))}?"
        if similar
        else "List the trails to see what exists.",
        code="unknown_trail",
        candidates=similar,
    )


def trail_to_write(snapshot: Snapshot, name: str) -> str:
    """Return the folder that a write under this name goes to, which for an old name is the new one's."""
    return folder_named(snapshot, snapshot.renames.current(trails.checked(name)))


def folder_named(snapshot: Snapshot, name: str) -> str:
    """Return the name in the letter case of the existing folders, so that no second folder is made."""
    repository, folder = snapshot.loader.repository, snapshot.loader.layout.trails_dir
    segments: list[str] = []
    for segment in trails.checked(name).split("/"):
        parent = "/".join((folder, *segments))
        is_there = repository.exists_at(snapshot.commit, f"{parent}/{segment}")
        existing = [segment] if is_there else repository.names_in(snapshot.commit, parent)
        if segment.lower().endswith(_FILE_ENDINGS) and not trails.named(segment, existing):
            raise InvalidInputError(
                f"{quoted(name)} is not a valid trail name: a file in the store may need that name.",
                f"Use a name whose parts do not end in {', '.join(_FILE_ENDINGS)}.",
                code="invalid_trail",
            )
        segments.append(segment if segment in existing else [*trails.named(segment, existing), segment][0])
    return "/".join(segments)


def find_batch(snapshot: Snapshot, reference: str) -> str:
    """Return the newest batch for `last`, or else the only one whose id starts or ends with `reference`."""
    known, part = sorted(snapshot.batches()), reference.strip().lower()
    if not known:
        raise NotFoundError("This store holds no imported records.", "Run `fava-tui import` to find some.")
    if part == LAST:
        return known[-1]
    found = [
        each for each in known if part and part in (each[: len(part)].lower(), each[-len(part) :].lower())
    ]
    if not found:
        raise NotFoundError(f"No batch has the id {quoted(reference)}.", f"The last one is {known[-1]}.")
    if len(found) > 1:
        raise InvalidInputError(
            f"{quoted(reference)} fits more than one batch.",
            "Give more of the id.",
            code="ambiguous_id",
            candidates=found[-5:],
        )
    return found[0]


def _candidates(snapshot: Snapshot, grants: Visibility, reference: str, trail: str | None) -> list[Excerpt]:
    wanted = trails.tidy(trail).lower() if trail else None
    if exact := snapshot.with_ids([reference], grants):
        return sorted(exact, key=lambda each: each.trail.lower() != wanted)
    nearby = Selection(grants, trails=trails.named(wanted, snapshot.trails()) if wanted else ())
    return snapshot.with_id_part(reference, nearby, _MOST_CANDIDATES) or snapshot.with_id_part(
        reference, Selection(grants), _MOST_CANDIDATES
    )
