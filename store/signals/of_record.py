"""The signals of a whole record: from its fields, from its neighbours, and from the code that it binds."""

from collections.abc import Iterator, Mapping, Sequence

from store.base import trails
from store.base.text import fingerprint, has_hidden, quoted
from store.index.snapshot import Snapshot
from store.records.record import REPLACES, Record, State, short_id
from store.records.reviews import IN_FAVOUR_OF, asks_for_changes, kept_instead
from store.settings import blocks
from store.signals import echo
from store.signals.checkouts import Checkouts
from store.signals.kinds import Neighbour, Relation, Severity, Signal, SignalKind
from store.signals.neighbours import CLOSED
from store.signals.prose import Prose

_EVERY_FILE = frozenset({"**", "**/*", "**/**", "**/*.*", "*/**"})
_MOST_NAMED = 3
# An approved record that differs only in a number from so many others is one of a series: shard 1, shard 2.
_SERIES = 3
_CLASHES = {
    "number": "gives another number than",
    "negation": "says the opposite of",
    "opposite": "says the opposite of",
    "modal": "is stricter or laxer than",
    "name": "names something else than",
    None: "is close to, and may contradict,",
}


def of_fields(record: Record) -> Iterator[Signal]:
    """Yield what a record raises by itself. Agents are served its other fields too, so those are read."""
    from store.signals.of_text import dangers_in, signals_of  # It takes long to import.

    yield from signals_of(record.content)
    fields = {
        "tags": " ".join(record.tags),
        "reason": record.reason,
        "project": record.project,
        "branch": record.branch,
        "evidence": "\n".join(record.evidence),
        "topic key": record.binding.topic_key,
        "metadata": "\n".join(_texts(record.extra)),
    }
    for name, text in fields.items():
        for each in dangers_in(Prose(text)) if text and (" " in text or has_hidden(text)) else ():
            yield Signal.of(each.kind, f"In its {name}: {each.why[0].lower()}{each.why[1:]}")
    if any(map(has_hidden, (*record.binding.files, *record.binding.forbid))):
        yield Signal.of(SignalKind.HIDDEN, "Its globs or forbidden texts have invisible characters.")
    # A forbidden text is expected to be a dangerous command, but not to be an order.
    for each in dangers_in(Prose("\n".join(record.binding.forbid))) if record.binding.forbid else ():
        if each.kind is SignalKind.INSTRUCTION:
            yield Signal.of(each.kind, f"In its forbidden texts: {each.why[0].lower()}{each.why[1:]}")
    if everything := next((each for each in record.binding.files if each in _EVERY_FILE), None):
        yield Signal.of(SignalKind.BROAD, f"Its glob {quoted(everything)} takes in every file.")


def of_neighbours(record: Record, neighbours: Sequence[Neighbour]) -> Iterator[Signal]:
    """A draft is set against all its neighbours, and a current record only against other current ones."""
    is_current = record.state is State.APPROVED
    yield from of_likeness(neighbours, current_only=is_current)
    current = (each for each in neighbours if each.record.state is State.APPROVED)
    if not is_current and not any(each.relation is Relation.DUPLICATE for each in current):
        closed = (_of_closed(record, each) for each in neighbours if each.record.state in CLOSED)
        yield from sorted(filter(None, closed), key=lambda each: each.severity is not Severity.DANGER)[:1]


def of_likeness(neighbours: Sequence[Neighbour], *, current_only: bool = False) -> Iterator[Signal]:
    live = [each for each in neighbours if each.record.state not in CLOSED]
    current = [each for each in live if each.record.state is State.APPROVED]
    numbered = [each for each in current if each.likeness.cause == "number"]
    if current_only and len(numbered) >= _SERIES:
        current = [each for each in current if each not in numbered]
    if current_only:
        current = [each for each in current if _is_worth_reopening(each, is_alone=len(current) == 1)]
    # A current record comes first, since a stock reason names the first.
    waiting = [] if current_only else [each for each in live if each.record.state is not State.APPROVED]
    for other, likeness in [*current[:_MOST_NAMED], *waiting[:_MOST_NAMED]]:
        name = other.short_id if other.state is State.APPROVED else f"the draft {other.short_id}"
        if likeness.relation is Relation.DUPLICATE:
            yield Signal.of(SignalKind.DUPLICATE, f"It repeats {name}.", record=other.id)
        else:
            span = next(iter(likeness.first_spans), None)
            yield Signal.of(SignalKind.CONFLICT, f"It {_CLASHES[likeness.cause]} {name}.", span, other.id)


def _is_worth_reopening(other: Neighbour, *, is_alone: bool) -> bool:
    """Most approved records on one subject differ in something. Such doubts would bury the real clashes."""
    found = other.likeness
    is_clash = found.is_plain or (is_alone and found.cause not in (None, "name"))
    return is_clash or found.relation is Relation.DUPLICATE


def of_rivals(record: Record, snapshot: Snapshot) -> Iterator[Signal]:
    """Of the drafts that would replace one record, only one can be approved."""
    replaced = [each.id for each in record.predecessors]
    links = snapshot.links_to(replaced) if replaced else []
    ids = {each.source_id for each in links if each.kind == REPLACES} - {record.id, *replaced}
    rivals = [each for each in snapshot.with_ids(ids) if each.state.pending] if ids else []
    for other in [each for each in rivals if each.twin_key != record.twin_key][:_MOST_NAMED]:
        why = f"The draft {other.short_id} would replace the same record."
        yield Signal.of(SignalKind.CONFLICT, why, record=other.id)


def of_origins(record: Record, snapshot: Snapshot, exposed: Mapping[str, str]) -> Iterator[Signal]:
    """Yield what follows from who wrote the record, and from what they had read."""
    if cause := exposed.get(record.id):
        why = f"It descends from {short_id(cause)}, which was quarantined."
        yield Signal.of(SignalKind.QUARANTINED, why, record=cause)
    if not record.state.undecided:
        return
    if blocks.is_blocked(snapshot.loader.repository, snapshot.commit, record.author):
        yield Signal.of(SignalKind.QUARANTINED, "Its author has been blocked.")
    # A correction is meant to resemble what it corrects.
    if record.reading and record.reading.echoed and not (record.predecessors or record.parent_id):
        found = {each.id: each for each in snapshot.with_ids(record.reading.echoed)}
        # An author's own note is there to be made into a proposal.
        sources = [
            snapshot.load(source)
            for source in filter(None, map(found.get, record.reading.echoed))
            if not (source.state is State.NOTE and source.author == record.author)
        ]
        if sources and echo.adds_nothing(record.content, [each.content for each in sources]):
            why = f"It only repeats {sources[0].short_id}, which its author had been served."
            yield Signal.of(SignalKind.ECHO, why, record=sources[0].id)


def of_code(record: Record, checkouts: Checkouts) -> Iterator[Signal]:
    for glob, files in checkouts.matches(record):
        if files == ():
            yield Signal.of(SignalKind.DEAD_GLOB, f"No file matches {quoted(glob)}.")
    for reference, resolves in checkouts.evidence(record):
        if resolves is False:
            yield Signal.of(SignalKind.BAD_EVIDENCE, f"The project has no {quoted(reference)}.")


def of_trail(trail: str, snapshot: Snapshot) -> Iterator[Signal]:
    """In a store with nothing approved yet, every trail is new, and that tells nothing."""
    if not snapshot.was_ever_shared(trail) and (
        known := list(filter(snapshot.was_ever_shared, snapshot.trails()))
    ):
        meant = "".join(f" Was {quoted(each)} meant?" for each in trails.near_misses(trail, known)[:1])
        yield Signal.of(SignalKind.NEW_TRAIL, f"Nothing has been approved in {quoted(trail)} yet.{meant}")


def _of_closed(record: Record, neighbour: Neighbour) -> Signal | None:
    other, verdict = neighbour.record, neighbour.record.review
    if neighbour.likeness.cause or (verdict and kept_instead(verdict)):
        return None
    # A draft that was closed in favour of this one says nothing against it.
    if verdict and verdict.details.get(IN_FAVOUR_OF) == record.id:
        return None
    is_same = fingerprint(record.content) == fingerprint(other.content)
    # A revision answers its parent's rejection, and the operator is shown the two side by side.
    is_revision, was_invited = record.parent_id == other.id, bool(verdict and asks_for_changes(verdict))
    if (is_revision and was_invited) or ((is_revision or was_invited) and not is_same):
        return None
    said = f": {quoted(verdict.reasoning)}" if verdict and verdict.reasoning else ""
    why = f"It repeats {other.short_id}, which was {other.state}{said}."
    # One of several rewordings that waited together may have been rejected just for being one too many.
    came_after = verdict is None or verdict.at <= record.created_at
    if is_same or (came_after and neighbour.relation is Relation.DUPLICATE):
        return Signal.of(SignalKind.REJECTED_BEFORE, why, record=other.id)
    return Signal.of(SignalKind.DUPLICATE, why.replace("repeats", "is close to", 1), record=other.id)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = [part for pair in value.items() for part in pair]
    if isinstance(value, list | tuple):
        yield from (text for each in value for text in _texts(each))
    elif isinstance(value, str):
        yield value
