"""A code project that libgit2 cannot open, as with reftable or SHA-256, read through the `git` program."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from store.errors import UnavailableError
from store.git import program
from store.git.code_repository import CodeRepository
from store.git.repository import Blob, Commit, FileChange

_SECONDS = 300
_COMMITS_AT_ONCE = 500
_COMMIT_FORMAT = "--format=%H%x00%P%x00%an%x00%ae%x00%ct%x00%B"
# Reading a partial clone must not reach for the network.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1"}


class CodeByProgram(CodeRepository):
    """This class has no `raw` repository, so it overrides each reading method that would use one."""

    def __init__(self, root: Path) -> None:
        self.root = self.work_dir = self.folder = root
        self.git_dir = Path(self._ask("rev-parse", "--absolute-git-dir").output.removesuffix("\n"))
        self._commits: dict[str, Commit] = {}
        self._changes = lru_cache(maxsize=64)(self._compare)

    def head(self) -> str | None:
        return self.resolve("HEAD")

    @property
    def branch(self) -> str | None:
        return self._ask("branch", "--show-current").output.strip() or None

    @property
    def is_shallow(self) -> bool:
        return (self.common_dir() / "shallow").exists()

    def has(self, object_id: str) -> bool:
        return self._try("cat-file", "-e", "--end-of-options", object_id).ok

    def size(self, blob_id: str) -> int:
        return int(self._ask("cat-file", "-s", blob_id).output)

    def read(self, blob_id: str) -> bytes:
        heading, _, rest = self._ask("cat-file", "--batch", stdin=blob_id.encode()).data.partition(b"\n")
        if heading.endswith(b" missing"):
            raise KeyError(blob_id)
        return rest[:-1]

    def blob_at(self, commit: str | None, path: str) -> Blob | None:
        mode, kind, object_id = self._listed(commit, path) or ("", "tree", "")
        return None if kind == "tree" else Blob(object_id, int(mode, 8))

    def exists_at(self, commit: str | None, path: str) -> bool:
        return bool(self._listed(commit, path))

    def changes(self, old: str | None, new: str | None) -> list[FileChange]:
        return list(self._changes(old, new))

    def commit(self, commit_id: str) -> Commit:
        """Return a commit. Its ancestors are read and kept too, since they are usually asked for next."""
        if commit_id not in self._commits:
            self._commits |= {each.id: each for each in self._log(f"-{_COMMITS_AT_ONCE}", commit_id)}
        return self._commits[commit_id]

    def resolve(self, revision: str) -> str | None:
        if "\0" in revision or revision.startswith("^"):
            return None
        done = self._try("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return done.output.strip() if done.ok else None

    def contains(self, tip: str, ancestor: str) -> bool:
        return self._try("merge-base", "--is-ancestor", "--end-of-options", ancestor, tip).ok

    def merge_base(self, one: str, other: str) -> str | None:
        return self._try("merge-base", one, other).output.strip() or None

    def commits_between(self, known: str | None, tip: str) -> list[str]:
        hidden = [f"^{known}"] if known else []
        return self._ask("rev-list", "--date-order", "--reverse", tip, *hidden, "--").output.split()

    def first_parents(self, tip: str) -> Iterator[Commit]:
        yield (commit := self.commit(tip))
        while commit.parents:
            yield (commit := self.commit(commit.parents[0]))

    def patch_id(self, commit: Commit) -> str:
        if len(commit.parents) != 1:
            return commit.id
        patch = self._ask("diff-tree", "--patch", "--full-index", commit.parents[0], commit.id).data
        return self._ask("patch-id", "--stable", stdin=patch).output.partition(" ")[0] or commit.id

    def is_on_a_branch(self, commit_id: str) -> bool:
        if not self.has(commit_id):
            return False
        # `--all` takes in the HEAD of every working tree.
        return not self._ask("rev-list", "-1", commit_id, "--not", "--all", "--").data

    def ignores(self, path: str) -> bool:
        return self._try("check-ignore", "--quiet", "--no-index", "--", f"./{path}").ok

    def _compare(self, old: str | None, new: str | None) -> list[FileChange]:
        ends = [end or self._ask("hash-object", "-t", "tree", "--stdin").output.strip() for end in (old, new)]
        options = ("-r", "-z", "--no-renames", "--ignore-submodules=none")
        parts = self._ask("diff-tree", *options, *ends, "--").output.split("\0")
        found = []
        for summary, path in zip(parts[::2], parts[1::2], strict=False):
            old_mode, new_mode, old_id, new_id, _ = summary.removeprefix(":").split()
            found.append(FileChange(path, _blob(old_id, old_mode), _blob(new_id, new_mode)))
        return sorted(found, key=lambda change: change.path)

    def _listed(self, commit: str | None, path: str) -> list[str]:
        """Return the mode, the type and the id of what is at a path, if anything is."""
        if not commit:
            return []
        listing = self._try("--literal-pathspecs", "ls-tree", "-z", commit, "--", path).output
        return listing.partition("\t")[0].split()

    def _log(self, *arguments: str) -> Iterator[Commit]:
        options = ("-z", "--no-show-signature", "--encoding=UTF-8", _COMMIT_FORMAT)
        fields = iter(self._ask("log", *options, *arguments, "--").output.split("\0"))
        for commit_id, parents, author, email, seconds, message in zip(*[fields] * 6, strict=False):
            at = datetime.fromtimestamp(int(seconds or 0), UTC)
            yield Commit(commit_id, tuple(parents.split()), author, email, at, message)

    def _ask(self, *arguments: str, stdin: bytes = b"") -> program.Finished:
        if not (done := self._try(*arguments, stdin=stdin)).ok:
            raise UnavailableError(
                f"Git cannot read {self.root}: {done.complaint}.",
                "Put a Git that can read it first on PATH; reftable needs 2.45 or later.",
            )
        return done

    def _try(self, *arguments: str, stdin: bytes = b"") -> program.Finished:
        return program.git(
            self.root, "--no-replace-objects", *arguments, timeout=_SECONDS, stdin=stdin, env=_OFFLINE
        )


def _blob(object_id: str, mode: str) -> Blob | None:
    return Blob(object_id, int(mode, 8)) if int(mode, 8) else None
