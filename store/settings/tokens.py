"""Bearer tokens for the HTTP server, one for each identity. Only their hashes are kept, outside Git."""

import hashlib
import secrets
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from store.base.actors import Actor
from store.base.local_state import LocalState
from store.base.text import quoted
from store.errors import ConflictError, NotFoundError

_PREFIX = "fava_"
_NOTE_USE_EVERY_SECONDS = 30


class TokenHolder(NamedTuple):
    name: str
    operator: bool
    issued_at: datetime
    last_used_at: datetime | None


class Tokens:
    def __init__(self, folder: Path) -> None:
        self._state = LocalState(folder, "tokens")
        self._uses = folder / "token-uses"
        self._noted: dict[str, float] = {}

    def issue(self, actor: Actor) -> str:
        """The new token, which cannot be shown again."""
        name, token = actor.require_name(), _PREFIX + secrets.token_urlsafe(32)
        with self._state.editing() as entries:
            if any(entry["name"] == name for entry in entries.values()):
                raise ConflictError(
                    f"{quoted(name)} already has a token.",
                    "To replace it, revoke it first.",
                    code="token_exists",
                )
            entries[_hash(token)] = {
                "name": name,
                "operator": actor.operator,
                "issued_at": datetime.now(UTC).isoformat(),
            }
        return token

    def revoke(self, name: str) -> None:
        with self._state.editing() as entries:
            hashes = [hashed for hashed, entry in entries.items() if entry["name"] == name]
            if not hashes:
                raise NotFoundError(f"{quoted(name)} has no token.", "See `fava-tui agents list`.")
            for hashed in hashes:
                del entries[hashed]
                (self._uses / hashed).unlink(missing_ok=True)

    def holders(self) -> list[TokenHolder]:
        return sorted(
            TokenHolder(
                entry["name"],
                entry["operator"],
                datetime.fromisoformat(entry["issued_at"]),
                self._last_use(hashed),
            )
            for hashed, entry in self._state.read().items()
        )

    def identify(self, token: str) -> Actor | None:
        """Reads the file each time, so a revocation holds from the next request in every process."""
        hashed = _hash(token)
        if (entry := self._state.read().get(hashed)) is None:
            return None
        if time.monotonic() >= self._noted.get(hashed, 0):
            self._noted[hashed] = time.monotonic() + _NOTE_USE_EVERY_SECONDS
            with suppress(OSError):
                self._uses.mkdir(exist_ok=True)
                (self._uses / hashed).touch()
        return Actor(entry["name"], entry["operator"])

    def _last_use(self, hashed: str) -> datetime | None:
        try:
            return datetime.fromtimestamp((self._uses / hashed).stat().st_mtime, UTC)
        except FileNotFoundError:
            return None


def _hash(token: str) -> str:
    # A token is 256 random bits, so a fast hash is as good as a slow one.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
