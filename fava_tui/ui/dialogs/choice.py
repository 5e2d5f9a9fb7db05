"""A dialog that offers numbered answers, and a line on which to type another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input, Static

from fava_tui.present.text import cell, line
from fava_tui.ui.dialogs.basic import PromptDialog
from fava_tui.ui.session import UsesSession
from store.base.text import one_line, shortened, visible

_TALL = 32
_MOST_IN_ONE_COLUMN = 4
_LONGEST_PREVIEW = 220


class Choice(NamedTuple):
    label: str
    answer: str
    digit: str = ""


def numbered(*choices: tuple[str, str]) -> list[Choice]:
    return [Choice(label, answer, str(at)) for at, (label, answer) in enumerate(choices, 1)]


class ChoiceList(Widget, UsesSession):
    """Lists the choices downwards, in two columns if the terminal is short."""

    ALLOW_SELECT = False

    @dataclass
    class Clicked(Message):
        index: int

    def __init__(self) -> None:
        super().__init__(id="choices")
        self.choices: Sequence[Choice] = ()
        self.chosen: int | None = None
        self._columns = self._rows = 1

    def show(self, choices: Sequence[Choice], chosen: int | None) -> None:
        self.choices, self.chosen = choices, chosen
        self._columns = 2 if self.app.size.height < _TALL and len(choices) > _MOST_IN_ONE_COLUMN else 1
        self.styles.height = self._rows = -(-len(choices) // self._columns)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        renderer, width, cells = self.session.renderer, self.size.width // self._columns, []
        for index in range(y, len(self.choices), max(self._rows, 1)):
            label, _, digit = self.choices[index]
            margin = f"{'▌' if index == self.chosen else ' '}{digit or ' '} "
            strip = renderer.strip(cell(Text.assemble((margin, "key"), line(label)), width - 1), width)
            cells.append(strip.apply_style(renderer.cursor) if index == self.chosen else strip)
        return Strip.join(cells).adjust_cell_length(self.size.width).apply_style(self.rich_style)

    def on_click(self, event: events.Click) -> None:
        index = event.x * self._columns // self.size.width * self._rows + event.y
        if index < len(self.choices):
            self.post_message(self.Clicked(index))


class ChoiceDialog(PromptDialog):
    """A digit picks its choice only while it is all that is typed, so an answer may start with a number."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("down,ctrl+n", "pick(1)"), Binding("up", "pick(-1)")]
    # Words to put before the whole of the picked answer. With none, only the choices' labels are shown.
    preview = ""

    def __init__(
        self,
        title: str,
        job: Callable[[str], Any],
        done: Callable[[Any], object],
        *,
        verb: str,
        placeholder: str,
        choices: Sequence[Choice] = (),
        preselected: int | None = 0,
        explanation: str = "",
    ) -> None:
        super().__init__(title, explanation, job, done)
        self.hints = f"enter {verb} · digit or ↑↓ picks · esc cancel"
        self.input.placeholder, self.input.compact = placeholder, True
        self.choices, self.preselected = choices, preselected
        self._list = ChoiceList()
        self._preview = Static(id="preview")

    def compose_body(self) -> ComposeResult:
        if self._explanation:
            yield Static(Content(visible(self._explanation)))
        yield self._list
        yield self.input
        if self.preview:
            yield self._preview

    def on_mount(self) -> None:
        self.show_choices()

    def is_answered_by(self, key: str) -> bool:
        return key == "enter" and self.focused is self.input and not self._dismissed

    def picked(self, typed: str) -> int | None:
        """Return the index of the choice that `enter` would give."""
        if not typed:
            return self.preselected if self.choices else None
        fitting = (at for at, each in enumerate(self.choices) if typed in (each.digit, one_line(each.answer)))
        return next(fitting, None)

    def answer(self, typed: str) -> str:
        picked = self.picked(typed)
        return typed if picked is None else self.choices[picked].answer

    def show_choices(self) -> None:
        picked = self.picked(self.input.value.strip())
        self._list.show(self.choices, picked)
        whole = "" if picked is None else one_line(self.in_full(self.choices[picked]))
        self._preview.update(
            Content.assemble((self.preview, "dim"), shortened(whole, _LONGEST_PREVIEW)) if whole else ""
        )

    def in_full(self, choice: Choice) -> str:
        return choice.answer

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self.show_choices()
        self.show_problem(None)

    def action_pick(self, step: int) -> None:
        """Put a choice on the line, where it can be changed. The first press takes the highlighted one."""
        typed = self.input.value.strip()
        picked = self.picked(typed)
        self._fill_in((self.preselected or 0) if picked is None else picked + step * bool(typed))

    def on_choice_list_clicked(self, event: ChoiceList.Clicked) -> None:
        self._fill_in(event.index)

    def _fill_in(self, index: int) -> None:
        if self.choices:
            self.input.value = one_line(self.choices[max(min(index, len(self.choices) - 1), 0)].answer)
            self.input.cursor_position = len(self.input.value)
