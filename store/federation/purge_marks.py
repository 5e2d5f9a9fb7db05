"""What keeps purged text from coming back by sync: a committed mark that names the history that held it."""

import shlex

from store.base.local_state import LocalState
from store.errors import ConflictError
from store.git.marks import marks_at
from store.git.remote import Remote
from store.git.repository import Repository


def awaiting_force_push(repository: Repository) -> LocalState:
    return LocalState(repository.local_dir, "purged")


def force_push_command(remote: Remote) -> str:
    folder = remote.repository.folder
    return shlex.join(
        ["git", "-C", str(folder), "push", "--force", remote.name, f"HEAD:refs/heads/{remote.branch}"]
    )


def refuse_until_force_pushed(remote: Remote, tip: str) -> None:
    """Raise while the remote has a purged text. It does not fetch, which would bring it back."""
    state = awaiting_force_push(remote.repository)
    if not (noted := state.read().get("commits")):
        return
    # One that HEAD lacks is from a purge that was refused, or that a later one has rewritten.
    made = [commit for commit in noted if remote.repository.contains(tip, commit)]
    if made and not (remote.tip and remote.repository.contains(remote.tip, made[-1])):
        raise ConflictError(
            "A record was purged here, and the remote still has it.",
            f"Run: {force_push_command(remote)}",
            code="purge_not_pushed",
        )
    with state.editing() as entries:
        entries.clear()


def refuse_if_purged_elsewhere(repository: Repository, ours: str, theirs: str) -> None:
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
