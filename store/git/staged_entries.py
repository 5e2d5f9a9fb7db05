"""Reading and changing a copy of the staging area, with libgit2 or, if it is huge, with the `git` program."""

import contextlib
from collections.abc import Collection, Iterable
from pathlib import Path

import pygit2
from pygit2.enums import FileMode

from store.errors import UnavailableError
from store.git import program
from store.git.repository import Blob, FileChange, Repository

# Nothing runs but Git, and it writes one whole file that libgit2 can read.
_PLAINLY = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "index.skipHash=false",
)
_FOLDERS_AT_ONCE = 500


class InMemory:
    def __init__(self, file: Path) -> None:
        self._entries = pygit2.Index(str(file))

    def staged(self, paths: Collection[str]) -> dict[str, Blob]:
        found = {}
        for path in paths:
            with contextlib.suppress(KeyError):
                entry = self._entries[path]
                found[path] = Blob(str(entry.id), entry.mode)
        return found

    def write(self, changes: Iterable[FileChange]) -> None:
        for path, _, new in changes:
            if new:
                self._entries.add(pygit2.IndexEntry(path, pygit2.Oid(hex=new.id), FileMode(new.mode)))
            elif path in self._entries:
                self._entries.remove(path)
        self._entries.write()


class ByProgram:
    """libgit2 would hold every entry in memory, and a server never gives that memory back."""

    def __init__(self, repository: Repository, file: Path) -> None:
        self._repository = repository
        self._file = file
        self._folders_read: set[str] = set()
        self._read: dict[str, Blob] = {}

    def staged(self, paths: Collection[str]) -> dict[str, Blob]:
        # Git compares every entry with every name that it is given, so it is given their folders.
        folders = sorted({path.rpartition("/")[0] or path for path in paths} - self._folders_read)
        self._folders_read.update(folders)
        for start in range(0, len(folders), _FOLDERS_AT_ONCE):
            lines = self._git("ls-files", "--stage", "-z", "--", *folders[start : start + _FOLDERS_AT_ONCE])
            for line in filter(None, lines.split("\0")):
                facts, _, path = line.partition("\t")
                mode, blob, stage = facts.split()
                if stage == "0":
                    self._read[path] = Blob(blob, int(mode, 8))
        return {path: self._read[path] for path in paths if path in self._read}

    def write(self, changes: Iterable[FileChange]) -> None:
        lines = (
            f"{new.mode:o} {new.id}\t{path}\0" if new else f"0 {'0' * 40}\t{path}\0"
            for path, _, new in changes
        )
        self._git("update-index", "-z", "--index-info", stdin="".join(lines).encode())

    def _git(self, *arguments: str, stdin: bytes = b"") -> str:
        options = [word for setting in _PLAINLY for word in ("-c", setting)]
        done = program.git(
            self._repository.folder,
            *options,
            "--literal-pathspecs",
            *arguments,
            timeout=None,
            stdin=stdin,
            env={"GIT_INDEX_FILE": str(self._file)},
        )
        if not done.ok:
            raise UnavailableError(
                f"Git cannot use its index: {done.complaint}.", "Run `git status` in the store."
            )
        return done.output


Entries = InMemory | ByProgram
