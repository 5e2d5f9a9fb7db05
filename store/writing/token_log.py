"""Issuing or revoking a token is a commit that changes no file, so that the log has it."""

from collections.abc import Callable
from datetime import datetime

from store.audit.times import parse_deadline
from store.base.actors import Actor
from store.errors import StoreError, UnavailableError
from store.records.operation import Action
from store.rules import intake, permissions
from store.rules.permissions import Permission
from store.settings.tokens import Tokens
from store.writing.pipeline import WritePipeline


class LoggedTokens:
    def __init__(self, tokens: Tokens, writes: WritePipeline, clock: Callable[[], datetime]) -> None:
        self._tokens = tokens
        self._writes = writes
        self._clock = clock

    def issue(self, by: Actor, holder: Actor, expires: str | None = None) -> str:
        """Return the new token. `expires` is a span such as `90d`, a date or a time."""
        permissions.require(by, Permission.TOKENS)
        until = parse_deadline(expires, self._clock()) if expires is not None else None
        token = self._tokens.issue(holder, until)
        lasting = f"It expires at {until:%Y-%m-%d %H:%M} UTC." if until else "It does not expire."
        try:
            self._log(by, f"Issue an {holder.role} token to {holder.name}", lasting)
        except BaseException:
            self._tokens.revoke(holder.require_name())
            raise
        return token

    def revoke(self, by: Actor, name: str, reason: str | None = None) -> None:
        """The token is revoked first, since that must not wait for a store that can be written to."""
        permissions.require(by, Permission.TOKENS)
        self._tokens.revoke(name)
        try:
            self._log(by, f"Revoke the token of {name}", reason and intake.reason(reason))
        except StoreError as error:
            raise UnavailableError(
                f"The token is revoked, but the log does not say so. {error.message}",
                error.next_step,
                code=error.code,
            ) from error

    def _log(self, by: Actor, subject: str, reason: str | None = None) -> None:
        self._writes.write(
            by, Permission.TOKENS, lambda work: work.describe_as(Action.TOKEN, subject, reason=reason)
        )
