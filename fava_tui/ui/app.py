"""The app: it turns keys and clicks into actions, and gives each to the tab or to `AppActions`."""

import inspect
import sys
import time
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType

from fava_tui.ui.actions import ACTIONS
from fava_tui.ui.app_actions import AppActions
from fava_tui.ui.dialogs.basic import FormDialog
from fava_tui.ui.session import ActionRequested
from fava_tui.ui.views.view import BaseView
from store import Actor, Store, StoreError

# While the filter box has the keyboard, only these are actions.
_WHILE_TYPING = ("escape", "up", "down", "ctrl+c", "ctrl+p", "f1")


class FavaApp(AppActions, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c,ctrl+q", "quit")]

    async def on_event(self, event: events.Event) -> None:
        """Keys are dispatched here, in order, so that what is typed ahead of a dialog lands inside it."""
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await super().on_event(event)
        elif isinstance(event, events.Key) and event.key == "ctrl+c":
            await self._route(event)
        elif self.session.type_ahead.waiting or self.session.type_ahead.answered:
            self.session.type_ahead.waiting.append(event)
        elif not self.session.type_ahead.predates_a_refusal(event):
            await self._route(event)

    async def on_action_requested(self, message: ActionRequested) -> None:
        await self.perform(message.name)

    async def on_verdict_ended(self) -> None:
        ahead = self.session.type_ahead
        while ahead.waiting and not (ahead.unwritten_verdicts or ahead.answered):
            await self._route(ahead.waiting.popleft())

    async def perform(self, name: str, pressed_at: float | None = None) -> None:
        action, view = ACTIONS[name], self.view
        self.session.pressed_at = pressed_at or time.monotonic()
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
                self.session.type_ahead.expect_strays()
            return
        self.session.is_performing = True
        try:
            outcome = getattr(view if hasattr(view, f"do_{name}") else self, f"do_{name}")()
            if inspect.isawaitable(outcome):
                await outcome
        except StoreError as error:
            self.show_error(error)
            self.session.type_ahead.expect_strays()
        finally:
            self.session.is_performing = False
        self.session.previous_action = name

    async def _route(self, event: events.Key | events.Paste) -> None:
        if isinstance(event, events.Key) and isinstance(self.screen, FormDialog):
            self.session.type_ahead.went_to_a_form(event)
            self.session.type_ahead.answered |= self.screen.is_answered_by(event.key)
        elif isinstance(event, events.Key) and isinstance(self.screen, BaseView):
            key = event.character if event.is_printable and event.character != " " else event.key
            action = self.session.keys.action(self.current_mode, key or "")
            stray = self.session.type_ahead.is_stray(event)
            if action and (not self.view.is_typing or key in _WHILE_TYPING):
                # Quitting waits too, or a refusal would go unseen.
                final = action.writes or (action.name == "quit" and event.is_printable)
                if final and self.session.type_ahead.unwritten_verdicts:
                    self.session.type_ahead.waiting.appendleft(event)
                elif not (final and stray):
                    await self.perform(action.name, event.time)
                return
        await super().on_event(event)


def run_app(store: Store, actor: Actor, *, port: int | None, past: Store | None) -> None:
    # Signals are worked out in a thread. At Python's 5 ms, a key would wait for it at each of its many steps.
    sys.setswitchinterval(0.0005)
    app = FavaApp(store, actor, port=port, past=past)
    try:
        app.run(mouse=app.session.preferences.mouse)
    finally:
        app.shut_down()
    if app.return_code:
        raise SystemExit(app.return_code)
