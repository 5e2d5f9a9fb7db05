"""The file that a purge commits, so that every clone learns what was done to history."""

from typing import NamedTuple

from store.git.repository import Repository

PURGE_MARKS = ".fava-tui/purges"


class Mark(NamedTuple):
    # The first commits that held the text. A history that contains one holds it still.
    held: tuple[str, ...]
    # Rewritten commits whose signatures verified before the rewrite dropped them.
    signed: tuple[str, ...]

    @property
    def path(self) -> str:
        return f"{PURGE_MARKS}/{min(self.held)}"

    def __bytes__(self) -> bytes:
        return "".join(
            f"{kind} {commit}\n" for kind in self._fields for commit in getattr(self, kind)
        ).encode()


def marks_at(repository: Repository, commit: str) -> list[Mark]:
    paths = (f"{PURGE_MARKS}/{name}" for name in repository.names_in(commit, PURGE_MARKS))
    blobs = (repository.blob_at(commit, path) for path in paths)
    return [_read(repository, blob.id) for blob in blobs if blob and blob.is_file]


def marks_added_by(repository: Repository, commit: str) -> list[Mark]:
    earlier = [mark for parent in repository.commit(commit).parents for mark in marks_at(repository, parent)]
    return [mark for mark in marks_at(repository, commit) if mark not in earlier]


def _read(repository: Repository, blob_id: str) -> Mark:
    lines = [line.partition(" ") for line in repository.read(blob_id).decode(errors="replace").splitlines()]
    return Mark(*(tuple(commit for word, _, commit in lines if word == kind) for kind in Mark._fields))
