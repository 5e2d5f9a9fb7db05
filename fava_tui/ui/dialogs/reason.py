"""The dialog that asks for a rejection's reason, and offers earlier reasons."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from fava_tui.present.text import cell, line
from fava_tui.ui.dialogs.basic import PromptDialog
from fava_tui.ui.widgets.line_list import LineList
from store import DraftChangedError, StoreError
from store.base.text import one_line

_MOST_SUGGESTIONS = 12


class RejectionDialog(PromptDialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("down,ctrl+n", "pick(1)"), Binding("up", "pick(-1)")]
    hints = "enter reject · ↑↓ reuse a reason · esc cancel"

    def __init__(
        self,
        title: str,
        explanation: str,
        job: Callable[[str], Any],
        done: Callable[[Any], object],
        changed: Callable[[StoreError], object],
    ) -> None:
        super().__init__(title, explanation, job, done)
        self._changed = changed
        self._unsent, self.session.unsent_reason = self.session.unsent_reason, ""
        self.input.placeholder = "Type why, or take the reason below. The author will read it."
        self._reasons = LineList[str]("reasons", str, lambda reason, width: [cell(line(reason), width)])
        self._reasons.can_focus = False

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield self._reasons

    def on_mount(self) -> None:
        self._offer([])
        self.fetch(
            "reasons", lambda: self.session.live.history.rejection_reasons(_MOST_SUGGESTIONS), self._offer
        )

    def action_pick(self, step: int) -> None:
        # The first press takes the row that the cursor is already on.
        self._reasons.move_to(self._reasons.cursor + step * (self.input.value == self._reasons.current))
        self._fill_in()

    def on_line_list_clicked(self) -> None:
        self._fill_in()

    def answer(self, typed: str) -> str:
        return typed or self._reasons.current or ""

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        # A reason is highlighted only while `enter` would give it.
        self._reasons.shows_cursor = self.answer(event.value.strip()) == self._reasons.current
        self._reasons.refresh()
        self.show_problem(None)

    def refused(self, error: StoreError) -> None:
        if isinstance(error, DraftChangedError):
            self.session.unsent_reason = self.input.value
            self.action_close()
            self._changed(error)
        else:
            super().refused(error)

    def _offer(self, used: Sequence[str]) -> None:
        reasons = [self._unsent, *used, *self.session.preferences.rejection_reasons]
        rows = list(dict.fromkeys(one_line(reason) for reason in reasons if reason))
        self._reasons.show(rows, select=self.input.value if self.input.value in rows else rows[0])

    def _fill_in(self) -> None:
        self.input.value = self._reasons.current or ""
        self.input.cursor_position = len(self.input.value)
