"""Maps keys to actions. The person's own choices override the defaults."""

import difflib
import re
from collections.abc import Mapping

from fava_tui.ui.actions import ACTIONS, KeyAction
from store import InvalidInputError
from store.api import settings_file
from store.base.text import quoted

_NAMED = "space|enter|escape|tab|backspace|delete|insert|home|end|pageup|pagedown|up|down|left|right"
_KEY = re.compile(rf"\S|((ctrl|alt|shift|super)\+)*({_NAMED}|f\d\d?|[a-z0-9])")
_SHOWN_AS = {"escape": "esc", "up": "↑", "down": "↓", "left": "←", "right": "→"}


class Keymap:
    def __init__(self, choices: object = None) -> None:
        """`choices` is the `keys` setting, which maps each action's name to a key or a list of keys."""
        chosen = _checked(choices or {})
        taken = {(view, key) for name, keys in chosen.items() for key in keys for view in ACTIONS[name].views}
        # A chosen key displaces the default that had it.
        self._keys = {
            name: chosen.get(
                name,
                tuple(key for key in action.keys if not any((view, key) in taken for view in action.views)),
            )
            for name, action in ACTIONS.items()
        }
        self._actions: dict[tuple[str, str], KeyAction] = {}
        for name, keys in self._keys.items():
            for place in ((view, key) for view in ACTIONS[name].views for key in keys):
                if (holder := self._actions.setdefault(place, ACTIONS[name])).name != name:
                    raise _invalid(
                        f"{quoted(place[1])} is given to both {holder.name} and {name}.", "Change one"
                    )

    def action(self, view: str, key: str) -> KeyAction | None:
        return self._actions.get((view, key))

    def shown(self, name: str) -> str:
        """Return the action's first key, as a hint shows it."""
        return next(iter(self.all_shown(name)), "(palette)")

    def all_shown(self, name: str) -> list[str]:
        return [_SHOWN_AS.get(key, key) for key in self._keys[name]]


def _checked(choices: object) -> dict[str, tuple[str, ...]]:
    if not isinstance(choices, Mapping):
        raise _invalid("`keys` must map action names to keys.", "Write lines such as `approve: y`")
    checked = {}
    for name, value in choices.items():
        if name not in ACTIONS:
            similar = difflib.get_close_matches(name, ACTIONS, n=1)
            raise _invalid(
                f"There is no action {quoted(name)}.", f"Write {similar[0]}" if similar else "Remove it"
            )
        typed = [str(key) for key in (value if isinstance(value, list) else [value]) if key is not None]
        checked[name] = tuple(
            key if len(key) == 1 else key.lower().replace("escape", "esc").replace("esc", "escape")
            for key in typed
        )
        if unknown := [key for key in checked[name] if not _KEY.fullmatch(key)]:
            raise _invalid(
                f"{quoted(unknown[0])} is not a key.", "Use a character, or a name such as ctrl+y,"
            )
    return checked


def _invalid(message: str, remedy: str) -> InvalidInputError:
    return InvalidInputError(message, f"{remedy} under `keys` in {settings_file()}.", code="invalid_config")
