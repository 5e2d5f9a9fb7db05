"""The app: it routes keys to actions, follows the store, and owns what outlasts a tab."""

import asyncio
import importlib
import inspect
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, cast

from rich.text import Text
from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.theme import Theme

from fava_tui.present.blocks import Page
from fava_tui.present.text import line, local_time
from fava_tui.ui.actions import ACTIONS, LINEAGE, QUEUE, TRAILS, VIEWS
from fava_tui.ui.app_actions import AppActions
from fava_tui.ui.dialogs.basic import FormDialog, PageDialog
from fava_tui.ui.preferences import Preferences
from fava_tui.ui.server_child import ServerChild, ServerState
from fava_tui.ui.session import InSession, Session
from fava_tui.ui.store_status import StoreStatus
from fava_tui.ui.themes import FAVA, WITHOUT_COLOUR, ink_for
from fava_tui.ui.type_ahead import TypeAhead
from fava_tui.ui.views.view import WIDE, View
from fava_tui.ui.widgets.bars import Bar
from store import Actor, Store, StoreError, UnavailableError

if TYPE_CHECKING:
    from fava_tui.ui.views.lineage import LineageView

# While the filter box has the keyboard, only these are actions.
_WHILE_TYPING = ("escape", "up", "down", "ctrl+c", "ctrl+p", "f1")
# At the start, the first draft comes before the counts in the bars.
_PULSE_AFTER_SECONDS = 0.2


@dataclass
class Later(Message):
    """Carries a call from another thread to the event loop, without making that thread wait."""

    call: Callable[[], object]


def view_class(tab: str) -> type[View[Any]]:
    """A tab's module is imported when it is first shown, so the first frame waits only for the queue's."""
    module = importlib.import_module(f"fava_tui.ui.views.{tab}")
    return cast("type[View[Any]]", getattr(module, f"{tab.capitalize()}View"))


def _new_view(tab: str) -> View[Any]:
    return view_class(tab)()


class FavaApp(App[None], InSession, inherit_bindings=False):
    TITLE = "fava-tui"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c,ctrl+q", "quit")]
    MODES: ClassVar[dict[str, str | Callable[[], Screen[Any]]]] = {
        tab: partial(_new_view, tab) for tab in VIEWS
    }
    DEFAULT_MODE = QUEUE
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (WIDE, "wide")]  # noqa: RUF012

    def __init__(
        self, store: Store, actor: Actor, *, port: int | None = None, past: Store | None = None
    ) -> None:
        super().__init__()
        self._session = Session(store, actor, Preferences(), past)
        self.actions = AppActions(self)
        self.pulse = StoreStatus()
        self.status = Text()
        self.came_from = QUEUE
        self.previous_action: str | None = None
        # When the key of the action in hand was pressed, which may be well before it is carried out.
        self.pressed_at = time.monotonic()
        self.type_ahead = TypeAhead()
        # The tabs that have been opened so far.
        self.views: list[View[Any]] = []
        self._stopping = threading.Event()
        self.server_child = (
            None
            if port is None
            else ServerChild(store.path, port, partial(self._later, self._server_changed))
        )
        store.report_progress_to(self._progress)
        self.register_theme(FAVA)
        remembered = self.session.preferences.theme
        chosen = remembered if remembered in self.available_themes else FAVA.name
        self.theme = WITHOUT_COLOUR if self.no_color else chosen
        self.session.ink = ink_for(self.current_theme)

    @property
    def session(self) -> Session:
        return self._session

    @property
    def view(self) -> View[Any]:
        return cast("View[Any]", self.screen_stack[0])

    def on_load(self) -> None:
        # From Python 3.12 Textual starts tasks eagerly. A mode's screen then mounts and resumes before the
        # app knows of that screen or mode, so the app keeps the order that it has on every other Python.
        asyncio.get_running_loop().set_task_factory(None)

    async def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._theme_changed)
        threading.Thread(target=self._follow_store, args=[self.session.live.tip], daemon=True).start()
        if self.server_child:
            self.call_after_refresh(self.server_child.start)
        self.session.live.semantic.catch_up_soon()
        if seconds := self.session.preferences.sync_interval:
            self.set_interval(seconds, self._sync_on_schedule)
        if self.session.past:
            self.call_later(self.travel, self.session.past)
        self._take_pulse(after=_PULSE_AFTER_SECONDS)

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would parse the stylesheet twice more before there is a screen to style."""
        if self.views:
            super().refresh_css(animate)
        else:
            self.stylesheet.set_variables(self.get_css_variables())

    def shut_down(self) -> None:
        """After the screen is given back: finish the verdicts already given, and end the server."""
        self._stopping.set()
        self.session.finish_writes()
        self.session.live.report_progress_to(None)
        if self.server_child:
            self.server_child.stop()
        if self.session.past:
            self.session.past.close()

    def on_unmount(self) -> None:
        self._stopping.set()

    async def on_event(self, event: events.Event) -> None:
        """Keys are dispatched here, in order, so that what is typed ahead of a dialog lands inside it."""
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await super().on_event(event)
        elif isinstance(event, events.Key) and event.key == "ctrl+c":
            await self._route(event)
        elif self.type_ahead.waiting:
            self.type_ahead.waiting.append(event)
        elif not self.type_ahead.predates_a_refusal(event):
            await self._route(event)

    def verdict_begun(self) -> None:
        self.type_ahead.unwritten_verdicts += 1

    def verdict_ended(self, *, refused: bool) -> None:
        self.type_ahead.unwritten_verdicts -= 1
        if refused:
            self.type_ahead.refused()
        self.call_later(self._route_waiting_keys)

    async def perform(self, name: str, pressed_at: float | None = None) -> None:
        action, view = ACTIONS[name], self.view
        self.pressed_at = pressed_at or time.monotonic()
        if view.tab not in action.views:
            return
        if action.writes and self.session.store.read_only:
            reason: str | None = (
                "The past is read-only." if self.session.past else "This session is read-only."
            )
        else:
            reason = view.why_not(name)
        if reason:
            self.say(reason, "caution")
            if action.writes:
                self.type_ahead.expect_strays()
            return
        try:
            if inspect.isawaitable(
                outcome := getattr(view if hasattr(view, f"do_{name}") else self.actions, f"do_{name}")()
            ):
                await outcome
        except StoreError as error:
            self.complain(error)
            self.type_ahead.expect_strays()
        self.previous_action = name

    def say(self, news: Text | str, style: str = "muted") -> None:
        self.status = line(news, style) if isinstance(news, str) else news
        self._redraw_bars()

    def store_changed(self) -> None:
        for view in self.views:
            view.store_changed()
        self._take_pulse()
        self._publish()

    def remember(self, **choices: object) -> None:
        self.session.preferences.remember(**choices)
        self.write(self.session.preferences.save, lambda _: None)

    async def show(self, tab: str) -> None:
        if tab == LINEAGE and self.current_mode != LINEAGE:
            await self.show_lineage(self.session.record_id)
        else:
            await self.switch_mode(tab)

    async def show_lineage(self, record_id: str | None) -> None:
        if self.current_mode != LINEAGE:
            self.came_from = self.current_mode
            await self.switch_mode(LINEAGE)
        cast("LineageView", self.view).centre_on(record_id)

    def travel(self, past: Store | None) -> None:
        """Show the store as it was, or with `None` as it is."""
        earlier, self.session.past = self.session.past, past
        if earlier and earlier is not past:
            self.write(earlier.close, lambda _: None)
        for view in self.views:
            view.store_replaced()
        self._take_pulse()
        if past and past.frozen_at:
            past.report_progress_to(self._progress)
            when = (
                f"Read-only: the store at {local_time(past.frozen_at)}, commit {past.tip[:8]}. ",
                "caution",
            )
            self.say(Text.assemble(when, self.view.hint("{back}", " returns")))
            self.call_later(self.show, TRAILS)
        else:
            self.say("Back in the present.")

    def open_page(self, title: str, make: Callable[[], Page]) -> None:
        self.fetch("page", make, lambda page: self.push_screen(PageDialog(title, page)))

    def on_later(self, message: Later) -> None:
        message.call()

    async def _route(self, event: events.Key | events.Paste) -> None:
        if isinstance(event, events.Key) and isinstance(self.screen, FormDialog):
            self.type_ahead.went_to_a_form(event)
        elif isinstance(event, events.Key) and isinstance(self.screen, View):
            key = event.character if event.is_printable and event.character != " " else event.key
            action = self.session.keys.action(self.current_mode, key or "")
            stray = self.type_ahead.is_stray(event)
            if action and (not self.view.is_typing or key in _WHILE_TYPING):
                # Quitting waits too, or a refusal would go unseen.
                final = action.writes or (action.name == "quit" and event.is_printable)
                if final and self.type_ahead.unwritten_verdicts:
                    self.type_ahead.waiting.appendleft(event)
                elif not (final and stray):
                    await self.perform(action.name, event.time)
                return
        await super().on_event(event)

    async def _route_waiting_keys(self) -> None:
        while self.type_ahead.waiting and not self.type_ahead.unwritten_verdicts:
            await self._route(self.type_ahead.waiting.popleft())

    def _later(self, call: Callable[..., object], *arguments: object) -> None:
        self.post_message(Later(partial(call, *arguments)))

    def _follow_store(self, tip: str) -> None:
        try:
            for _ in self.session.live.watch(tip, self._stopping):
                self._later(self.store_changed)
        except StoreError as error:
            self._later(self.complain, error)

    def _progress(self, task: str, done: int, total: int) -> None:
        # Quitting abandons a long read, but a verdict that was given is finished.
        if self._stopping.is_set() and done < total and not self.session.is_in_a_write:
            raise UnavailableError("The app is closing.", "Open it again to go on.")
        bar = ("█" * (20 * done // max(total, 1))).ljust(20, "░")
        self._later(self.say, f"{task} {bar} {done:,} of {total:,}" if done < total else "", "caution")

    def _take_pulse(self, after: float = 0) -> None:
        def taken(pulse: StoreStatus) -> None:
            self.pulse = pulse
            self._redraw_bars()

        self.fetch("pulse", partial(StoreStatus.of, self.session.store), taken, after=after)

    def _publish(self) -> None:
        """Under `push_strategy: immediate`, verdicts are pushed without anyone waiting for it."""

        def pushed(warning: str | None) -> None:
            if warning:
                self.say(warning, "danger")
            self._take_pulse()

        self.session.live.semantic.catch_up_soon()
        if self.pulse.standing:
            self.await_slow(self.session.live.sync.after_writes, pushed)

    def _sync_on_schedule(self) -> None:
        if self.pulse.standing:
            self.actions.do_sync(quietly=True)

    def _server_changed(self, state: ServerState) -> None:
        self.session.server = state
        self._redraw_bars()
        if state.failure:
            retry = f"The app works without it; {self.session.keys.shown('restart_server')} tries again."
            self.complain(StoreError(f"The MCP server is not running. {state.failure}", retry))

    def _theme_changed(self, theme: Theme) -> None:
        self.session.ink = ink_for(theme)
        for view in self.views:
            view.restyle()
        self._redraw_bars()
        if not self.no_color and theme.name != self.session.preferences.theme:
            self.remember(theme=theme.name)

    def _redraw_bars(self) -> None:
        for view in self.views:
            for bar in view.query(Bar):
                bar.refresh()


def run_app(store: Store, actor: Actor, *, port: int | None, past: Store | None) -> None:
    app = FavaApp(store, actor, port=port, past=past)
    try:
        app.run(mouse=app.session.preferences.mouse)
    finally:
        app.shut_down()
    if app.return_code:
        raise SystemExit(app.return_code)
