"""The one-line bars: tabs and server above, the latest news and the keys below."""

from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from fava_tui.present.text import cell, line, local_time
from fava_tui.ui.actions import ACTIONS, CONFLICTS, QUEUE, VIEWS
from fava_tui.ui.session import InSession
from store.base.text import counted


class Item(NamedTuple):
    text: Text
    action: str | None = None


class Bar(Widget, InSession):
    """Items from the left and from the right. A click on one carries out its action."""

    ALLOW_SELECT = False

    def __init__(self, view: str) -> None:
        super().__init__()
        self.view = view
        self._items: list[Item] = []

    def sides(self, width: int) -> tuple[list[Item], list[Item]]:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        left, right = self.sides(width)
        self._items = [*left, Item(Text(" " * (width - _width([*left, *right])))), *right]
        text = Text().join(item.text for item in self._items)
        return self.session.ink.strip(cell(text, width), width).apply_style(self.rich_style)

    async def on_click(self, event: events.Click) -> None:
        for count, item in enumerate(self._items, 1):
            if event.x < _width(self._items[:count]):
                if item.action:
                    self.app.call_later(self.fava.perform, item.action)
                return


class TopBar(Bar):
    def sides(self, width: int) -> tuple[list[Item], list[Item]]:
        """The fullest form that fits."""
        status = self._status()
        brand = Item(Text(" fava-tui  ", "heading"))
        place = Item(line(f"{self.session.actor.name} · {self.session.live.path.name}", "muted") + "  ")
        forms = (
            ([brand, *self._tabs("  ")], [place, *status]),
            ([brand, *self._tabs(" ")], status),
            (self._tabs(" "), status),
            (self._tabs(""), status),
            (self._tabs("", keys=False), status),
        )
        return next((form for form in forms if _width([*form[0], *form[1]]) <= width), forms[-1])

    def _tabs(self, gap: str, keys: bool = True) -> list[Item]:
        pulse, tabs = self.fava.pulse, []
        counts = {QUEUE: pulse.pending, CONFLICTS: pulse.conflicts}
        for view in VIEWS:
            key = f" {self.session.keys.shown(f'show_{view}')} " if keys else " "
            count = f" ({counts[view]:,})" if counts.get(view) else ""
            if view == self.view:
                tabs.append(
                    Item(Text.assemble((f"{key}{view.capitalize()}{count} ", "tab"), gap[1:]), f"show_{view}")
                )
            elif view != CONFLICTS or pulse.conflicts:
                tabs.append(
                    Item(
                        Text.assemble((key, "muted"), view.capitalize(), (count, "caution"), gap),
                        f"show_{view}",
                    )
                )
        return tabs

    def _status(self) -> list[Item]:
        session = self.session
        if self.fava.pulse.frozen_at:
            return [Item(Text(f" AS OF {local_time(self.fava.pulse.frozen_at)} ", "badge"), "back")]
        if session.live.read_only:
            return [Item(Text(" READ-ONLY ", "badge"))]
        if session.server is None:
            return [Item(Text("○ MCP off ", "muted"))]
        if session.server.url:
            address = session.server.url.removeprefix("http://").removesuffix("/mcp")
            return [Item(Text.assemble(("● ", "good"), f"MCP {address} "), "show_agents")]
        if session.server.failure:
            cause = "port in use" if "in use" in session.server.failure else "stopped"
            return [Item(Text(f"✗ MCP {cause} ", "danger"), "restart_server")]
        return [Item(Text("◌ MCP starting ", "caution"))]


class StatusBar(Bar):
    def sides(self, width: int) -> tuple[list[Item], list[Item]]:
        pulse, key, right = self.fava.pulse, self.session.keys.shown, []
        if pulse.why_proposals_wait:
            right.append(Item(Text(f" ▲ review is held ({key('doctor')}) ", "caution"), "doctor"))
        if pulse.damaged:
            right.append(
                Item(
                    Text(f" ▲ {counted(pulse.damaged, 'damaged file')} ({key('damaged')}) ", "danger"),
                    "damaged",
                )
            )
        if standing := pulse.standing:
            told = line(
                f"{standing.remote} ↑{standing.ahead} ↓{standing.behind}",
                "caution" if any(standing[2:]) else "muted",
            )
            right.append(Item(Text.assemble(" ", told, " "), "sync"))
        return [Item(cell(Text.assemble(" ", self.fava.status), width - _width(right)))], right


class KeyBar(Bar):
    def sides(self, width: int) -> tuple[list[Item], list[Item]]:
        always = [self._hint("help"), self._hint("quit")]
        hints: list[Item] = []
        for action in ACTIONS.values():
            if self.view in action.footer and not (action.writes and self.session.store.read_only):
                hints.append(self._hint(action.name))
        while hints and _width([*hints, *always]) > width:
            hints.pop()
        return hints, always

    def _hint(self, name: str) -> Item:
        return Item(
            Text.assemble(" ", (self.session.keys.shown(name), "key"), f" {ACTIONS[name].label} "), name
        )


def _width(items: list[Item]) -> int:
    return sum(item.text.cell_len for item in items)
