"""Where an Architecture Decision Record keeps its status, its date and its links, as plain text."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from store.exchange.sources import adr_wording, documents
from store.exchange.sources.adr_wording import Mention
from store.records.header import parse_time

if TYPE_CHECKING:
    from markdown_it.token import Token

_STATUS_HEADING = re.compile(r"[\W\d]{0,8}(?:(?:decision|current|adr) )?status\W{0,3}", re.IGNORECASE)
_BODY_HEADING = re.compile(
    r"[\W\d]{0,8}(?:context|problem|background|decision|consequences|considered|options|alternatives)\b",
    re.IGNORECASE,
)
_FIELD = re.compile(r"^\W{0,6}(status|state|date)[ \t]*(?:[:|]|$)\s*(.*)$", re.IGNORECASE | re.MULTILINE)
_BETWEEN_FIELDS = re.compile(r" [|·•] (?=[\w ]{1,20}:)")
_COLUMN = re.compile(r"status|state|date|authors?|deciders?|owners?", re.IGNORECASE)
_PARAGRAPHS_WITH_FIELDS = 12
_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
# What the parser leaves as text: any link in frontmatter, a wiki link, and a bare file name.
_WRITTEN_LINK = re.compile(
    r"""\[\[(?P<page>[^\[\]\n|\#]{1,300})[^\[\]\n]{0,300}\]\]
    | \[(?P<text>[^\[\]\n]{0,300})\]\((?P<address>[^()\s]{0,500})\)
    | (?P<file>[^\s\[\](),]{1,300}\.md)\b""",
    re.IGNORECASE | re.VERBOSE,
)


class _Passage(NamedTuple):
    text: str
    # Of a heading; 0 for a paragraph.
    level: int = 0
    # Of a table, whose `text` is empty.
    rows: Sequence[Sequence[str]] = ()


class Outline:
    """In `status` and `prose`, each link is an `adr_wording.link_mark` of its place in `links`."""

    def __init__(self, document: documents.Document) -> None:
        self.links: list[Mention] = []
        self.heading = ""
        # The paragraphs under the heading Status, and all the others.
        self._stated: list[str] = []
        self.prose: list[str] = []
        # Those of `prose` that come before the first section, such as Context.
        self._preamble: list[str] = []
        self._sort(self._passages(documents.tokens(document.body)))
        front = {key: self._with_links_marked(value) for key, value in document.front.items()}
        fields = self._fields()
        self.date = _date(front.get("date") or fields.get("date", ""))
        self.status = self._status(front, fields.get("status") or fields.get("state", ""))

    def _status(self, front: dict[str, str], field: str) -> str:
        said = [front.get("status", ""), *(self._stated or [field])]
        for key, verb in (("supersededby", "Superseded by"), ("supersedes", "Supersedes")):
            if front.get(key):
                said.append(f"{verb}: {', '.join(documents.listed(front[key]))}")
        said.append(adr_wording.ending_in_title(self.heading or front.get("title", "")))
        said += adr_wording.notices("\n".join(self._preamble))
        return adr_wording.filled_in("\n".join(said))

    def _fields(self) -> dict[str, str]:
        """Return the first value of each `Name: value` field."""
        start = _BETWEEN_FIELDS.sub("\n", "\n".join(self.prose[:_PARAGRAPHS_WITH_FIELDS]))
        return {name.lower(): value for name, value in reversed(_FIELD.findall(start))}

    def _sort(self, passages: Iterator[_Passage]) -> None:
        in_status = in_body = False
        lead = ""
        for position, (text, level, rows) in enumerate(passages):
            if level:
                in_status = bool(_STATUS_HEADING.fullmatch(text))
                if not (position or in_status):
                    self.heading = text
                elif not in_status and _BODY_HEADING.match(text):
                    in_body = True
                # Under the heading "Superseded by", each paragraph ends that sentence.
                lead = f"{text} " if adr_wording.is_verb(text.rstrip(":")) else ""
                paragraphs = [text] if _FIELD.match(text) and not in_status else []
            elif rows and in_body and not in_status:
                # Here a status is that of an option or an order, so it must not look like a field.
                paragraphs = [", ".join(row) for row in rows]
            else:
                paragraphs = _as_fields(rows) if rows else [lead + text]
            (self._stated if in_status else self.prose).extend(paragraphs)
            if not (in_status or in_body):
                self._preamble += paragraphs

    def _passages(self, tokens: "list[Token]") -> Iterator[_Passage]:
        rows: list[list[str]] = []
        for at, token in enumerate(tokens):
            if token.type == "tr_open":
                rows.append([])
            elif token.type == "table_close":
                yield _Passage("", rows=rows)
                rows = []
            elif token.type == "inline" and rows:
                rows[-1].append(self._flattened(token))
            elif token.type == "inline":
                holder = tokens[at - 1]
                level = int(holder.tag[1]) if holder.type == "heading_open" else 0
                yield _Passage(self._flattened(token), level)

    def _flattened(self, inline: "Token") -> str:
        """Return the plain text, without emphasis and without what is struck out."""
        parts: list[str] = []
        struck, link, start = 0, "", 0
        for token in inline.children or ():
            struck += {"s_open": 1, "s_close": -1}.get(token.type, 0)
            if struck:
                continue
            if token.type == "link_open":
                link, start = str(token.attrGet("href")), len(parts)
            elif token.type == "link_close":
                parts[start:] = [self._mark("".join(parts[start:]), link)]
                link = ""
            elif token.type.endswith("break"):
                parts.append("\n")
            elif token.type in ("text", "code_inline", "image"):
                parts.append(token.content if link else self._with_links_marked(token.content))
        return re.sub(r"[^\S\n]+", " ", "".join(parts)).strip()

    def _with_links_marked(self, text: str) -> str:
        def mark(found: re.Match[str]) -> str:
            page = found["page"] and found["page"].removesuffix(".md") + ".md"
            return self._mark(found["text"] or "", page or found["address"] or found["file"] or "")

        text = text.replace("\0", "")
        may_have_one = any(sign in text.lower() for sign in ("](", "]]", ".md"))
        return _WRITTEN_LINK.sub(mark, text) if may_have_one else text

    def _mark(self, text: str, address: str) -> str:
        path = unquote(re.split("[#?]", address)[0]).replace("\\", "/")
        self.links.append(Mention(path or None, next(iter(adr_wording.numbers_in(text)), None)))
        return adr_wording.link_mark(len(self.links) - 1)


def _as_fields(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table has the names of its fields across the top, or else down the side."""
    if sum(bool(_COLUMN.fullmatch(cell)) for cell in rows[0]) > 1:
        return [f"{name}: {', '.join(values)}" for name, *values in zip(*rows, strict=False)]
    return [": ".join(row) for row in rows]


def _date(text: str) -> datetime | None:
    """Read a date only if the year comes first, since 01/02/2024 could be either of two days."""
    found = _DATE.search(text)
    return parse_time(f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}") if found else None
