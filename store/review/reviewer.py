"""The model that reviews: where it is, what it is sent, and whether this machine has agreed to that."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from store.base.egress import Destination, Endpoint
from store.settings.keys import Home, Policy, invalid_setting
from store.settings.trust import TrustRequest
from store.settings.values import QUESTION, THRESHOLD, Settings

_PROVIDERS = {
    "openrouter": "https://openrouter.ai/api/v1",
    "openai": "https://api.openai.com/v1",
    "ollama": "http://127.0.0.1:11434/v1",
}
_API_KEY_SETTINGS = (Settings.api_key_file, Settings.api_key_env, Settings.openrouter_key_env)
_CANDIDATE = ("the review rubric", "the draft's text", "its metadata, without its author")
_CONTEXT = ("the text that it replaces", "the reason for the change", "the nearest approved records")
HUMAN_EGRESS: dict[str, Any] = {
    "policy": Policy.HUMAN.value,
    "provider": None,
    "model": None,
    "destination": "an operator of this store",
    "destination_kind": Destination.HUMAN.value,
    "credential_source": "none",
    "data_sent": [],
    "data_sent_summary": "Nothing.",
    "cloud_fallback": False,
    "rejection_happens_after_transmission": False,
    "explanation": "A person reviews proposals, and nothing is sent to a model.",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Reviewer:
    policy: Policy
    provider: str
    model: str
    endpoint: Endpoint
    destination: Destination
    sends_context: bool
    timeout: float
    extra_body: Mapping[str, Any]
    question: str
    threshold: float
    # Set if it was the repository, not this machine, that chose to send text or a key off this machine.
    trust_request: TrustRequest | None

    @property
    def speaks_decisions(self) -> bool:
        return _speaks_decisions(self.policy, self.model)

    @property
    def name(self) -> str:
        return f"{Policy.DECISIONS if self.speaks_decisions else Policy.CHAT}:{self.model}"

    @property
    def egress(self) -> dict[str, Any]:
        """FAVA Trails' `trust_gate_egress`."""
        sent = [*_CANDIDATE, *(_CONTEXT if self.sends_context else ())]
        where = "stays on this machine" if self.endpoint.is_local else "leaves this machine"
        return HUMAN_EGRESS | {
            "policy": self.policy.value,
            "provider": self.provider,
            "model": self.model,
            "destination": self.endpoint.shown,
            "destination_kind": self.destination.value,
            "credential_source": self.endpoint.key_source,
            "data_sent": sent,
            "data_sent_summary": f"{', '.join(sent).capitalize()}.",
            "rejection_happens_after_transmission": True,
            "explanation": f"Each proposal is sent to {self.model} at {self.endpoint.shown}, and {where}.",
        }


def configured_reviewer(settings: Settings, policy: Policy) -> Reviewer:
    provider, model, base = settings.provider, settings.model, settings.api_base
    if policy is Policy.CHAT and _is_decisions_model(model):
        raise invalid_setting(f"{policy} needs a chat model.", "Set trust_gate_model")
    if not base and (
        provider not in _PROVIDERS or (_speaks_decisions(policy, model) and provider != "openrouter")
    ):
        raise invalid_setting("The reviewer has no address.", "Set trust_gate_api_base")
    usual_key_env = "OPENROUTER_API_KEY" if provider == "openrouter" and not base else None
    endpoint = Endpoint(
        base=base or _PROVIDERS[provider],
        key_env=settings.api_key_env or settings.openrouter_key_env or usual_key_env,
        key_file=settings.api_key_file,
    )
    elsewhere = Destination.CUSTOM if base else Destination.PROVIDER
    return Reviewer(
        policy=policy,
        provider=provider,
        model=model,
        endpoint=endpoint,
        destination=Destination.LOCAL if endpoint.is_local else elsewhere,
        sends_context=settings.sends_context,
        timeout=settings.review_timeout,
        extra_body=settings.extra_body,
        question=QUESTION.value_in(settings.decisions),
        threshold=THRESHOLD.value_in(settings.decisions),
        trust_request=None
        if endpoint.is_local or _is_chosen_here(settings)
        else _request(settings, endpoint),
    )


def _is_chosen_here(settings: Settings) -> bool:
    """Whether this machine, and not the repository, chose where text goes and which key goes with it."""
    # The repository could name any variable or file that this user has.
    api_key = next(filter(settings.given, _API_KEY_SETTINGS), None)
    if api_key and settings.chosen_in(api_key) is Home.STORE:
        return False
    if home := settings.chosen_in(Settings.api_base if settings.api_base else Settings.provider):
        return home is Home.MACHINE
    policy_is_ours = settings.chosen_in(Settings.default_policy) is Home.MACHINE
    return policy_is_ours and settings.default_policy is not Policy.HUMAN


def _request(settings: Settings, endpoint: Endpoint) -> TrustRequest:
    model, more = settings.model, [settings.provider, settings.extra_body, settings.sends_context]
    facts = json.dumps([endpoint.base, endpoint.key_env, endpoint.key_file, model, *more], sort_keys=True)
    key = f"the file {endpoint.key_file}" if endpoint.key_file else endpoint.key_source
    description = f"Send proposals to {model} at {endpoint.shown}, with the key from: {key}."
    return TrustRequest("reviewer", hashlib.sha256(facts.encode()).hexdigest(), description)


def _is_decisions_model(model: str) -> bool:
    return model.lstrip("~").startswith("typesafe/jev")


def _speaks_decisions(policy: Policy, model: str) -> bool:
    return policy is Policy.DECISIONS or (policy is Policy.ASSISTED and _is_decisions_model(model))
