"""Records for people to read: one Markdown file, or one page that needs nothing but a browser."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from html import escape
from importlib.resources import files
from typing import NamedTuple

from store.base.text import counted, one_line, shortened, visible
from store.records.record import INTENT, REPLACES, REVISES, Record, State

_OUTWARD = {INTENT: "serves the intent"}
_INWARD = {REPLACES: "offered in its place", REVISES: "revised as"}


class Contents(NamedTuple):
    records: Sequence[Record]
    commit: str
    at: datetime

    @property
    def summary(self) -> str:
        return (
            f"{counted(len(self.records), 'record')} as of commit {self.commit[:12]}, made {_time(self.at)}."
        )


def markdown(contents: Contents) -> str:
    """Return a document with all written text as code, so that no viewer takes it for markup."""
    parts, links = ["# Memory export", contents.summary], _links_by_id(contents.records)
    for record in contents.records:
        facts = [("state", record.state.value), ("trail", record.trail), *_facts(record), *links[record.id]]
        fence = _ticks(record.content, 3)
        parts += [
            f"## {_code(_heading(record))}",
            "\n".join(f"- {name.capitalize()}: {_code(value)}" for name, value in facts),
            f"{fence}markdown\n{visible(record.content)}\n{fence}",
        ]
    return "\n\n".join(parts) + "\n"


def html(contents: Contents) -> str:
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    records, links = contents.records, _links_by_id(contents.records)
    places = {record.id: (f"r{at}", record) for at, record in enumerate(records)}
    # The id itself where it is plain, so that a link to a record outlives one export.
    places |= {each.id: (each.id, each) for each in records if re.fullmatch("[0-9A-Z]{26}", each.id)}
    states = [state.value for state in State if any(record.state is state for record in records)]
    articles = "\n".join(_article(record, links[record.id], places) for record in records)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Memory export</title>
<style>{style}</style>
</head>
<body>
<header>
<h1>Memory export</h1>
<p>{contents.summary}</p>
</header>
<nav hidden>
<input id="words" type="search" aria-label="Search" placeholder="Search text, ids, authors and tags">
{_choice("state", states)}
{_choice("trail", sorted({record.trail for record in records}))}
<output id="count"></output>
</nav>
<main>
{articles}
</main>
<script>{script}</script>
</body>
</html>
"""


def _article(record: Record, links: Sequence[tuple[str, str]], places: dict[str, tuple[str, Record]]) -> str:
    def link(target_id: str) -> str:
        if target_id not in places:
            return f"{_safe(target_id)} (not in this export)"
        anchor, target = places[target_id]
        return f'<a href="#{anchor}">{_safe(target.short_id)} {_safe(_heading(target))}</a> ({target.state})'

    rows = [f'<dt>{name}</dt><dd class="link">{link(target)}</dd>' for name, target in links]
    rows += [f"<dt>{name}</dt><dd>{_safe(value)}</dd>" for name, value in _facts(record)]
    anchor = places[record.id][0]
    return (
        f'<article id="{anchor}" data-state="{record.state}" data-trail="{_safe(record.trail)}">\n'
        f'<h2><a href="#{anchor}">{_safe(_heading(record))}</a></h2>\n'
        f'<p><span class="state">{record.state}</span> {_safe(record.trail)}</p>\n'
        f"<pre>{escape(visible(record.content))}</pre>\n"
        f"<dl>{''.join(rows)}</dl>\n</article>"
    )


def _choice(name: str, values: Sequence[str]) -> str:
    options = "".join(f"<option>{_safe(value)}</option>" for value in values)
    return f'<select id="{name}" aria-label="{name}"><option value="">Every {name}</option>{options}</select>'


def _facts(record: Record) -> Iterator[tuple[str, str]]:
    binding, origin = record.binding, record.provenance
    facts = {
        "id": record.id,
        "author": f"{record.author}, {_time(record.created_at)}",
        "edited by": record.edited_by,
        "type": f"{binding.kind or record.source_type}, confidence {record.confidence:g}",
        "project": record.project,
        "branch": record.branch,
        "tags": ", ".join(record.tags),
        "files": ", ".join(binding.files),
        "forbids": ", ".join(binding.forbid),
        "topic": binding.topic_key,
        "expires": binding.expires_at and _time(binding.expires_at),
        "evidence": ", ".join(record.evidence),
        "imported": origin and f"from {origin.source}, in batch {origin.batch}",
        "reason": record.reason,
        "extra": record.extra and json.dumps(record.extra, ensure_ascii=False),
    }
    yield from ((name, str(value)) for name, value in facts.items() if value)
    for review in record.reviews:
        by = "person" if review.by_person else "model"
        yield (
            "review",
            _said(f"{review.verdict} by {review.reviewer_name} ({by})", review.at, review.reasoning),
        )
    for each in record.violations:
        closed = f" Closed by {each.closed_by}. {each.closing_reason or ''}" if each.closed_at else ""
        yield "violation", _said(f"commit {each.commit}", each.at, each.cause + closed)
    for request in record.requests:
        answer = f" Declined by {request.declined_by}: {request.answer}" if request.declined_at else ""
        yield "repeal request", _said(request.by, request.at, (request.reason or "") + answer)


def _links_by_id(records: Sequence[Record]) -> dict[str, list[tuple[str, str]]]:
    """Return each record's links in both directions, as a wording and the other record's id."""
    links: dict[str, list[tuple[str, str]]] = defaultdict(list)
    retired = {each.id: each.successor.id for each in records if each.superseded and each.successor}
    for earlier, later in retired.items():
        links[earlier].append(("superseded by", later))
        links[later].append((REPLACES, earlier))
    for link in (link for record in records for link in record.links):
        if not (link.is_descent and retired.get(link.target_id) == link.source_id):
            links[link.source_id].append((_OUTWARD.get(link.kind, link.wording), link.target_id))
            links[link.target_id].append((_INWARD.get(link.kind, "linked from"), link.source_id))
    return links


def _heading(record: Record) -> str:
    return shortened(one_line(record.content[:400].partition("\n")[0].lstrip("# ")), 100) or record.short_id


def _said(who: str, at: datetime, words: str) -> str:
    return f"{who}, {_time(at)}" + (f": {words}" if words else "")


def _time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _safe(text: str) -> str:
    return escape(one_line(text))


def _code(text: str) -> str:
    ticks, pad = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{pad}{one_line(text)}{pad}{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
