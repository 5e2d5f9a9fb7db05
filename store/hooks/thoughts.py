"""A record in the shape that hooks know it by. Each hook gets a copy, so changing one changes nothing."""

import json
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, Self

from store.records.record import Record, RelationshipType, Review, SourceType, Status

__all__ = [
    "Relationship",
    "RelationshipType",
    "SourceType",
    "ThoughtFrontmatter",
    "ThoughtMetadata",
    "ThoughtRecord",
    "TrustResult",
    "ValidationStatus",
]

ValidationStatus = Status


@dataclass
class _Dumpable:
    def model_dump(self, *, mode: str = "python") -> dict[str, Any]:
        """FAVA Trails' thoughts are Pydantic models, and this is how its hooks serialise one."""
        values = asdict(self)
        return json.loads(json.dumps(values, default=datetime.isoformat)) if mode == "json" else values


@dataclass
class Relationship(_Dumpable):
    type: RelationshipType
    target_id: str


@dataclass
class ThoughtMetadata(_Dumpable):
    project: str | None = None
    branch: str | None = None
    tags: list[str] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(kw_only=True)
class ThoughtFrontmatter(_Dumpable):
    schema_version: Any
    thought_id: str
    parent_id: str | None
    superseded_by: str | None
    superseded_scope: str | None
    supersedes_id: str | None
    supersedes_scope: str | None
    agent_id: str
    confidence: float
    source_type: SourceType
    validation_status: Status
    intent_ref: str | None
    created_at: datetime
    relationships: list[Relationship]
    metadata: ThoughtMetadata


@dataclass
class ThoughtRecord(_Dumpable):
    frontmatter: ThoughtFrontmatter
    content: str

    @property
    def thought_id(self) -> str:
        return self.frontmatter.thought_id

    @property
    def is_superseded(self) -> bool:
        return self.frontmatter.superseded_by is not None

    @classmethod
    def of(cls, record: Record) -> Self:
        predecessor = record.predecessors[0] if record.predecessors else None
        successor = record.successor if record.superseded else None
        extra = deepcopy({**record.extra, **record.carried.gate})
        frontmatter = ThoughtFrontmatter(
            schema_version=record.carried.schema_version,
            thought_id=record.id,
            parent_id=record.parent_id,
            superseded_by=successor.id if successor else None,
            superseded_scope=successor.trail if successor else None,
            supersedes_id=predecessor.id if predecessor else None,
            supersedes_scope=predecessor.trail if predecessor else None,
            agent_id=record.author,
            confidence=record.confidence,
            source_type=record.source_type,
            validation_status=record.status,
            intent_ref=record.intent_ref,
            created_at=record.created_at,
            relationships=[Relationship(*each) for each in record.relationships],
            metadata=ThoughtMetadata(record.project, record.branch, list(record.tags), extra),
        )
        return cls(frontmatter, record.content)


@dataclass(frozen=True, kw_only=True)
class TrustResult:
    verdict: str
    reasoning: str
    reviewer: str
    reviewed_at: datetime
    approval_kind: str
    confidence: float | None
    provider: str | None
    model: str | None
    policy: str | None
    noul_probability: float | None
    threshold: float | None

    @classmethod
    def of(cls, review: Review) -> Self:
        details = ("confidence", "provider", "model", "policy", "noul_probability", "threshold")
        return cls(
            verdict=review.verdict.value,
            reasoning=review.reasoning,
            reviewer=review.reviewer,
            reviewed_at=review.at,
            approval_kind=review.kind,
            **{name: review.details.get(name) for name in details},
        )
