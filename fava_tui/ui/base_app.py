"""The app without its keys: it switches tabs, follows the store and runs the MCP server."""

import asyncio
import importlib
import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from rich.text import Text
from textual.app import App
from textual.theme import Theme

from fava_tui.present.blocks import Page
from fava_tui.present.text import line
from fava_tui.ui.actions import LINEAGE, QUEUE, TRAILS, VIEWS
from fava_tui.ui.dialogs.basic import PageDialog
from fava_tui.ui.preferences import Preferences
from fava_tui.ui.server_child import ServerChild, ServerState
from fava_tui.ui.session import RELOAD_AFTER_SECONDS, AppSession, Origin, UsesSession
from fava_tui.ui.store_status import StoreStatus
from fava_tui.ui.themes import FAVA, FAVA_LIGHT, WITHOUT_COLOUR, renderer_for
from fava_tui.ui.views.view import WIDE, BaseView
from fava_tui.ui.widgets.bars import Bar
from store import Actor, Store, StoreError, UnavailableError

if TYPE_CHECKING:
    from fava_tui.ui.views.lineage import LineageView

# At the start, the first draft is drawn before the store is counted and the settings are checked.
_CHECKS_AFTER_SECONDS = 0.01
MESSAGE_SECONDS = 8.0


def view_class(tab: str) -> type[BaseView[Any]]:
    """Return a tab's class. Its module is imported only now, so that the app starts sooner."""
    module = importlib.import_module(f"fava_tui.ui.views.{tab}")
    return cast("type[BaseView[Any]]", getattr(module, f"{tab.capitalize()}View"))


class BaseApp(App[None], UsesSession):
    TITLE = "fava-tui"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    DEFAULT_MODE = QUEUE
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (WIDE, "wide")]  # noqa: RUF012

    def __init__(
        self, store: Store, actor: Actor, *, port: int | None = None, past: Store | None = None
    ) -> None:
        super().__init__()
        self._session = AppSession(store, actor, Preferences(), past)
        # The tabs that have been opened so far.
        self.views: list[BaseView[Any]] = []
        for tab in VIEWS:
            self.add_mode(tab, partial(self._new_view, tab))
        self._stopping = threading.Event()
        self._reloaded_at: str | None = None
        self._message_expiry: asyncio.TimerHandle | None = None
        server_changed = partial(self.call_later, self._server_changed)
        self.server_child = None if port is None else ServerChild(store.path, port, server_changed)
        store.report_progress_to(self._progress)
        self.register_theme(FAVA)
        self.register_theme(FAVA_LIGHT)
        remembered = self.session.preferences.theme
        chosen = remembered if remembered in self.available_themes else FAVA.name
        self.theme = WITHOUT_COLOUR if self.no_color else chosen
        self.session.renderer = renderer_for(self.current_theme)

    @property
    def session(self) -> AppSession:
        return self._session

    @property
    def view(self) -> BaseView[Any]:
        return cast("BaseView[Any]", self.screen_stack[0])

    def on_load(self) -> None:
        # From Python 3.12 Textual starts tasks eagerly. A mode's screen then mounts and resumes before the
        # app knows of that screen or mode, so the app keeps the order that it has on every other Python.
        asyncio.get_running_loop().set_task_factory(None)

    async def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._theme_changed)
        threading.Thread(target=self._follow_store, args=[self.session.live.tip], daemon=True).start()
        pushes = self.session.live.pushes
        pushes.warn = lambda warning: self.call_later(self.say, warning, "danger")
        pushes.after_background_push = partial(self.call_later, self._refresh_store_status)
        if self.server_child:
            self.call_after_refresh(self.server_child.start)
        self.session.live.semantic.catch_up_soon()
        if self.session.past:
            self.call_later(self.travel, self.session.past)
        self._refresh_store_status(after=_CHECKS_AFTER_SECONDS)
        self.fetch("settings", self.session.live.setting_problems, self._warn, after=_CHECKS_AFTER_SECONDS)

    def refresh_css(self, animate: bool = True) -> None:
        """Skip the refresh until there is a screen, or Textual would parse the stylesheet twice more."""
        if self.views:
            super().refresh_css(animate)
        else:
            self.stylesheet.set_variables(self.get_css_variables())

    def shut_down(self) -> None:
        """Finish the verdicts already given and stop the server. Call this after the app has exited."""
        self._stopping.set()
        self.session.finish_writes()
        self.session.live.report_progress_to(None)
        if self.server_child:
            self.server_child.stop()
        if self.session.past:
            self.session.past.close()

    def on_unmount(self) -> None:
        self._stopping.set()

    def say(self, message: Text | str, style: str = "muted", *, lasting: bool = False) -> None:
        """Put a message in the status bar. It expires, unless it is `lasting`, as for work under way."""
        self.session.message = line(message, style) if isinstance(message, str) else message
        if self._message_expiry:
            self._message_expiry.cancel()
        if message and not lasting:
            seconds = MESSAGE_SECONDS * (2 if style == "danger" else 1)
            self._message_expiry = asyncio.get_running_loop().call_later(
                seconds, self.call_later, self._expire, self.session.message
            )
        self._redraw_bars()

    def store_changed(self) -> None:
        self._reloaded_at = self._tip()
        for view in self.views:
            view.store_changed()
        self._refresh_store_status(after=RELOAD_AFTER_SECONDS)
        self.session.live.semantic.catch_up_soon()

    def remember(self, **choices: object) -> None:
        self.session.preferences.remember(**choices)
        self.write(self.session.preferences.save, lambda _: None)

    async def show(self, tab: str) -> None:
        if tab == LINEAGE and self.current_mode != LINEAGE:
            await self.show_lineage(self.session.record_id)
        else:
            await self.switch_mode(tab)

    async def show_lineage(self, record_id: str | None) -> None:
        (await self._lineage_tab()).centre_on(record_id)

    async def show_spread(self, origin: Origin) -> None:
        (await self._lineage_tab()).follow(origin, afresh=True)

    async def _lineage_tab(self) -> "LineageView":
        if self.current_mode != LINEAGE:
            self.session.came_from = self.current_mode
            await self.switch_mode(LINEAGE)
        return cast("LineageView", self.view)

    def travel(self, past: Store | None) -> None:
        """Show a past state of the store, or the present if `past` is `None`."""
        earlier, self.session.past = self.session.past, past
        if earlier and earlier is not past:
            self.write(earlier.close, lambda _: None)
        for view in self.views:
            view.store_replaced()
        self._refresh_store_status()
        if past and past.past:
            past.report_progress_to(self._progress)
            when = f"Read-only. {past.past.account} "
            self.say(Text.assemble((when, "caution"), self.view.hint("{back}", " returns")), lasting=True)
            self.call_later(self.show, TRAILS)
        else:
            self.say("Back in the present.")

    def open_page(self, title: str, make: Callable[[], Page]) -> None:
        self.fetch("page", make, lambda page: self.push_screen(PageDialog(title, page)))

    def _new_view(self, tab: str) -> BaseView[Any]:
        return view_class(tab)(self)

    def _follow_store(self, tip: str) -> None:
        try:
            for _ in self.session.live.watch(tip, self._stopping):
                self.call_later(self._head_moved)
        except StoreError as error:
            self.call_later(self.show_error, error)

    def _head_moved(self) -> None:
        """A write of the app's own has most often had its reload by now."""
        if self._reloaded_at is None or self._reloaded_at != self._tip():
            self.store_changed()

    def _tip(self) -> str | None:
        try:
            return self.session.live.tip
        except StoreError:
            # The reload meets this too, and reports it.
            return None

    def _progress(self, task: str, done: int, total: int) -> None:
        # Quitting abandons a long read, but a verdict that was given is finished.
        if self._stopping.is_set() and done < total and not self.session.is_in_a_write:
            raise UnavailableError("The app is closing.", "Open it again to go on.")
        bar = ("█" * (20 * done // max(total, 1))).ljust(20, "░")
        message = f"{task} {bar} {done:,} of {total:,}" if done < total else ""
        # Through a tab, since the app's own messages wait while it carries out a key, such as a first undo.
        (self.views[0] if self.views else self).call_later(self.say, message, "caution", lasting=True)

    def _expire(self, message: Text) -> None:
        if self.session.message is message:
            self.say("")

    def _refresh_store_status(self, after: float = 0) -> None:
        def arrived(status: StoreStatus) -> None:
            self.session.store_status = status
            self._redraw_bars()

        self.fetch(
            "status", partial(StoreStatus.of, self.session.store, self.session.actor), arrived, after=after
        )

    def _warn(self, problems: list[str]) -> None:
        if problems:
            more = ["Run `fava-tui doctor` for the rest."] if problems[3:] else []
            self.notify("\n".join([*problems[:3], *more]), severity="warning", timeout=30, markup=False)

    def _server_changed(self, state: ServerState) -> None:
        self.session.server = state
        self._redraw_bars()
        if state.failure:
            retry = f"The app works without it; {self.session.keys.shown('restart_server')} tries again."
            self.show_error(StoreError(f"The MCP server is not running. {state.failure}", retry))

    def _theme_changed(self, theme: Theme) -> None:
        self.session.renderer = renderer_for(theme)
        for view in self.views:
            view.restyle()
        self._redraw_bars()
        if not self.no_color and theme.name != self.session.preferences.theme:
            self.remember(theme=theme.name)

    def _redraw_bars(self) -> None:
        for view in self.views:
            for bar in view.query(Bar):
                bar.refresh()
