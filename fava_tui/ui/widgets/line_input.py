"""A one-line field."""

from textual import events
from textual.widgets import Input

from store.base.text import visible


class LineInput(Input):
    def _on_paste(self, event: events.Paste) -> None:
        """Join the pasted lines. Textual's own handler runs next, and would keep only the first."""
        event.text = visible(" ".join(filter(None, event.text.expandtabs(1).splitlines())))
