"""Every expected failure: what went wrong, a stable code, and what to do next."""

from collections.abc import Sequence


class StoreError(Exception):
    """A refusal that a front end shows as it is. `code` is stable; the wording is not."""

    code = "store_error"

    def __init__(
        self,
        message: str,
        next_step: str,
        *,
        code: str | None = None,
        candidates: Sequence[str] = (),
        for_person: str | None = None,
    ) -> None:
        super().__init__(message, next_step)
        self.message = message
        self.next_step = next_step
        self.candidates = tuple(candidates)
        # Set where the message speaks of the MCP tools' arguments or keeps FAVA Trails' words.
        self.for_person = for_person
        if code:
            self.code = code

    def __str__(self) -> str:
        return f"{self.message} {self.next_step}"


class InvalidInputError(StoreError):
    """An argument is malformed or past a limit."""

    code = "invalid_input"


class NotFoundError(StoreError):
    """No such thing, or none that the caller may see: the two read the same."""

    code = "not_found"


class NotAllowedError(StoreError):
    """The caller's role does not permit the action."""

    code = "not_allowed"


class ConflictError(StoreError):
    """The action does not fit the present state of the store."""

    code = "conflict"


class DraftChangedError(ConflictError):
    """The text changed after the reviewer read it."""

    code = "draft_changed"


class UnavailableError(StoreError):
    """The repository or its disk cannot be used just now."""

    code = "unavailable"
