"""A record's versions, and the records that they are linked with, as a graph."""

import heapq
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from store.index.snapshot import Snapshot
from store.records.excerpt import Excerpt
from store.records.record import REPLACES, REVISES, Link, RelationshipType, State

_MOST_LINKED = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class Node:
    """`excerpt` is absent for a link's target that the store does not hold."""

    id: str
    excerpt: Excerpt | None
    # A version of the record asked about, as opposed to one that is only linked with a version.
    is_version: bool
    links: tuple[Link, ...]
    # The retired records that this one, though current, still depends on.
    outdated_dependencies: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Lineage:
    """`nodes` are oldest first, and each comes after those that it links to unless they form a cycle."""

    record_id: str
    nodes: tuple[Node, ...]
    linked_left_out: int

    @property
    def versions(self) -> list[Excerpt]:
        return [node.excerpt for node in self.nodes if node.is_version and node.excerpt]


def lineage(snapshot: Snapshot, record_id: str) -> Lineage:
    family = {excerpt.id for excerpt in snapshot.family(record_id)}
    touching = {*snapshot.links_from(family), *snapshot.links_to(family), *snapshot.retirements(family)}
    linked = sorted({end for link in touching for end in (link.source_id, link.target_id)} - family)
    shown = family | set(linked[:_MOST_LINKED])
    excerpts = {excerpt.id: excerpt for excerpt in reversed(snapshot.with_ids(shown))}
    outgoing: dict[str, list[Link]] = defaultdict(list)
    for link in sorted(touching, key=lambda link: (link.kind != REPLACES, link.kind != REVISES, link)):
        if {link.source_id, link.target_id} <= shown and link.source_id != link.target_id:
            outgoing[link.source_id].append(link)
    outdated = _outdated_dependencies(
        snapshot, [each.id for each in excerpts.values() if each.state is State.APPROVED]
    )
    nodes = {
        node_id: Node(
            id=node_id,
            excerpt=excerpts.get(node_id),
            is_version=node_id in family,
            links=tuple(outgoing[node_id]),
            outdated_dependencies=tuple(outdated[node_id]),
        )
        for node_id in shown
    }
    return Lineage(record_id, _in_order(nodes), max(0, len(linked) - _MOST_LINKED))


def _outdated_dependencies(snapshot: Snapshot, current_ids: Collection[str]) -> dict[str, list[str]]:
    needs = [link for link in snapshot.links_from(current_ids) if link.kind == RelationshipType.DEPENDS_ON]
    retired = {
        each.id for each in snapshot.with_ids({link.target_id for link in needs}) if each.state.retired
    }
    outdated = defaultdict(list)
    for link in needs:
        if link.target_id in retired:
            outdated[link.source_id].append(link.target_id)
    return outdated


def _in_order(nodes: dict[str, Node]) -> tuple[Node, ...]:
    """Sort the nodes by time, but never put a record before one that it links to."""

    def age(node_id: str) -> tuple[float, str]:
        excerpt = nodes[node_id].excerpt
        return (excerpt.created if excerpt else float("-inf"), node_id)

    waiting = {node.id: {link.target_id for link in node.links} for node in nodes.values()}
    dependents = defaultdict(list)
    for node_id, targets in waiting.items():
        for target in targets:
            dependents[target].append(node_id)
    ready = sorted(age(node_id) for node_id, targets in waiting.items() if not targets)
    ordered = []
    while waiting:
        # With nothing ready, the rest is a cycle: cut it at its oldest record.
        _, node_id = heapq.heappop(ready) if ready else min(map(age, waiting))
        del waiting[node_id]
        ordered.append(nodes[node_id])
        for dependent in dependents[node_id]:
            if dependent in waiting:
                waiting[dependent].discard(node_id)
                if not waiting[dependent]:
                    heapq.heappush(ready, age(dependent))
    return tuple(ordered)
