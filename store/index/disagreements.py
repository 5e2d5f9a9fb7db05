"""The records that machines disagree on."""

from collections.abc import Iterator
from dataclasses import replace

from store.index.snapshot import Snapshot
from store.records.record import Pointer, Record, State


def forks(snapshot: Snapshot) -> Iterator[tuple[str, list[Record]]]:
    """Yield the id of each record that has several current successors, with those."""
    seen = set()
    for base_id, successor_ids in snapshot.rival_successors().items():
        heads = sorted(snapshot.current_heads(successor_ids), key=lambda record: record.id)
        if len(heads) > 1 and (key := tuple(head.id for head in heads)) not in seen:
            seen.add(key)
            yield base_id, heads


def disputes(snapshot: Snapshot) -> Iterator[tuple[Record, Record | None]]:
    """Yield each draft with the record that it competes with, and each approval that was also rejected."""
    for record in map(snapshot.load, snapshot.disputed()):
        assert record.dispute is not None
        if record.dispute.rival_id is None and record.state is State.APPROVED:
            yield record, None
        elif record.dispute.rival_id is None and record.superseded:
            # To move the text is no answer to its rejection.
            for head in snapshot.current_heads([record.id]):
                unanswered = [each for each in record.reviews if each not in head.reviews]
                if head.content == record.content and unanswered:
                    yield replace(head, dispute=record.dispute, reviews=(*unanswered, *head.reviews)), None
        elif record.dispute.rival_id and record.state.pending:
            rival = snapshot.at(Pointer(record.dispute.rival_id, record.trail))
            if rival and (rival.state is State.APPROVED or rival.state.pending):
                yield record, rival


def contested(snapshot: Snapshot) -> set[str]:
    groups = [*(heads for _, heads in forks(snapshot)), *disputes(snapshot)]
    return {record.id for group in groups for record in group if record}
