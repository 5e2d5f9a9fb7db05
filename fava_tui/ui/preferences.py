"""How this person likes the app: settings that they write, and choices that the app remembers."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

from fava_tui.ui.keymap import Keymap
from store.base.files import replace_file
from store.settings.machine import machine_settings

_STOCK_REASONS = (
    "Not lasting: this is about one task or one moment.",
    "No evidence: say how you know.",
    "Too vague to act on.",
    "Already recorded.",
    "Wrong trail.",
)


class Preferences:
    def __init__(self) -> None:
        settings = machine_settings()
        self.keymap = Keymap(settings.get("keys"))
        self.mouse = settings.get("mouse") is not False
        interval = settings.get("sync_interval_secs", 0)
        self.sync_interval = max(float(interval), 0) if isinstance(interval, int | float) else 0
        reasons = settings.get("rejection_reasons") or _STOCK_REASONS
        self.rejection_reasons = [str(each) for each in ([reasons] if isinstance(reasons, str) else reasons)]
        # Apart from the settings file, so that the app never rewrites what a person wrote there.
        self._file = (
            Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "fava-tui/app.json"
        )
        self._remembered: dict[str, Any] = {}
        with contextlib.suppress(OSError, ValueError, TypeError):
            self._remembered = dict(json.loads(self._file.read_bytes()))

    @property
    def theme(self) -> str:
        return str(self._remembered.get("theme"))

    @property
    def side_by_side(self) -> bool:
        return self._remembered.get("side_by_side") is True

    def remember(self, **choices: object) -> None:
        self._remembered |= choices

    def save(self) -> None:
        with contextlib.suppress(OSError):
            replace_file(self._file, json.dumps(self._remembered))
