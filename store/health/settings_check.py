"""Finding settings that have no effect as they are written, such as misspelt ones."""

import difflib
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Any

from store.base.text import one_line, quoted
from store.errors import StoreError
from store.git.repository import Repository
from store.records.layout import NOTES, Layout
from store.settings import machine
from store.settings.config import CONFIG_FILE, committed_settings
from store.settings.keys import Home, Key
from store.settings.projects import PROJECT_FILE, own_settings
from store.settings.values import Settings, keys_in

Keys = Mapping[str, Key[Any]]

_KEYS = {home: keys_in(home) for home in Home}
_FROM_FAVA_TRAILS = {name: key for name, key in _KEYS[Home.MACHINE].items() if machine.is_shared(name)}


def problems(settings: Settings, layout: Layout) -> list[str]:
    repository, tip, folder = settings.repository, str(settings.commit), layout.trails_dir
    ours, theirs = machine.settings_files()
    project_file = settings.project.root / PROJECT_FILE
    committed = partial(committed_settings, repository, tip)
    found = [
        *_in_file(CONFIG_FILE, committed, _KEYS[Home.STORE]),
        *_trails_elsewhere(repository, tip, folder),
        *_in_file(ours, partial(machine.read, ours), _KEYS[Home.MACHINE]),
        *_in_file(theirs, partial(machine.read, theirs), _FROM_FAVA_TRAILS),
        *_in_file(project_file, partial(own_settings, project_file), _KEYS[Home.PROJECT]),
        *_misnamed("", repository.names_in(tip, ""), CONFIG_FILE),
        *_misnamed(f"{ours.parent}/", [file.name for file in ours.parent.glob("*")], CONFIG_FILE),
    ]
    for trail_folder, names in _folders(repository, tip, folder):
        path = f"{trail_folder}/{PROJECT_FILE}"
        found += _misnamed(f"{trail_folder}/", names, PROJECT_FILE)
        if PROJECT_FILE in names:
            found += _in_file(path, partial(committed, path), _KEYS[Home.TRAIL])
    return list(map(one_line, found))


def _in_file(file: object, read: Callable[[], Mapping[str, Any]], known: Keys) -> Iterator[str]:
    try:
        settings = read()
    except StoreError as error:
        yield str(error)
        return
    for name, value in settings.items():
        if value in (None, "", [], {}):
            continue
        if (key := known.get(name)) is None:
            yield _unknown(file, name, known)
        elif key.choices and (str(value).strip().lower() if key.any_case else value) not in key.choices:
            choices = " or ".join(map(str, key.choices)).lower()
            yield f"{name} in {file} is {quoted(str(value))}, but must be {choices}."
        elif key.parts and isinstance(value, dict):
            yield from _in_file(f"{name} of {file}", value.copy, {part.name: part for part in key.parts})


def _unknown(file: object, key: str, known: Collection[str]) -> str:
    said = f"{quoted(key)} in {file} has no effect."
    # `trust_gate` and `trust_gate_policy` are one setting, by the name that it has in each file.
    twin = {"trust_gate": "trust_gate_policy", "trust_gate_policy": "trust_gate"}.get(key)
    if twin in known:
        return f"{said} Did you mean {twin}?"
    if homes := [home for home, keys in _KEYS.items() if key in keys]:
        return f"{said} It belongs in {' or '.join(homes)}."
    if close := _closest(key, known):
        return f"{said} Did you mean {close}?"
    for home, keys in _KEYS.items():
        if close := _closest(key, keys):
            return f"{said} Did you mean {close}, in {home}?"
    return f"{said} It is not a setting of this version; see docs/settings.md."


def _closest(word: str, known: Collection[str], cutoff: float = 0.7) -> str | None:
    return next(iter(difflib.get_close_matches(word[:100].lower(), known, 1, cutoff)), None)


def _misnamed(folder: str, names: Collection[str], right: str) -> Iterator[str]:
    for name in names:
        is_yaml = name.lower().endswith((".yaml", ".yml"))
        if name != right and is_yaml and _closest(name, [right], 0.85):
            yield f"{folder}{name} is not read. Settings belong in {right}."


def _trails_elsewhere(repository: Repository, tip: str, folder: str) -> Iterator[str]:
    """Reports a misspelt `trails_dir`, even after an agent's first save has made that folder."""
    default = Layout().trails_dir
    is_missing = not repository.exists_at(tip, folder)
    said = f"trails_dir (or FAVA_TRAILS_DIR) names {quoted(folder)}"
    for other in repository.names_in(tip, ""):
        is_likely = is_missing or other == default or _closest(other, [folder.lower()])
        if not is_likely or f"{folder}/".startswith(f"{other}/"):
            continue
        if any("thoughts" in names for _, names in _folders(repository, tip, other)):
            yield f"{said}, so the records in {quoted(other)} are not read."
            return
    if is_missing and folder != default:
        yield f"{said}, but the store has no such folder."


def _folders(repository: Repository, tip: str, top: str) -> Iterator[tuple[str, list[str]]]:
    """Each folder with the names in it, leaving out those that hold records."""
    waiting = [top]
    for folder in waiting:
        names = repository.names_in(tip, folder)
        yield folder, names
        waiting += [f"{folder}/{name}" for name in names if name not in ("thoughts", NOTES, PROJECT_FILE)]
