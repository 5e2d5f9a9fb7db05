"""Rewriting history with git-filter-repo, for a purge and nothing else."""

import json
import sys
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from store.errors import ConflictError, UnavailableError
from store.git import program
from store.git.repository import Repository

_SCRATCH_REFS = "refs/fava-tui-rewrite"
_OWN_REFS = ("refs/heads/", "refs/tags/")
# Run by git-filter-repo, in a process of its own. It reads its work from a file, never from this text.
_FILTER = """
import json, sys
import git_filter_repo as tool
work = json.load(open(sys.argv[1]))

def blob(item, metadata):
    item.data = work["blobs"].get(item.original_id.decode(), "").encode() or item.data

def commit(item, metadata):
    item.message = work["messages"].get(item.original_id.decode(), "").encode() or item.message

options = "--force --quiet --prune-empty=never --prune-degenerate=never --replace-refs=delete-no-add".split()
arguments = tool.FilteringOptions.parse_args([*options, "--refs", *work["refs"]])
tool.RepoFilter(arguments, blob_callback=blob, commit_callback=commit).run()
"""


def versions_on_any_ref(repository: Repository, file_names: Collection[str]) -> list[tuple[str, str, str]]:
    """Return the commit, path and blob of each write of a file that has one of these names."""
    globs = [
        ":(glob)**/" + "".join(f"\\{each}" if each in "*?[\\" else each for each in name)
        for name in file_names
    ]
    listing = (
        "log",
        f"--exclude={_SCRATCH_REFS}/*",
        "--all",
        "--full-history",
        "-m",
        "--raw",
        "--no-abbrev",
        "--no-renames",
        "--no-show-signature",
        "--format=%H",
    )
    versions, commit = [], ""
    for line in _git(repository, "-c", "core.quotePath=false", *listing, "--", *globs).splitlines():
        if not line.startswith(":"):
            commit = line or commit
        elif (blob := line.split()[3]).strip("0"):
            versions.append((commit, line.partition("\t")[2], blob))
    return versions


def refs_containing(repository: Repository, commits: Collection[str]) -> list[str]:
    containing = [f"--contains={each}" for each in commits]
    return _git(repository, "for-each-ref", "--format=%(refname)", *containing).split() if commits else []


def rewritten(
    repository: Repository, roots: Collection[str], blobs: Mapping[str, str], messages: Mapping[str, str]
) -> dict[str, str]:
    """Rewrite HEAD, branches and tags from the roots on, and return each commit's new id. No ref moves.

    It works in a bare scratch repository, because git-filter-repo would reset the working tree. Commits from
    before the roots are left out, so they keep their ids and signatures.
    """
    affected = refs_containing(repository, roots)
    _refuse_what_cannot_be_rewritten(repository, roots, affected)
    named = filter(
        None, map(repository.resolve, ["HEAD", *(name for name in affected if name.startswith(_OWN_REFS))])
    )
    tips = {tip for tip in named if any(repository.contains(tip, root) for root in roots)}
    if not tips:
        return {}
    earlier = {parent for root in roots for parent in repository.commit(root).parents}
    with tempfile.TemporaryDirectory(dir=repository.local_dir) as folder:
        scratch = Path(folder) / "scratch.git"
        _git(repository, "init", "--quiet", "--bare", str(scratch))
        (scratch / "objects/info/alternates").write_text(f"{repository.common_dir() / 'objects'}\n")
        for tip in tips:
            _git(repository, "--git-dir", str(scratch), "update-ref", f"refs/heads/at-{tip}", tip)
        refs = [*(f"refs/heads/at-{tip}" for tip in tips), *(f"^{each}" for each in earlier)]
        (work := Path(folder) / "work.json").write_text(
            json.dumps({"blobs": blobs, "messages": messages, "refs": refs})
        )
        command = [sys.executable, "-P", "-c", _FILTER, str(work)]
        _succeeded(program.run(command, cwd=scratch, env={"GIT_DIR": "."}, timeout=None))
        _git(
            repository,
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-auto-gc",
            str(scratch),
            f"+refs/heads/*:{_SCRATCH_REFS}/*",
        )
        pairs = map(str.split, (scratch / "filter-repo/commit-map").read_text().splitlines()[1:])
        return {old: new for old, new in pairs if old != new}


def drop_old_history(
    repository: Repository, roots: Collection[str], new_ids: Mapping[str, str], blobs: Collection[str]
) -> None:
    """Move or delete every ref that leads to the old commits, then delete those commits' objects."""
    scratch = _git(repository, "for-each-ref", "--format=%(refname)", _SCRATCH_REFS).split()
    orders = ""
    for name in dict.fromkeys([*refs_containing(repository, roots), *scratch]):
        new = new_ids.get(repository.resolve(name) or "") if name.startswith(_OWN_REFS) else None
        orders += f"update {name} {new}\n" if new else f"delete {name}\n"
    _git(repository, "update-ref", "--no-deref", "--stdin", stdin=orders.encode())
    for leftover in ("ORIG_HEAD", "FETCH_HEAD"):
        (repository.git_dir / leftover).unlink(missing_ok=True)
    _git(repository, "reflog", "expire", "--expire-unreachable=now", "--all")
    _git(repository, "-c", "gc.cruftPacks=false", "gc", "--quiet", "--force", "--prune=now")
    if " blob " in _git(repository, "cat-file", "--batch-check", stdin="\n".join(blobs).encode()):
        raise UnavailableError(
            "History was rewritten, but Git still keeps an old copy of the record.",
            "Unstage it, and remove any .keep file or alternate under .git/objects; then purge again.",
        )


def _refuse_what_cannot_be_rewritten(
    repository: Repository, roots: Collection[str], refs: Collection[str]
) -> None:
    if "refs/stash" in refs:
        raise ConflictError("A Git stash holds the record too.", "Apply or drop the stash, then purge again.")
    listed = _git(repository, "worktree", "list", "--porcelain").splitlines()
    heads = [line.removeprefix("HEAD ") for line in listed if line.startswith("HEAD ")]
    if heads[1:] and any(repository.contains(head, root) for head in heads for root in roots):
        raise ConflictError(
            "The store has other working trees.", "Remove them with `git worktree remove`, then purge again."
        )


def _git(repository: Repository, *arguments: str, stdin: bytes = b"") -> str:
    return _succeeded(program.git(repository.folder, *arguments, timeout=None, stdin=stdin))


def _succeeded(done: program.Finished) -> str:
    if not done.ok:
        raise UnavailableError(f"The purge stopped: {done.complaint}.", "Put that right, and purge again.")
    return done.output
