"""What the list and the page share: they are drawn a line at a time, on one background."""

from rich.style import Style
from textual.geometry import Region
from textual.scroll_view import ScrollView
from textual.strip import Strip

from fava_tui.ui.session import UsesSession


class Pane(ScrollView, UsesSession):
    ALLOW_SELECT = False
    ground = Style()

    def render_lines(self, crop: Region) -> list[Strip]:
        # Once a frame: asked for on each line, it takes a quarter of the frame's time.
        self.ground = self.rich_style
        return super().render_lines(crop)
