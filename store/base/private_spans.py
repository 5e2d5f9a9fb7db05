"""Taking `<private>` spans out of a text."""

import re
from collections.abc import Iterator

_PRIVATE_TAG = re.compile(
    r"<\s*+(?P<closes>/?)\s*+private(?:[\s_-]notes?)?(?P<more>\s[^<>]{0,200}+)?>", re.IGNORECASE
)
_ATTRIBUTE = re.compile(r"\s+[\w-]+\s*=(?!=)")


def without_private(text: str) -> str:
    """Remove the spans, which may nest. An unclosed one runs to the end, since a leak would be worse."""
    original = text
    # Again, because taking a span out can bring the halves of a tag together.
    for _ in range(8):
        kept, depth, position = [], 0, 0
        for tag in _private_tags(text):
            if depth == 0:
                kept.append(text[position : tag.start()])
            depth, position = max(depth + (-1 if tag["closes"] else 1), 0), tag.end()
        if position == 0:
            break
        text = "".join(kept) + ("" if depth else text[position:])
    else:
        text = _PRIVATE_TAG.split(text)[0]
    return text if text == original else re.sub(r"\n{3,}", "\n\n", text).strip()


def _private_tags(text: str) -> Iterator[re.Match[str]]:
    """Yield the tags that count. `<private key>` or `List<Private>` counts only if a closing tag is spare."""
    tags = list(_PRIVATE_TAG.finditer(text))
    steps = [-1 if tag["closes"] else int(_surely_opens(tag)) for tag in tags]
    # For each tag, how many spans that are open before it would be closed by it and the tags after it.
    closable = [0] * (len(tags) + 1)
    for at in reversed(range(len(tags))):
        closable[at] = max(closable[at + 1] - steps[at], 0)
    depth = 0
    for tag, step, room in zip(tags, steps, closable, strict=False):
        if step or room > depth:
            depth = max(depth + (step or 1), 0)
            yield tag


def _surely_opens(tag: re.Match[str]) -> bool:
    if (more := tag["more"] or "").strip():
        return _ATTRIBUTE.match(more) is not None
    return not (tag[0] == "<Private>" and tag.string[tag.start() - 1 : tag.start()].isalnum())
