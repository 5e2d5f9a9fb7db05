"""A person at the keys of the real app: press, wait until it is idle, read the screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from fava_tui.ui.app import FavaApp
from tests.support import OPERATOR

_NAMED = {"enter", "escape", "space", "tab", "up", "down", "left", "right", "backspace", "f1"}


class Driver:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot

    @property
    def screen(self):
        update = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text for strip in update)

    @property
    def cursor_line(self):
        return [line for line in self.screen.splitlines() if "│▌" in line][-1]

    async def idle(self):
        quiet = 0
        while quiet < 3:
            await self.pilot.pause(0.005)
            quiet = 0 if any(not worker.is_finished for worker in self.app.workers) else quiet + 1

    async def press(self, *keys):
        """Each is a named key or a text to type."""
        for key in keys:
            await self.settled()
            self.type_ahead(key)
            await self.idle()

    def type_ahead(self, *keys):
        for key in keys:
            named = key in _NAMED or "+" in key[1:]
            for each in [key] if named else key:
                character = {"space": " ", "enter": "\r"}.get(each) if named else each
                self.app.post_message(events.Key(each if named else _character_to_key(each), character))

    async def sees(self, *texts, seconds=30):
        """For what arrives from outside, which being idle says nothing about."""
        deadline = time.monotonic() + seconds
        while not all(text in self.screen for text in texts):
            assert time.monotonic() < deadline, f"{texts} never appeared in\n{self.screen}"
            await asyncio.sleep(0.02)
        await self.idle()

    async def settled(self):
        """A person takes a moment to read, which the app counts on."""
        while getattr(self.app.view, "is_settling", False):
            await asyncio.sleep(0.05)
        self.app.previous_action = None


@asynccontextmanager
async def running(store, size=(80, 24), **options):
    app = FavaApp(store, OPERATOR, **options)
    # As `App.run` does, and `run_test` does not.
    asyncio.get_running_loop().set_task_factory(getattr(asyncio, "eager_task_factory", None))
    try:
        async with app.run_test(size=size, notifications=True) as pilot:
            driver = Driver(app, pilot)
            await driver.idle()
            yield driver
    finally:
        app.shut_down()
