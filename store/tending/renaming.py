"""Renaming a trail with all below it. If the new name is in use, the two trails become one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from store.base import trails
from store.base.renames import Renames
from store.base.text import fingerprint, quoted
from store.errors import ConflictError, InvalidInputError
from store.index import disagreements, health_facts, lookup
from store.index.filters import trails_under
from store.index.selection import Selection
from store.records.record import Record, State
from store.rules.visibility import EVERYTHING
from store.settings.policies import TrailPolicies
from store.settings.rename_files import RenameFile
from store.tending import restating, trail_settings
from store.writing import succession, verdicts
from store.writing.transaction import Transaction

_MOVING = (State.APPROVED, State.NOTE, *(each for each in State if each.pending))


@dataclass(frozen=True, slots=True, kw_only=True)
class RenamePlan:
    """What a rename would do, for the operator to confirm."""

    old: str
    new: str
    # Each folder with the trail that it goes to.
    trails: dict[str, str]
    is_merge: bool
    records: tuple[Record, ...]
    # What is changed in the settings of the trails that receive, so that none is laxer than its source.
    tightened: tuple[str, ...]
    # Conventions of the trails above, which only the old name will go on bringing.
    conventions_left: int

    def count(self, *states: State) -> int:
        return sum(each.state in states for each in self.records)

    @property
    def approved_by_models(self) -> int:
        return sum(each.state is State.APPROVED and each.decided_by_model for each in self.records)

    @property
    def seen(self) -> dict[str, str]:
        return {each.id: each.digest for each in self.records if each.state is State.APPROVED}


def plan(work: Transaction, old: str, new: str) -> RenamePlan:
    """Work out the rename, and stage the files that are no records."""
    snapshot, renames = work.snapshot, work.snapshot.renames
    old, new = trails.tidy(old), trails.checked(new)
    if not old:
        raise InvalidInputError("No trail was named.", "Give the trail to rename.")
    known = snapshot.trails()
    if not trails.under(old, known):
        trails.refuse_glob(old)
    trails_under(old, known)
    # The name is free again if the trail that was given it is now taking it back.
    takes_back = renames.is_old(new) and renames.current(new).lower() == old.lower()
    is_again = renames.is_old(old) and renames.current(old).lower() == renames.current(new).lower()
    if is_again:
        new = renames.current(new)
    else:
        _refuse_names(renames, old, new, takes_back)
        files = [RenameFile(old, lookup.folder_named(snapshot, new)), *[RenameFile(new, new)] * takes_back]
        for file in files:
            work.put_file(file.path, bytes(file))
        renames = Renames(renames.new_names | {file.old.lower(): file.new for file in files})
    policies = TrailPolicies.of(work.context.settings, work.layout)
    folders = {*trails.under(old, known), *policies.below(old), old}
    going = {
        each: lookup.folder_named(snapshot, renames.current(each))
        for each in sorted(folders)
        if renames.is_old(each)
    }
    if not is_again:
        _refuse_strays(snapshot.renames, renames, folders, old, new)
    listed = snapshot.oldest_first(Selection(EVERYTHING, list(going), _MOVING))
    if is_again and not listed:
        raise ConflictError(
            f"{old} has already been renamed to {new}.", "Nothing is left to move.", code="no_change"
        )
    in_conflict = disagreements.contested(snapshot)
    if contested := [each for each in listed if each.id in in_conflict]:
        raise ConflictError(
            f"Machines disagree on {contested[0].short_id}, in {contested[0].trail}.",
            "Settle that among the conflicts, then rename the trail.",
        )
    in_use = set(known) - {each for each in known if snapshot.renames.is_old(each)}
    above = set(trails.above(old, known)) - {*trails.above(new, known), *trails.named(new, known)}
    # For the rest of this transaction, names mean what they will once it is committed.
    snapshot.renames = renames
    return RenamePlan(
        old=old,
        new=lookup.folder_named(snapshot, new),
        trails=going,
        is_merge=bool(in_use.intersection(going.values())),
        records=tuple(map(snapshot.load, listed)),
        tightened=tuple(trail_settings.carry_over(work, policies, going, in_use)),
        conventions_left=len(health_facts.binding_in(snapshot, (), above, scoped=False)),
    )


def rename(
    work: Transaction, old: str, new: str, reason: str | None, seen: verdicts.Seen | None
) -> RenamePlan:
    verdicts.require_signing_key(work)
    planned = plan(work, old, new)
    if seen is not None and planned.seen != seen:
        raise ConflictError(
            f"{planned.old} changed after you looked, so it was not renamed.", "Look again.", code="changed"
        )
    why = reason or f"The trail {planned.old} became {planned.new}."
    current = [each for each in planned.records if each.state is State.APPROVED]
    drafts = [restating.restated(work, each, why, planned.trails[each.trail]) for each in current]
    others = [
        (each, planned.trails[each.trail]) for each in planned.records if each.state is not State.APPROVED
    ]
    moved = restating.move_each(work, others, why)
    if drafts:
        moved = [*restating.approve(work, _without_repeats(work, drafts)), *moved]
    verb = "Merge {} into {}" if planned.is_merge else "Rename {} to {}"
    restating.describe_move(work, verb.format(planned.old, planned.new), moved, reason)
    return planned


def _refuse_names(renames: Renames, old: str, new: str, takes_back: bool) -> None:
    if renames.is_old(old):
        raise ConflictError(
            f"{old} has already been renamed to {renames.current(old)}.", "Rename that trail instead."
        )
    if old.lower() == new.lower():
        raise ConflictError(
            f"{quoted(new)} is the same trail: letter case does not count.",
            "Give another name.",
            code="no_change",
        )
    if trails.under(old, [new]):
        raise InvalidInputError(
            f"{old} cannot be renamed to a trail below itself, since both names would stay in use.",
            "Move its records instead.",
        )
    if renames.is_old(new) and not takes_back:
        raise ConflictError(
            f"{new} is an old name of {renames.current(new)}, and agents may still use it.",
            f"Merge into {renames.current(new)}, or choose another name.",
        )


def _refuse_strays(before: Renames, after: Renames, folders: Iterable[str], old: str, new: str) -> None:
    """An earlier rename must not send a trail below `old` anywhere but to its place below `new`."""
    for present in trails.under(old, sorted(map(before.current, folders))):
        expected, target = new + present[len(old) :], after.current(present)
        if target.lower() != expected.lower():
            raise ConflictError(
                f"{present} would become {expected}, which is an old name.",
                f"Rename {present} by itself first.",
            )


def _without_repeats(work: Transaction, drafts: Sequence[Record]) -> list[Record]:
    """A record that both trails have becomes one. Two texts for one topic are the operator's to settle."""
    kept: dict[object, Record] = {}
    for draft in drafts:
        key = (draft.trail, draft.content, draft.binding, frozenset(draft.tags))
        if earlier := kept.get(key):
            kept[key] = replace(earlier, predecessors=(*earlier.predecessors, *draft.predecessors))
            continue
        same_text = Selection(
            EVERYTHING, [draft.trail], [State.APPROVED], fingerprint=fingerprint(draft.content)
        )
        there = map(work.snapshot.load, work.snapshot.oldest_first(same_text))
        copies = [
            each for each in there if (each.trail, each.content, each.binding, frozenset(each.tags)) == key
        ]
        holder = succession.holder_of_topic(work, draft)
        if holder and holder not in copies:
            raise ConflictError(
                f"{draft.predecessors[0].id} and {holder.id} both hold the topic "
                f"{quoted(draft.binding.topic_key or '')}.",
                "Merge those two records, or repeal one, and then merge the trails.",
                code="topic_taken",
            )
        kept[key] = replace(draft, predecessors=(*draft.predecessors, *map(succession.pointer_to, copies)))
    return list(kept.values())
