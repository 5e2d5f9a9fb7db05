"""What this machine's operator has allowed the repository to do, since its settings arrive by sync."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from store.base.local_state import LocalState


class TrustRequest(NamedTuple):
    """Something that the repository asks for. Any change to it gives another fingerprint."""

    name: str
    fingerprint: str
    description: str


class Trust:
    def __init__(self, folder: Path) -> None:
        self._state = LocalState(folder, "trusted")

    def allows(self, trust_request: TrustRequest) -> bool:
        return self._state.read().get(trust_request.name) == trust_request.fingerprint

    def grant(self, requests: Iterable[TrustRequest]) -> None:
        with self._state.editing() as granted:
            granted.update({each.name: each.fingerprint for each in requests})

    def revoke_all(self) -> None:
        with self._state.editing() as granted:
            granted.clear()
