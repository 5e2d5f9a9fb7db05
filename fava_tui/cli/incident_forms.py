"""A trace and a quarantine, as lines of text and as `--json` prints them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from fava_tui.present import trace_words
from store import State
from store.api import Excerpt, Quarantine, Reached, Spread, Strength, Trace, Unsettled, short_id
from store.base.text import counted, one_line, shortened

_MOST_LISTED = 20
_DEEPEST_INDENT = 8


def record_json(record: Excerpt) -> dict[str, Any]:
    return {
        "thought_id": record.id,
        "trail": record.trail,
        "agent_id": record.author,
        "state": record.state.value,
        "title": record.title,
    }


def trace_json(trace: Trace) -> dict[str, Any]:
    spread = trace.spread

    def reached(each: Reached) -> dict[str, Any]:
        hops = spread.path_to(each)
        path = [hops[0].source, *(hop.record_id for hop in hops)]
        return record_json(each.record) | {"link": each.link.value, "path": path}

    return {
        "roots": list(map(record_json, spread.roots)),
        "records": list(map(reached, spread.descendants)),
        "written_after": list(map(reached, spread.written_after)),
        "sessions": [
            {
                "session": each.id,
                "agent_id": each.agent,
                "machine": each.machine,
                "project": each.project or None,
                "time": each.at.isoformat(),
                "records": each.records,
            }
            for each in trace.sessions
        ],
        "commits": [
            {
                "commit": each.id,
                "project": each.project,
                "machine": each.machine,
                "time": each.at.isoformat(),
                "sessions": each.sessions,
                "subject": each.subject,
            }
            for each in trace.commits
        ],
        "missing_reads": [
            {"machine": each.machine, "pusher": each.pusher, "since": each.since and each.since.isoformat()}
            for each in trace.gaps
        ],
        "caveats": trace.caveats,
    }


def quarantine_json(done: Quarantine) -> dict[str, Any]:
    return {
        "held": [record_json(each._replace(state=State.HELD)) for each in done.held],
        "flagged": list(map(record_json, done.flagged)),
        "marked": list(map(record_json, done.marked)),
    }


def trace_lines(trace: Trace) -> Iterator[str]:
    spread = trace.spread
    yield f"{counted(len(spread.descendants), 'descendant')} of {counted(len(spread.roots), 'record')}"
    yield from _tree(spread)
    yield from _written_after(spread)
    yield from _section(trace_words.sessions_title(trace), trace_words.sessions(trace))
    yield from _section(trace_words.commits_title(trace), trace_words.commits(trace), None)
    yield from _section(trace_words.EXPOSURE_ONLY, trace_words.unknowns(trace), None)


def quarantine_lines(planned: Quarantine) -> Iterator[str]:
    links = {each.record.id: each.link.value for each in planned.spread.descendants}
    yield "To hold"
    yield from (f"  {links.get(each.id, 'named'):8}  {_record(each)}" for each in planned.held)
    for title, records in (
        ("Out of use already; what descends from them is flagged", planned.marked),
        ("Waiting; they are flagged, and need --despite-hold to be approved", planned.flagged),
    ):
        yield from _section(title, list(map(_record, records))) if records else ()
    yield from _written_after(planned.spread, " Name any that you want held too.")
    yield ""


def unsettled_lines(found: Sequence[Unsettled]) -> Iterator[str]:
    for record, cause in found:
        yield _record(record) + ("" if cause == record.id else f"  (from {short_id(cause)})")
    if any(each.record.state in (State.APPROVED, State.NOTE) for each in found):
        yield "Some arrived after the quarantine, and are served with a warning. Quarantine or release each."
    yield "For each held record: release, supersede, put-back or repeal." if found else "Nothing is held."


def _tree(spread: Spread) -> Iterator[str]:
    for record, depth, source, link in spread.tree():
        if link is not Strength.SERVED:
            origin = f" of {short_id(source)}" if source and depth > _DEEPEST_INDENT else ""
            hop = f"└ {link}{origin}: " if link else ""
            yield f"{'  ' * (min(depth, _DEEPEST_INDENT) + 1)}{hop}{_record(record)}"


def _written_after(spread: Spread, advice: str = "") -> Iterator[str]:
    if lines := [f"{_record(each.record)}  (read {short_id(each.source)})" for each in spread.written_after]:
        yield from _section(f"Written after reading it, but not repeating it; no descendants.{advice}", lines)


def _section(title: str, lines: Sequence[str], most: int | None = _MOST_LISTED) -> Iterable[str]:
    shown = [f"  {one_line(each)}" for each in lines[:most]]
    more = [f"  and {len(lines) - len(shown):,} more; `fava-tui trace --json` lists all"] * (
        len(shown) < len(lines)
    )
    return ["", one_line(title), *shown, *more]


def _record(record: Excerpt) -> str:
    about = f"{record.short_id} · {record.state} · {record.trail} · {record.author}"
    return one_line(f"{about} · {shortened(record.title, 60)}")
