"""Writes a lineage as Mermaid or DOT. Node names are generated, and written text is escaped."""

from collections.abc import Iterator

from store.api import Lineage, Node
from store.base.text import one_line, shortened


def mermaid(lineage: Lineage) -> str:
    def escaped(text: str) -> str:
        return "".join(each if each.isalnum() or each in " .,-/" else f"#{ord(each)};" for each in text)

    lines = ["flowchart BT"]
    lines += [
        f'    n{at}["{"<br>".join(map(escaped, _label(node)))}"]' for at, node in enumerate(lineage.nodes)
    ]
    lines += [f"    n{a} {'-->' if solid else '-.->'}|{kind}| n{b}" for a, b, kind, solid in _edges(lineage)]
    return "\n".join(lines)


def dot(lineage: Lineage) -> str:
    def label(node: Node) -> str:
        parts = (
            part.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for part in _label(node)
        )
        return "\\n".join(parts)

    lines = ["digraph lineage {", "    rankdir=BT;", "    node [shape=box];"]
    lines += [f'    n{at} [label="{label(node)}"];' for at, node in enumerate(lineage.nodes)]
    lines += [
        f'    n{a} -> n{b} [label="{kind}", style={"solid" if solid else "dashed"}];'
        for a, b, kind, solid in _edges(lineage)
    ]
    return "\n".join([*lines, "}"])


def _label(node: Node) -> list[str]:
    if (excerpt := node.excerpt) is None:
        return [shortened(one_line(node.id), 60), "not in this store"]
    state = (
        f"{excerpt.state} by a model"
        if excerpt.reviewed_by_model and not excerpt.state.retired
        else excerpt.state
    )
    outdated = ["depends on a retired record"] if node.outdated_dependencies else []
    return [
        one_line(node.id),
        one_line(f"{state} in {excerpt.trail}"),
        shortened(excerpt.title, 60),
        *outdated,
    ]


def _edges(lineage: Lineage) -> Iterator[tuple[int, int, str, bool]]:
    position = {node.id: at for at, node in enumerate(lineage.nodes)}
    for node in lineage.nodes:
        for link in node.links:
            yield position[node.id], position[link.target_id], link.wording, link.is_descent
