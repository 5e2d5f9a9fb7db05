"""A lineage as rows of a graph in lanes, newest at the top, one row a record."""

from typing import NamedTuple

from rich.text import Text

from fava_tui.present.rows import excerpt_state
from fava_tui.present.text import age, cell, dotted, line, trail_label
from store.api import REPLACES, Lineage, Link, Node, short_id

_MOST_LANES = 10
# By which sides of the cell a line leaves: up, down, left, right.
_JOINTS = {
    "udlr": "┼", "udl": "┤", "udr": "├", "ud": "│", "ulr": "┴", "dlr": "┬",
    "ul": "╯", "ur": "╰", "dl": "╮", "dr": "╭", "lr": "─",
}  # fmt: skip


class Lane(NamedTuple):
    """A vertical line that leads down to `target`. It is `loose` if it is a link and not a descent."""

    target: str
    loose: bool

    @property
    def stroke(self) -> str:
        return "┊" if self.loose else "│"


class GraphRow(NamedTuple):
    node: Node
    graph: Text
    # The lanes that run on below the row, for a second line under it.
    onward: Text
    notes: Text


def graph_rows(lineage: Lineage) -> list[GraphRow]:
    nodes = {node.id: node for node in lineage.nodes}
    to_come = set(nodes)
    lanes: list[Lane | None] = []
    drawn = []
    for node in reversed(lineage.nodes):
        to_come.discard(node.id)
        targets = {link.target_id: not link.is_descent for link in reversed(_own_links(node, nodes))}
        # A link to a row above closes a cycle. The notes name it; no lane can lead there.
        wanted = sorted(
            (Lane(*each) for each in targets.items() if each[0] in to_come), key=lambda lane: lane.loose
        )
        graph, lanes = _step(lanes, node, wanted)
        onward = Text().join(Text(f"{lane.stroke} " if lane else "  ", _style(lane)) for lane in lanes)
        drawn.append((node, graph, onward, _notes(node, nodes)))
    width = min(max((graph.cell_len for _, graph, _, _ in drawn), default=0), 2 * _MOST_LANES)
    return [
        GraphRow(node, cell(graph, width), cell(onward, width), notes) for node, graph, onward, notes in drawn
    ]


def row_lines(row: GraphRow, width: int) -> list[Text]:
    excerpt, room = row.node.excerpt, width - row.graph.cell_len
    if excerpt is None:
        first, second = line(f"{row.node.id} is not in this store", "muted"), Text()
    else:
        when = Text(f" {age(excerpt.created_at)}", "muted")
        heading = Text.assemble(
            (excerpt.short_id, "code"), " ", line(excerpt.title, "" if row.node.is_version else "muted")
        )
        first = Text.assemble(cell(heading, room - when.cell_len), when)
        second = dotted(
            [
                excerpt_state(excerpt)[2:],
                row.notes,
                trail_label(excerpt.trail, 28),
                line(excerpt.author, "author"),
            ]
        )
    return [Text.assemble(row.graph, cell(first, room)), Text.assemble(row.onward, cell(second, room))]


def _own_links(node: Node, nodes: dict[str, Node]) -> list[Link]:
    """Return the links that a node did not inherit, so that each link is drawn only once."""
    earlier = [nodes[link.target_id] for link in node.links if link.is_descent]
    inherited = {link[1:] for each in earlier for link in each.links if not link.is_descent}
    return [link for link in node.links if link[1:] not in inherited]


def _step(above: list[Lane | None], node: Node, wanted: list[Lane]) -> tuple[Text, list[Lane | None]]:
    """Draw one row: lanes that lead to the node end in it, and its own lanes start from it."""
    arriving = [at for at, lane in enumerate(above) if lane and lane.target == node.id]
    solid = [at for at in arriving if (lane := above[at]) and not lane.loose]
    below = [None if at in arriving else lane for at, lane in enumerate(above)]
    column = (solid or arriving or [_free(below)])[0]
    joined = {column, *arriving}
    for lane in wanted:
        if lane in below and (lane.loose or below[column] is not None):
            joined.add(below.index(lane))
            continue
        at = column if below[column] is None else _free(below, avoiding=joined)
        below[at] = lane
        joined.add(at)
    graph = Text()
    first, last = min(joined), max(joined)
    for at, lane in enumerate(below):
        came = above[at] if at < len(above) else None
        if at == column:
            graph.append(excerpt_state(node.excerpt)[:1] if node.excerpt else Text("?", "muted"))
        elif at in joined:
            sides = "u" * bool(came) + "d" * bool(lane) + "l" * (at > first) + "r" * (at < last)
            graph.append(_JOINTS[sides], _style(lane or came))
        else:
            crossing = "─" if first < at < last else " "
            graph.append(lane.stroke if lane else crossing, _style(lane))
        graph.append("─" if first <= at < last else " ", "muted")
    while below and below[-1] is None:
        below.pop()
    return graph, below


def _free(lanes: list[Lane | None], avoiding: set[int] | None = None) -> int:
    for at, lane in enumerate(lanes):
        if lane is None and at not in (avoiding or ()):
            return at
    lanes.append(None)
    return len(lanes) - 1


def _style(lane: Lane | None) -> str:
    return "trail" if lane and not lane.loose else "muted"


def _notes(node: Node, nodes: dict[str, Node]) -> Text:
    notes = [
        Text(f"▲ depends on retired {short_id(target)}", "caution") for target in node.outdated_dependencies
    ]
    for link in _own_links(node, nodes):
        target = nodes[link.target_id].excerpt
        if link.kind == REPLACES and target and node.excerpt and target.trail != node.excerpt.trail:
            notes.append(Text.assemble(("moved from ", "key"), trail_label(target.trail, 28)))
        elif link.target_id not in node.outdated_dependencies:
            notes.append(Text(f"{link.wording} {short_id(link.target_id)}", "muted"))
    return dotted(notes)
