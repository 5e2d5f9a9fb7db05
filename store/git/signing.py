"""SSH signatures on commits, made and checked as Git itself does."""

import os
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from store.errors import UnavailableError
from store.git import program
from store.git.repository import Repository

# A hardware key waits for a touch.
_SIGNING_SECONDS = 30
_LITERAL_KEY = ("key::", "ssh-")
_SSH_SIGNATURE = b"-----BEGIN SSH SIGNATURE-----"


class Signature(NamedTuple):
    """A commit's signature. `signer` is the principal in the allowed-signers file, if it verifies."""

    signer: str | None
    key: str

    def __str__(self) -> str:
        if self.signer:
            return f"signed by {self.signer}"
        return f"signed with a key that is not allowed {self.key}".strip()


def operators_key(repository: Repository) -> str | None:
    if repository.setting("gpg.format") != "ssh":
        return None
    command = repository.setting("gpg.ssh.defaultKeyCommand")
    return repository.setting("user.signingkey") or (_key_from(command, repository) if command else None)


def _key_from(command: str, repository: Repository) -> str:
    """Return the public key on the first line that a command prints. As in Git, it gets no shell."""
    try:
        words = shlex.split(command) or [command]
    except ValueError:
        words = [command]
    done = program.run(words, timeout=_SIGNING_SECONDS, cwd=repository.work_dir)
    key = done.output.partition("\n")[0].strip()
    if not (done.ok and key.startswith(_LITERAL_KEY)):
        raise UnavailableError(
            f"gpg.ssh.defaultKeyCommand gave no key to sign with: {done.complaint or 'it printed none'}.",
            "Add your key to the SSH agent, or set user.signingkey.",
            code="signing_failed",
        )
    return key


def sign(repository: Repository, key: str, payload: str) -> str:
    """Return the signature. `key` is a file, or a public key whose other half is in the SSH agent."""
    signer = os.path.expanduser(repository.setting("gpg.ssh.program") or "ssh-keygen")  # noqa: PTH111
    command = [signer, "-Y", "sign", "-n", "git"]
    with tempfile.TemporaryDirectory(prefix="fava-tui-") as folder:
        key_file, message = Path(key).expanduser(), Path(folder) / "commit"
        if key.startswith(_LITERAL_KEY):
            key_file = Path(folder) / "key.pub"
            key_file.write_text(key.removeprefix("key::"))
            command.append("-U")
        message.write_bytes(payload.encode())
        done = program.run(
            [*command, "-f", str(key_file), str(message)], timeout=_SIGNING_SECONDS, cwd=repository.work_dir
        )
        if not done.ok:
            raise UnavailableError(
                f"Cannot sign the commit, so nothing was written: {done.complaint}.",
                "Check user.signingkey; a key with a passphrase must be in your SSH agent.",
                code="signing_failed",
            )
        return message.with_suffix(".sig").read_text().strip()


def is_signed(repository: Repository, commit: str) -> bool:
    """Return whether a commit has an SSH signature. The allowed-signers file cannot judge an OpenPGP one."""
    header = repository.read(commit).partition(b"\n\n")[0]
    return b"\ngpgsig " + _SSH_SIGNATURE in header


def check(
    repository: Repository, commits: Sequence[str], allowed_signers: Path | None
) -> dict[str, Signature]:
    """Verify the signatures of signed commits. Each takes about 20 ms, so callers keep the answers."""
    setting = f"gpg.ssh.allowedSignersFile={allowed_signers or '/dev/null'}"
    listing = ("log", "--no-walk=unsorted", "--no-show-signature", "--stdin", "--format=%H %G? %GK %GS")
    done = program.git(
        repository.git_dir,
        "-c",
        setting,
        *listing,
        timeout=60 + len(commits),
        stdin="\n".join(commits).encode(),
    )
    if not done.ok:
        raise UnavailableError(
            f"Cannot check signatures: {done.complaint}.", "Check that ssh-keygen is installed."
        )
    rows = (line.split(" ", 3) for line in done.output.splitlines())
    return {commit: Signature(signer if status == "G" else None, key) for commit, status, key, signer in rows}
