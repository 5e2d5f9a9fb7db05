"""Finding settings that have no effect as they are written, such as misspelt ones."""

import difflib
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Any

from store.base.text import one_line, quoted
from store.engine import Engine
from store.errors import StoreError
from store.git.repository import Repository
from store.records.layout import NOTES, Layout
from store.review.policy import Policy
from store.settings import machine
from store.settings.config import CONFIG_FILE, committed_settings
from store.settings.projects import PROJECT_FILE, find_project, own_settings

_REVIEWER = {
    "trust_gate",
    "trust_gate_api_base",
    "trust_gate_api_key_env",
    "trust_gate_api_key_file",
    "trust_gate_context",
    "trust_gate_decisions_config",
    "trust_gate_extra_body",
    "trust_gate_model",
    "trust_gate_provider",
    "trust_gate_timeout_secs",
}
_STORE, _MACHINE = f"the store's {CONFIG_FILE}", f"this machine's fava-tui/{CONFIG_FILE}"
_TRAIL, _PROJECT = f"a trail's {PROJECT_FILE}", f"a code project's {PROJECT_FILE}"
# With those that only FAVA Trails reads, since it shares these files.
_KEYS = {
    _STORE: _REVIEWER
    | {"trails_dir", "push_strategy", "hooks", "notes", "openrouter_api_key_env"}
    | {"remote_url", "tool_timeout_secs", "trails"},
    _MACHINE: _REVIEWER
    | {"keys", "mouse", "rejection_reasons", "embedding", "openrouter_api_key_env"}
    | {"sync_interval_secs", "sync_timeout_secs"}
    | {"require_signed_approvals", "allowed_signers", "reviewer_signing_key"},
    _TRAIL: {"name", "trust_gate_policy"}
    | {"gc_interval_snapshots", "gc_interval_seconds", "default_namespace", "stale_draft_days"},
    _PROJECT: {"scope"},
}
_DECISIONS_KEYS = ("trust_gate_noul_question", "trust_gate_noul_threshold")
_POLICIES = tuple(Policy)
_CHOICES = {"trust_gate": _POLICIES, "trust_gate_policy": _POLICIES, "push_strategy": ("manual", "immediate")}
# These are compared as they are, with no regard for another letter case.
_EXACT_CHOICES = {"notes": ("shared", "private"), "mouse": (True, False), "trust_gate_context": (True, False)}


def problems(engine: Engine) -> list[str]:
    repository, tip, folder = engine.repository, engine.tip(), engine.layout.trails_dir
    ours, theirs = machine.settings_files()
    project_file = find_project().root / PROJECT_FILE
    committed = partial(committed_settings, repository, tip)
    found = [
        *_in_file(CONFIG_FILE, committed, _KEYS[_STORE]),
        *_trails_elsewhere(repository, tip, folder),
        *_in_file(ours, partial(machine.read, ours), _KEYS[_MACHINE]),
        *_in_file(theirs, partial(machine.read, theirs), _REVIEWER),
        *_in_file(project_file, partial(own_settings, project_file), _KEYS[_PROJECT]),
        *_misnamed("", repository.names_in(tip, ""), CONFIG_FILE),
        *_misnamed(f"{ours.parent}/", [file.name for file in ours.parent.glob("*")], CONFIG_FILE),
    ]
    for trail_folder, names in _folders(repository, tip, folder):
        path = f"{trail_folder}/{PROJECT_FILE}"
        found += _misnamed(f"{trail_folder}/", names, PROJECT_FILE)
        if PROJECT_FILE in names:
            found += _in_file(path, partial(committed, path), _KEYS[_TRAIL])
    return list(map(one_line, found))


def _in_file(file: object, read: Callable[[], Mapping[str, Any]], known: Collection[str]) -> Iterator[str]:
    try:
        settings = read()
    except StoreError as error:
        yield str(error)
        return
    for key, value in settings.items():
        if value in (None, "", [], {}):
            continue
        if key not in known:
            yield _unknown(file, key, known)
        elif key in _CHOICES and str(value).strip().lower() not in _CHOICES[key]:
            yield f"{key} in {file} is {quoted(str(value))}, but must be {' or '.join(_CHOICES[key])}."
        elif key in _EXACT_CHOICES and value not in _EXACT_CHOICES[key]:
            choices = " or ".join(map(str, _EXACT_CHOICES[key])).lower()
            yield f"{key} in {file} is {quoted(str(value))}, but must be {choices}."
        elif key == "trust_gate_decisions_config" and isinstance(value, dict):
            yield from _in_file(f"{key} of {file}", value.copy, _DECISIONS_KEYS)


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
    """It is still named after an agent's first save has made the misspelt folder."""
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
