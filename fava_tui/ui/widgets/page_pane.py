"""A page of text, laid out in a thread and drawn a line at a time."""

from functools import partial

from rich.style import Style
from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip

from fava_tui.present.blocks import Page, spaced
from fava_tui.ui.widgets.pane import Pane
from store.base.text import counted, one_line

_ROOM_FOR_SPACING = 32


class PagePane(Pane, can_focus=False):
    def __init__(self, name: str = "detail", classes: str = "pane") -> None:
        super().__init__(id=name, classes=classes)
        self._page: Page | None = None
        self._title = ""
        self._strips: list[Strip] = []
        self._width = 0
        self._rewind = False

    def show(self, page: Page, title: str = "", *, keep_place: bool = False) -> None:
        self._page, self._title = page, title
        self._rewind |= not keep_place
        self.lay_out()

    def lay_out(self) -> None:
        self._width = self.scrollable_content_region.width
        if self._width and self._page is not None:
            page = spaced(self._page) if self.app.size.height >= _ROOM_FOR_SPACING else self._page
            self.fetch("layout", partial(self.session.renderer.lay_out, page, self._width), self._laid_out)

    def scroll_by_half_pages(self, count: int) -> None:
        self.scroll_by_lines(count * max(self.size.height // 2, 1))

    def scroll_by_lines(self, count: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + count, animate=False)

    def on_resize(self) -> None:
        if self.scrollable_content_region.width != self._width:
            self.lay_out()
        self._show_what_is_below()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._show_what_is_below()

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        strip = self._strips[index] if index < len(self._strips) else Strip.blank(self.size.width)
        return strip.adjust_cell_length(self._width or self.size.width, Style()).apply_style(self.base_style)

    def _laid_out(self, strips: list[Strip]) -> None:
        self._strips = strips
        self.border_title = Content(one_line(self._title))
        self.virtual_size = Size(1, len(strips))
        if self._rewind:
            self._rewind = False
            self.scroll_to(y=0, animate=False)
        self._show_what_is_below()
        self.refresh(layout=self.styles.is_auto_height)

    def _show_what_is_below(self) -> None:
        """Show how many lines are below, so that nobody approves a text without knowing there is more."""
        below = len(self._strips) - self.scroll_offset.y - self.size.height
        hint = f"↓ {counted(below, 'more line')} ({self.session.keys.shown('scroll_down')})"
        self.border_subtitle = Content(hint if below > 0 else "")
