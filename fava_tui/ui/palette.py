"""The command palette, which finds the current tab's actions by their descriptions."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from fava_tui.ui.actions import ACTIONS, GROUPS, KeyAction
from fava_tui.ui.session import ActionRequested, AppSession, UsesSession


class ActionProvider(Provider):
    async def discover(self) -> Hits:
        for action in self._actions():
            yield DiscoveryHit(self._shown(action), partial(self._request, action), text=action.help)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for action in self._actions():
            if score := max(matcher.match(action.help), 2 * matcher.match(action.label)):
                yield Hit(score, self._shown(action), partial(self._request, action), text=action.help)

    @property
    def _session(self) -> AppSession:
        return cast("UsesSession", self.app).session

    def _request(self, action: KeyAction) -> None:
        self.app.post_message(ActionRequested(action.name))

    def _actions(self) -> Iterator[KeyAction]:
        read_only = self._session.store.read_only
        for action in (each for each in ACTIONS.values() if each not in GROUPS["Move"]):
            if self.app.current_mode in action.views and not (action.writes and read_only):
                yield action

    def _shown(self, action: KeyAction) -> Content:
        keys = " ".join(self._session.keys.all_shown(action.name))
        return Content.assemble(action.help, (f"  {keys}", "dim"))
