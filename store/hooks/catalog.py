"""The built-in protocols by name, with the entries that `setup` writes for them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

DEFAULT_MODEL = "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank"


class Protocol(NamedTuple):
    name: str
    points: tuple[str, ...]
    order: int
    fail_mode: str
    defaults: Mapping[str, Any]

    @property
    def module(self) -> str:
        """FAVA Trails' name for it, so that one `config.yaml` serves both programs."""
        return f"fava_trails.protocols.{self.name}"

    @property
    def entry(self) -> dict[str, Any]:
        return {
            "module": self.module,
            "points": list(self.points),
            "order": self.order,
            "fail_mode": self.fail_mode,
            "config": dict(self.defaults),
        }

    def reaches_outside(self, key: str, value: object) -> bool:
        """Whether a setting names a model to load, which the repository may not choose by itself."""
        model = value.get("model_name") if isinstance(value, dict) else None
        return key == "compression_engine" and model not in (None, DEFAULT_MODEL)


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol(
            "ace",
            ("before_save", "on_recall", "on_recall_mix"),
            10,
            "open",
            {"playbook_namespace": "preferences"},
        ),
        Protocol(
            "rlm",
            ("before_save", "after_save", "on_recall", "on_recall_mix"),
            15,
            "closed",
            {"expected_mappers": 5, "min_mapper_output_chars": 20, "count_other_identities": False},
        ),
        Protocol(
            "secom",
            ("before_save", "before_propose", "on_recall"),
            20,
            "open",
            {
                "compression_threshold_chars": 500,
                "verbosity_warn_chars": 1000,
                "target_compress_rate": 0.6,
                "compression_engine": {"type": "llmlingua"},
            },
        ),
    )
}
