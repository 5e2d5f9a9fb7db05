"""The base of the list and the page, which are both drawn a line at a time on one background."""

from rich.style import Style
from textual.geometry import Region
from textual.scroll_view import ScrollView
from textual.strip import Strip

from fava_tui.ui.session import UsesSession


class Pane(ScrollView, UsesSession):
    ALLOW_SELECT = False
    base_style = Style()

    def render_lines(self, crop: Region) -> list[Strip]:
        # Read once a frame, because reading it for each line takes a quarter of the frame's time.
        self.base_style = self.rich_style
        return super().render_lines(crop)
