"""The reviewer that a new store is given."""

import re
from typing import NamedTuple

from store.base.egress import Endpoint
from store.base.secrets import refuse_secrets
from store.errors import InvalidInputError
from store.settings.keys import Policy
from store.settings.values import Settings


class ReviewerChoice(NamedTuple):
    endpoint: Endpoint
    model: str

    @classmethod
    def of(cls, base: str | None, model: str | None, key_env: str | None) -> "ReviewerChoice | None":
        if not (base or model or key_env):
            return None
        refuse_secrets(f"{base} {model} {key_env}")
        endpoint = Endpoint(base=base, key_env=key_env) if base else None
        if not (endpoint and model and (key_env or endpoint.is_local)):
            raise InvalidInputError(
                "A reviewer needs an endpoint, a model and, unless it is on this machine, a key.",
                "Give --review-endpoint, --review-model and --review-key-env together.",
            )
        if key_env and not re.fullmatch(r"[A-Za-z_]\w*", key_env):
            raise InvalidInputError(
                "--review-key-env takes a variable's name, not a key.", "Give one such as REVIEW_KEY."
            )
        return cls(endpoint, model)

    @property
    def settings(self) -> dict[str, str]:
        chosen = {
            Settings.default_policy.name: Policy.CHAT.value,
            Settings.provider.name: "openai",
            Settings.api_base.name: self.endpoint.base,
            Settings.model.name: self.model,
            Settings.api_key_env.name: self.endpoint.key_env,
        }
        return {name: value for name, value in chosen.items() if value}
