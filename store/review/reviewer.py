"""The model that reviews: where it is, what it is sent, and whether this machine has agreed to that."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from store.base.egress import Destination, Endpoint
from store.errors import InvalidInputError
from store.review.policy import GateSettings, Policy
from store.settings.trust import TrustRequest

_PROVIDERS = {
    "openrouter": "https://openrouter.ai/api/v1",
    "openai": "https://api.openai.com/v1",
    "ollama": "http://127.0.0.1:11434/v1",
}
_DECISIONS_MODEL = "~typesafe/jev-latest"
_QUESTION = "Is this record specific, supported and lasting enough for other agents to rely on?"
_KEY_SETTINGS = ("trust_gate_api_key_file", "trust_gate_api_key_env", "openrouter_api_key_env")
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


def configured_reviewer(settings: GateSettings, policy: Policy) -> Reviewer:
    provider = str(settings.get("trust_gate_provider", "openrouter")).lower()
    model = str(settings.get("trust_gate_model", _DECISIONS_MODEL))
    base = settings.get("trust_gate_api_base")
    if policy is Policy.CHAT and _is_decisions_model(model):
        raise _invalid(f"{policy} needs a chat model.", "Set trust_gate_model")
    if not base and (
        provider not in _PROVIDERS or (_speaks_decisions(policy, model) and provider != "openrouter")
    ):
        raise _invalid("The reviewer has no address.", "Set trust_gate_api_base")
    endpoint = Endpoint(
        base=str(base or _PROVIDERS[provider]),
        key_env=_text(settings.get("trust_gate_api_key_env") or settings.get("openrouter_api_key_env"))
        or ("OPENROUTER_API_KEY" if provider == "openrouter" and not base else None),
        key_file=_text(settings.get("trust_gate_api_key_file")),
    )
    decisions, extra_body = (
        _mapping(settings, f"trust_gate_{key}") for key in ("decisions_config", "extra_body")
    )
    sends_context = settings.get("trust_gate_context", True) is True
    elsewhere = Destination.CUSTOM if base else Destination.PROVIDER
    return Reviewer(
        policy=policy,
        provider=provider,
        model=model,
        endpoint=endpoint,
        destination=Destination.LOCAL if endpoint.is_local else elsewhere,
        sends_context=sends_context,
        timeout=_number(settings.get("trust_gate_timeout_secs", 120), "trust_gate_timeout_secs", 86_400),
        extra_body=extra_body,
        question=str(decisions.get("trust_gate_noul_question") or _QUESTION),
        threshold=_number(decisions.get("trust_gate_noul_threshold", 0.45), "trust_gate_noul_threshold", 1),
        trust_request=_trust_request(settings, endpoint, model, [provider, extra_body, sends_context]),
    )


def _trust_request(
    settings: GateSettings, endpoint: Endpoint, model: str, more: list[object]
) -> TrustRequest | None:
    machine = settings.machine
    if settings.get("trust_gate_api_base"):
        chosen_here = "trust_gate_api_base" in machine
    else:
        asked_for_a_model = machine.get("trust_gate") not in (None, Policy.HUMAN)
        chosen_here = "trust_gate_provider" in machine or (
            asked_for_a_model and not settings.is_from_repository("trust_gate_provider")
        )
    # Naming the key matters too: the repository could name any variable or file that this user has.
    key_setting = next((key for key in _KEY_SETTINGS if settings.get(key)), None)
    if endpoint.is_local or (chosen_here and not (key_setting and settings.is_from_repository(key_setting))):
        return None
    facts = json.dumps([endpoint.base, endpoint.key_env, endpoint.key_file, model, *more], sort_keys=True)
    key = f"the file {endpoint.key_file}" if endpoint.key_file else endpoint.key_source
    description = f"Send proposals to {model} at {endpoint.shown}, with the key from: {key}."
    return TrustRequest("reviewer", hashlib.sha256(facts.encode()).hexdigest(), description)


def _is_decisions_model(model: str) -> bool:
    return model.lstrip("~").startswith("typesafe/jev")


def _speaks_decisions(policy: Policy, model: str) -> bool:
    return policy is Policy.DECISIONS or (policy is Policy.ASSISTED and _is_decisions_model(model))


def _text(value: object) -> str | None:
    return str(value) if value else None


def _mapping(settings: GateSettings, key: str) -> Mapping[str, Any]:
    if not isinstance(value := settings.get(key, {}), Mapping):
        raise _invalid(f"{key} must hold keys and values.", "Correct it")
    return value


def _number(value: object, key: str, most: float) -> float:
    try:
        if 0 <= (number := float(str(value))) <= most:
            return number
    except ValueError:
        pass
    raise _invalid(f"{key} must be a number from 0 to {most}.", "Correct it")


def _invalid(message: str, remedy: str) -> InvalidInputError:
    return InvalidInputError(
        message, f"{remedy} in the store's or this machine's config.yaml.", code="invalid_config"
    )
