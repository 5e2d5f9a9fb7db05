"""The `post-commit` hook that starts a scan."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from store.attribution.decisions import followed
from store.base.files import replace_file
from store.engine import Engine
from store.errors import UnavailableError
from store.git.code_repository import CodeRepository
from store.git.find_code import readable_code_at
from store.settings.projects import SCOPE_VARIABLE, repository_top

_START, _END = "# fava-tui:start", "# fava-tui:end"
_OUR_BLOCK = re.compile(rf"^{_START}\n.*?^{_END}\n?", re.MULTILINE | re.DOTALL)
_SHELL = re.compile(r"#!\s*\S*/(?:env\s+(?:-S\s+)?)?(?:ba|da|k|z|a)?sh(?: [^\r\n]*)?(?:\n|\Z)")
_FOLDER_VARIABLE = "FAVA_TRAILS_DIR"
_LOG = "fava-tui-scan.log"
_OUR_SCAN = re.compile(rf"^[^#\n]*; ({_FOLDER_VARIABLE}=.*) 2>>.*{re.escape(_LOG)}", re.MULTILINE)
_COMMIT_VARIABLES = [
    f"GIT_{who}_{what}" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL", "DATE")
]


class CommitHook(NamedTuple):
    """With an `obstacle`, nothing was changed, and `line` is for a person to add to the hook."""

    path: Path
    line: str
    obstacle: str | None = None


class HookState(NamedTuple):
    path: Path
    is_installed: bool
    # Doing without the hook is a choice. One that fails does so in silence, and is a fault.
    sound: bool
    finding: str


def install(code: CodeRepository, scan: Sequence[str]) -> CommitHook:
    """Install a hook that runs the command `scan`. Installing again replaces only our own lines."""
    if (hook := _hook_for(code, scan)).obstacle:
        return hook
    try:
        return _insert(hook)
    except OSError as error:
        raise UnavailableError(
            f"Cannot install {hook.path}: {error.strerror}.", "Check its permissions, or use --no-hooks."
        ) from error


def lacks_commit_hook(folder: Path) -> bool:
    """Return whether `install` would add our lines to the hook of the repository around a folder."""
    code = readable_code_at(repository_top(folder) or folder)
    if code is None or (hook := _hook_for(code, ())).obstacle:
        return False
    return not os.access(hook.path, os.R_OK) or _START.encode() not in hook.path.read_bytes()


def examine(engine: Engine) -> HookState | None:
    """Return the state of the current project's hook, or `None` outside a code project that uses a store."""
    root, trail = engine.settings().project
    if (code := readable_code_at(repository_top(root) or root)) is None:
        return None
    path = _hook_for(code, ()).path
    is_followed = followed(engine.projects, code.root) is not None
    if (scan := _scan_in(path)) is None:
        if not (trail or is_followed):
            return None
        finding = "none, so commits are not checked as they are made; `fava-tui init` sets it up"
        return HookState(path, False, True, finding)
    program, store = scan[0], Path(scan[scan.index("--repo") + 1]) if "--repo" in scan[:-1] else None
    if not os.access(path, os.X_OK):
        return HookState(path, True, True, f"{path} is switched off, since it is not executable")
    if shutil.which(program) is None:
        fault = f"runs {program}, which is missing"
    elif store and not os.access(store, os.F_OK):
        fault = f"uses the store {store}, which is missing"
    elif store and store.resolve() != engine.repository.folder.resolve():
        return HookState(path, True, True, f"{path} checks each commit against another store, {store}")
    elif not is_followed:
        fault = "checks nothing, since the store does not follow this folder"
    else:
        return HookState(path, True, True, f"{path} checks each commit")
    return HookState(path, True, False, f"{path} {fault}. Run `fava-tui init` again.")


def _scan_in(hook: Path) -> list[str] | None:
    """Return the command in our line, whether `install` or a person has put that line there."""
    with suppress(OSError, ValueError):
        if hook.is_file() and (found := _OUR_SCAN.search(os.fsdecode(hook.read_bytes()))):
            return shlex.split(found[1])[1:] or None
    return None


def _hook_for(code: CodeRepository, scan: Sequence[str]) -> CommitHook:
    elsewhere = code.setting("core.hooksPath")
    own_folder = code.common_dir() / "hooks"
    folder = code.root / Path(elsewhere).expanduser() if elsewhere else own_folder
    hook = CommitHook(folder / "post-commit", _line(scan, code.common_dir() / _LOG))
    if folder.resolve() != own_folder.resolve() or own_folder.is_symlink() or hook.path.is_symlink():
        return hook._replace(obstacle="other projects or people may share it (core.hooksPath, or a link)")
    return hook


def _insert(hook: CommitHook) -> CommitHook:
    exists = hook.path.exists()
    if exists and not os.access(hook.path, os.X_OK):
        return hook._replace(obstacle="it is not executable, and so is switched off")
    data = hook.path.read_bytes() if exists else b"#!/bin/sh\n"
    text = data.decode(errors="replace")
    # Git gives a script without a `#!` line to the shell.
    first_line = _SHELL.match(text)
    if text.encode() != data or "\0" in text or (text.startswith("#!") and not first_line):
        return hook._replace(obstacle="it is not a shell script in UTF-8")
    # At the top, since the rest may well end in `exit` or `exec`.
    top = first_line[0].rstrip("\n") + "\n" if first_line else ""
    rest = _OUR_BLOCK.sub("", text[len(top) :])
    replace_file(hook.path, f"{top}{_START}\n{hook.line}\n{_END}\n{rest}")
    if not exists:
        hook.path.chmod(0o755)
    return hook


def _line(scan: Sequence[str], log: Path) -> str:
    folder = os.environ.get(_FOLDER_VARIABLE, "")
    steps = [
        # A rebase would start one scan for each commit that it picks.
        '[ -d "$(git rev-parse --git-path rebase-merge)" ] && exit',
        # These describe the code project's commit, and must not reach Git in the store.
        f"unset $(git rev-parse --local-env-vars) {SCOPE_VARIABLE} {' '.join(_COMMIT_VARIABLES)}",
        f"{_FOLDER_VARIABLE}={shlex.quote(folder)} {shlex.join(scan)} 2>>{shlex.quote(str(log))}",
    ]
    return f"( ({'; '.join(steps)}) & ) </dev/null >/dev/null 2>&1 || :"
