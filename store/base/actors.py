"""Who is acting. A front end takes this from its process or a token, never from an argument."""

from dataclasses import dataclass

from store.base import limits
from store.base.secrets import refuse_secrets
from store.base.text import one_line, quoted
from store.errors import InvalidInputError, NotAllowedError


@dataclass(frozen=True, slots=True)
class Actor:
    """An agent or, with `operator=True`, a person who decides. Without a name it can only read."""

    name: str | None = None
    operator: bool = False
    # The coding agent that acts for this operator, on its own word that the person asked.
    via: str | None = None

    def __post_init__(self) -> None:
        if self.name is None:
            return
        limits.ACTOR_NAME.check(len(self.name))
        refuse_secrets(self.name)
        # The name becomes a Git author, which cannot hold angle brackets or be punctuation alone.
        plain = self.name == one_line(self.name) and not {"<", ">"} & set(self.name)
        if not plain or not any(character.isalnum() for character in self.name):
            raise InvalidInputError(
                f"{quoted(self.name)} cannot be the name of an agent or operator.",
                "Use one line with a letter or digit, single blanks and no angle brackets.",
                code="invalid_identity",
            )

    @property
    def role(self) -> str:
        return "operator" if self.operator else "agent"

    def require_name(self) -> str:
        if self.name is None:
            raise NotAllowedError(
                "This connection has no identity, so it can only read approved records.",
                "Start the server with FAVA_TRAILS_AGENT_ID set.",
                code="identity_required",
            )
        return self.name

    def require_operator(self, action: str) -> None:
        if not self.operator:
            raise NotAllowedError(
                f"{action} requires an operator-controlled endpoint.",
                "Ask an operator to do it in fava-tui.",
                code="operator_required",
            )
