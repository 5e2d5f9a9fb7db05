"""Small pieces of display text. Each is a Rich `Text`, so nothing in it is ever read as markup."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from rich.text import Text

from fava_tui.present.highlighting import highlight
from fava_tui.present.styles import STATE_SIGNS
from store import State
from store.base.text import HIDDEN_MARK, one_line, visible

_AGES = ((365 * 86400, "y"), (30 * 86400, "mo"), (86400, "d"), (3600, "h"), (60, "m"))
_MOST_MARKS = 60

# The start and end of some words in a text as it is stored, and the style to give them.
Mark = tuple[int, int, str]


def safe(text: str, style: str = "", marks: Sequence[Mark] = ()) -> Text:
    """Return a user's text with its hidden characters spelled out and highlighted."""
    return _marked(_with_marks(Text(visible(text).expandtabs(4), style), text, marks))


def marked(text: str, style: str = "") -> Text:
    """Highlight the hidden characters in a text that `safe` has already spelled out."""
    return _marked(Text(text, style))


def line(text: str, style: str = "") -> Text:
    return _marked(Text(one_line(text), style))


def source(text: str, marks: Sequence[Mark] = ()) -> Text:
    """Return Markdown source with its headings, code and comments highlighted."""
    shown = Text(visible(text).expandtabs(4))
    highlight(shown)
    return _marked(_with_marks(shown, text, marks))


def dotted(parts: Iterable[Text | str | None]) -> Text:
    joined = Text()
    for part in filter(None, parts):
        if joined:
            joined.append(" · ", "muted")
        joined.append(part)
    return joined


def cell(text: Text, width: int, *, right: bool = False) -> Text:
    """Return the text cut or padded to exactly `width` columns."""
    start = text.plain[: width + 1]
    if 0 < width < len(start) and start.isascii() and start.isprintable():
        # Rich would measure the whole text three times, one character after another.
        text, room = text.copy(), 0
        text.plain = f"{start[: width - 1]}…"
    elif (room := width - text.cell_len) < 0:
        text = text.copy()
        text.truncate(max(width, 1), overflow="ellipsis")
    padding = " " * room
    return Text.assemble(padding, text) if right else Text.assemble(text, padding)


def trail_label(trail: str, width: int, style: str = "trail") -> Text:
    """Return the trail's name. A long name keeps its end, since that is the part that differs."""
    name = one_line(trail)
    end = name[len(name) - width + 1 :]
    return line(name if len(name) <= width else "…" + end[max(end.find("/"), 0) :], style)


def state_label(state: State, *, by_model: bool = False, violated: bool = False) -> Text:
    """Return a state's sign and name. A model's approval has a sign and a name of its own."""
    if violated and state is State.APPROVED:
        return Text("◐ violated" if by_model else "◉ violated", "danger")
    if by_model and state is State.APPROVED:
        return Text("◐ model-approved", "model")
    sign, style = STATE_SIGNS[state]
    return Text(f"{sign} {state}", style)


def age(moment: datetime, suffix: str = "", now: str = "now") -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    return next((f"{int(seconds // unit)}{name}{suffix}" for unit, name in _AGES if seconds >= unit), now)


def until(moment: datetime) -> str:
    """Return the time left, in the units of `age`, rounded to the nearest."""
    seconds = (moment - datetime.now(UTC)).total_seconds()
    return next((f"{round(seconds / unit)}{name}" for unit, name in _AGES if seconds >= unit * 0.98), "1m")


def ago(moment: datetime) -> str:
    return age(moment, " ago", "just now")


def local_time(moment: datetime) -> str:
    try:
        return f"{moment.astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError):
        return f"{moment:%Y-%m-%d %H:%M}"


def _with_marks(shown: Text, stored: str, marks: Sequence[Mark]) -> Text:
    for *ends, style in marks[-_MOST_MARKS:]:
        start, end = (len(visible(stored[:at]).expandtabs(4)) for at in ends)
        shown.stylize(style, start, end)
    return shown


def _marked(text: Text) -> Text:
    if "<U+" in text.plain:
        text.highlight_regex(HIDDEN_MARK, "hidden")
    return text
