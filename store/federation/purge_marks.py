"""What keeps purged text from coming back by sync: a committed mark that names the history that held it."""

import shlex

from store.base.local_state import LocalState
from store.engine import Engine
from store.errors import ConflictError
from store.git.marks import marks_at
from store.git.remote import Remote


def awaiting_force_push(engine: Engine) -> LocalState:
    return LocalState(engine.repository.local_dir, "purged")


def force_push_command(engine: Engine, remote: Remote) -> str:
    folder = engine.repository.work_dir or engine.repository.git_dir
    return shlex.join(
        ["git", "-C", str(folder), "push", "--force", remote.name, f"HEAD:refs/heads/{remote.branch}"]
    )


def refuse_until_force_pushed(engine: Engine, remote: Remote) -> None:
    """Raise while the remote has a purged text. It does not fetch, which would bring it back."""
    state = awaiting_force_push(engine)
    if not (noted := state.read().get("commits")):
        return
    # One that HEAD lacks is from a purge that was refused, or that a later one has rewritten.
    made = [commit for commit in noted if engine.repository.contains(engine.tip(), commit)]
    if made and not (remote.tip and engine.repository.contains(remote.tip, made[-1])):
        raise ConflictError(
            "A record was purged here, and the remote still has it.",
            f"Run: {force_push_command(engine, remote)}",
            code="purge_not_pushed",
        )
    with state.editing() as entries:
        entries.clear()


def refuse_if_purged_elsewhere(engine: Engine, theirs: str) -> None:
    repository, ours = engine.repository, engine.tip()
    for tip, other, cause in (
        (theirs, ours, "A record was purged from the remote, and this clone's history still holds it."),
        (ours, theirs, "The remote's history again holds a record that was purged."),
    ):
        for mark in marks_at(repository, tip):
            if any(
                repository.contains(other, commit) for commit in map(repository.resolve, mark.held) if commit
            ):
                remedy = "Export what you have not pushed, delete this clone, and clone again."
                raise ConflictError(
                    cause, remedy if tip == theirs else "Force-push this clone again.", code="purged"
                )
