"""What every tab has: a list, a detail pane beside or below it, a filter box and the bars."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.geometry import Region
from textual.screen import Screen
from textual.widgets import Input

from fava_tui.present.blocks import Page, notice
from fava_tui.present.text import line
from fava_tui.ui.actions import ACTIONS
from fava_tui.ui.dialogs.basic import Dialog
from fava_tui.ui.session import ActionRequested, Origin, UsesSession
from fava_tui.ui.widgets.bars import KeyBar, StatusBar, TopBar
from fava_tui.ui.widgets.line_input import LineInput
from fava_tui.ui.widgets.line_list import LineList
from fava_tui.ui.widgets.page_pane import PagePane
from fava_tui.ui.wording import advice
from store import Store, StoreError
from store.base import limits

Row = TypeVar("Row")
T = TypeVar("T")

WIDE = 100
_NARROWEST_DIALOG = 44


class ViewHost(Protocol):
    """What a tab may ask of the app."""

    views: list["BaseView[Any]"]

    def say(self, message: Text | str, style: str = "muted", *, lasting: bool = False) -> None: ...
    def store_changed(self) -> None: ...
    def remember(self, **choices: object) -> None: ...
    def travel(self, past: Store | None) -> None: ...
    def open_page(self, title: str, make: Callable[[], Page]) -> None: ...
    async def show(self, tab: str) -> None: ...
    async def show_lineage(self, record_id: str | None) -> None: ...
    async def show_spread(self, origin: Origin) -> None: ...


class BaseView(Screen[None], UsesSession, Generic[Row], inherit_bindings=False):
    tab: ClassVar[str]
    filter_hint: ClassVar[str] = ""
    AUTO_FOCUS = ""

    def __init__(self, host: ViewHost) -> None:
        super().__init__()
        self.host = host
        self.list = LineList[Row]("rows", self.key_of, self.draw)
        self.detail = PagePane()
        self.key_bar = KeyBar(self.tab, self.footer)
        self.detail.changed = self._page_changed
        self.filter_box = LineInput(
            placeholder=self.filter_hint,
            id="filter",
            compact=True,
            select_on_focus=False,
            max_length=limits.QUERY.most,
        )
        self.filter_box.display = False
        self.filter_text = ""
        self._filter_problem: StoreError | None = None
        self._stale = True
        # Textual would add it only after a first frame in the narrow layout.
        self.add_class("wide" if self.app.size.width >= WIDE else "narrow", update=False)

    def key_of(self, row: Row) -> Hashable:
        raise NotImplementedError

    def draw(self, row: Row, width: int) -> Sequence[Text]:
        raise NotImplementedError

    def load(self) -> None:
        """Read the rows again. The cursor stays on the row that it is on."""
        raise NotImplementedError

    def show_selected(self) -> None:
        raise NotImplementedError

    def go_to(self, record_id: str) -> None:
        """Put the cursor on a record when the rows next arrive, if this tab does that."""

    @property
    def trail_in_view(self) -> str:
        """Return the trail that a dialog should start with."""
        return ""

    def why_not(self, action: str) -> str | None:
        """Return why an action cannot be carried out just now, or `None` if it can."""
        return None

    def footer(self) -> list[tuple[str, str]]:
        """Return the actions for the footer, with their labels. Refresh `key_bar` when they change."""
        return [(name, action.label) for name, action in ACTIONS.items() if self.tab in action.footer]

    async def ask(self, dialog: Dialog) -> None:
        """Open a dialog over the list, so that the detail pane stays in view."""
        dialog.beside = self
        await self.app.push_screen(dialog)

    def make_room(self, height: int) -> Region:
        """Return where a dialog may lie. A detail pane below the list moves down as far as is needed."""
        # The tab's keys do nothing while a dialog is open.
        self.key_bar.visible = not height
        screen, beside = self.app.size, self.detail.region.x
        if beside >= _NARROWEST_DIALOG:
            self.detail.styles.margin = 0
            # It lies low, and leaves the selected row in view, unless that row is low itself.
            low = self.list.region.bottom - height
            return Region(0, low if self.list.cursor_y < low else 1, beside, height)
        top = self.list.region.bottom if self.list.region else 1
        self.detail.styles.margin = (max(height - top, 0), 0, 0, 0)
        return Region(0, max(top - height, 0), screen.width, height)

    def compose(self) -> ComposeResult:
        yield TopBar(self.tab)
        yield from self.compose_body()
        yield self.filter_box
        yield StatusBar(self.tab)
        yield self.key_bar

    def compose_body(self) -> ComposeResult:
        with Container(id="panes"):
            yield self.list
            yield self.detail

    def on_mount(self) -> None:
        self.host.views.append(self)
        self.set_focus(self.list)
        self.fit(self.app.size.width)

    def on_resize(self, event: events.Resize) -> None:
        self.fit(event.size.width)

    def on_screen_resume(self) -> None:
        if self._stale:
            self.store_changed()

    def fit(self, width: int) -> None:
        self.list.two_lines = width >= WIDE
        self.list.redraw()

    def store_changed(self) -> None:
        """Reload the rows now or, if the tab is out of sight, when it is next shown."""
        self._stale = self.app.current_mode != self.tab
        if not self._stale:
            self.load()

    def search_changed(self) -> None:
        """Reload, because search by meaning was turned on or off."""
        self.store_changed()

    def store_replaced(self) -> None:
        """Clear and reload the rows, because the session has gone to the past or come back."""
        self.list.show(())
        self.store_changed()

    def restyle(self) -> None:
        for each in self.query(LineList):
            each.redraw()
        self.detail.lay_out()

    def fetch_rows(self, job: Callable[[], T], then: Callable[[T], object], after: float = 0) -> None:
        def arrived(rows: T) -> None:
            self._filter_problem = None
            then(rows)

        self.fetch("rows", job, arrived, self._rows_refused, after)

    def clear_rows(self) -> None:
        self.list.show(())
        self.show_selected()

    def filter_page(self) -> Page:
        """Return a page that says why the filter was refused. It is empty if the filter is valid."""
        problem = self._filter_problem
        return [notice(line(problem.message), "caution"), line(advice(problem))] if problem else []

    def set_list_title(self, title: str) -> None:
        self.list.border_title = Content(title)

    def hint(self, *parts: str) -> Text:
        """Join the parts into a sentence, replacing each part `{name}` with that action's key."""
        keys = self.session.keys
        return Text.assemble(
            *((keys.shown(part[1:-1]), "key") if part.startswith("{") else (part, "muted") for part in parts)
        )

    @property
    def is_typing(self) -> bool:
        return self.focused is self.filter_box

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.value != self.filter_text:
            self.filter_text = event.value
            self.host.say("")
            self.filter_changed()

    def on_input_submitted(self) -> None:
        self.filter_box.display = bool(self.filter_box.value)
        self.set_focus(self.list)

    def on_line_list_clicked(self, event: LineList.Clicked) -> None:
        self.moved(event.source)
        if event.twice and event.source is self.list:
            self.post_message(ActionRequested("open"))

    def filter_changed(self) -> None:
        self.load()

    def moved(self, which: LineList[Any]) -> None:
        self.show_selected()

    def move(self, to: Callable[[LineList[Any]], int]) -> None:
        which = self.focused if isinstance(self.focused, LineList) else self.list
        before = which.cursor
        which.move_to(to(which))
        if which.cursor != before:
            self.moved(which)

    def back_out(self) -> bool:
        """Leave the zoom, or else the filter. Return false if there was nothing to leave."""
        if self.has_class("zoomed"):
            self.do_zoom()
        elif self.filter_box.display:
            self.filter_box.value = ""
            self.filter_box.display = False
            self.set_focus(self.list)
        else:
            return False
        return True

    def do_down(self) -> None:
        self.move(lambda rows: rows.cursor + 1)

    def do_up(self) -> None:
        self.move(lambda rows: rows.cursor - 1)

    def do_first(self) -> None:
        self.move(lambda rows: 0)

    def do_last(self) -> None:
        self.move(lambda rows: len(rows.rows))

    def do_page_down(self) -> None:
        self.move(lambda rows: rows.cursor + rows.page)

    def do_page_up(self) -> None:
        self.move(lambda rows: rows.cursor - rows.page)

    def do_scroll_down(self) -> None:
        self.detail.scroll_by_half_pages(1)

    def do_scroll_up(self) -> None:
        self.detail.scroll_by_half_pages(-1)

    def do_zoom(self) -> None:
        self.toggle_class("zoomed")
        self.call_after_refresh(self.set_focus, self.list)

    def do_reload(self) -> None:
        self.host.store_changed()

    def do_filter(self) -> None:
        self.filter_box.display = True
        self.set_focus(self.filter_box)

    def do_diff_layout(self) -> None:
        side_by_side = not self.session.preferences.side_by_side
        self.host.remember(side_by_side=side_by_side)
        self.host.say("Diffs are side by side." if side_by_side else "Diffs are unified.")
        self.show_selected()

    def copy(self, text: str) -> None:
        self.app.copy_to_clipboard(text)
        self.host.say(f"Copied {text}")

    def _page_changed(self) -> None:
        self.key_bar.refresh()
        if not self.session.first_page_drawn.is_set():
            self.call_after_refresh(self.session.first_page_drawn.set)

    def _rows_refused(self, error: StoreError) -> None:
        if self.filter_text:
            # The rows of an earlier filter would pass for this one's.
            self._filter_problem = error
            self.clear_rows()
        else:
            self.show_error(error)
