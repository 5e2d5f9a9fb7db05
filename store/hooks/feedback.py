"""What hooks had to say during one call, gathered as FAVA Trails' `hook_feedback`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from store.base import limits
from store.base.secrets import redacted
from store.hooks.actions import Action, Advise, Annotate, Warn

_MOST_ENTRIES = 20
_LONGEST_MESSAGE_BYTES = 4096


@dataclass(frozen=True, slots=True)
class Feedback:
    mutations: int = 0
    redirected_to: str | None = None
    annotations: Mapping[str, Any] = field(default_factory=dict)
    warnings: tuple[dict[str, Any], ...] = ()
    advice: tuple[dict[str, Any], ...] = ()

    def noting(self, action: Action) -> "Feedback":
        """This feedback with a warning, advice or annotation added. Other actions change nothing."""
        if isinstance(action, Annotate):
            return replace(self, annotations=_plain({**self.annotations, **action.values}))
        if not isinstance(action, Warn | Advise):
            return self
        entry: dict[str, Any] = {"message": fit_to_send(action.message), "code": fit_to_send(action.code)}
        if isinstance(action, Warn):
            return replace(self, warnings=_with(self.warnings, entry))
        entry["target"] = fit_to_send(action.target)
        if action.suggested_patch:
            entry["suggested_patch"] = _plain(action.suggested_patch)
        return replace(self, advice=_with(self.advice, entry))

    def as_dict(self) -> dict[str, Any] | None:
        parts = {
            "mutated": self.mutations > 0,
            "redirected_to": self.redirected_to,
            "annotations": dict(self.annotations),
            "warnings": list(self.warnings),
            "advice": list(self.advice),
        }
        said = {key: value for key, value in parts.items() if value}
        return {"accepted": True, **said} if said else None


def fit_to_send(text: object) -> str:
    return redacted(str(text)).encode(errors="replace")[:_LONGEST_MESSAGE_BYTES].decode(errors="ignore")


def _with(entries: tuple[dict[str, Any], ...], entry: dict[str, Any]) -> tuple[dict[str, Any], ...]:
    return entries if entry in entries else (*entries, entry)[:_MOST_ENTRIES]


def _plain(values: Mapping[str, Any]) -> dict[str, Any]:
    text = json.dumps(values, default=str, allow_nan=False)
    limits.METADATA.check(len(text))
    return dict(_sendable(json.loads(text)))


def _sendable(value: Any) -> Any:
    if isinstance(value, dict):
        return {fit_to_send(key): _sendable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_sendable, value))
    return fit_to_send(value) if isinstance(value, str) else value
