"""Who reviews a proposal, by the settings of the trail, this machine and the repository."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from store.base import trails
from store.base.text import decoded, quoted
from store.engine import Engine
from store.errors import InvalidInputError
from store.git.repository import Repository
from store.records.binding import Kind
from store.records.layout import NAMESPACES, NOTES, RUBRIC_FILE, THOUGHTS, Layout
from store.records.record import Record
from store.settings.config import committed_settings

_TRAIL_FILE = ".fava-trails.yaml"


class Policy(StrEnum):
    """Strictest first."""

    HUMAN = "human"
    ASSISTED = "assisted"
    DECISIONS = "decisions"
    CHAT = "llm-oneshot"

    @property
    def needs_a_person(self) -> bool:
        return self in (Policy.HUMAN, Policy.ASSISTED)


@dataclass(frozen=True, slots=True)
class GateSettings:
    """As of one commit. The machine's value for a key replaces the repository's."""

    engine: Engine
    commit: str
    machine: Mapping[str, Any]
    repository: Mapping[str, Any]

    @classmethod
    def read(cls, engine: Engine) -> "GateSettings":
        commit = engine.tip()
        return cls(engine, commit, engine.machine_settings(), committed_settings(engine.repository, commit))

    def get(self, key: str, default: Any = None) -> Any:
        value = self.machine.get(key, self.repository.get(key))
        return default if value is None else value

    def is_from_repository(self, key: str) -> bool:
        return key not in self.machine and self.repository.get(key) not in (None, {})

    @property
    def default_policy(self) -> Policy:
        return _policy(self.get("trust_gate", Policy.HUMAN), "trust_gate")

    @property
    def trails(self) -> "TrailPolicies":
        return TrailPolicies(self.engine.repository, self.engine.layout, self.commit, self.default_policy)


@dataclass(frozen=True, slots=True)
class TrailPolicies:
    """The policies and rubrics in the trails' folders at one commit.

    Names that differ only in letter case are one trail to whoever reads, so each folder with the name counts.
    """

    repository: Repository
    layout: Layout
    commit: str
    default: Policy

    def required_for(self, record: Record, replaced: Iterable[Record] = ()) -> Policy:
        """Who must review a record: the strictest policy of all the trails that its approval would reach."""
        reached = {record.trail, *(each.trail for each in record.predecessors if each.trail)}
        for each in (record, *replaced):
            reached.add(each.trail)
            if each.binding.kind is Kind.CONVENTION:
                reached.update(self.below(each.trail))
        return strictest(map(self.of_trail, reached))

    def of_trail(self, trail: str) -> Policy:
        """A trail's own word, else the default, made stricter by any trail above it.

        FAVA Trails passes nothing down, which lets an agent escape a policy by saving one level deeper.
        """
        above = [self.stated(folder) for each in trails.ancestors(trail) for folder in self._folders(each)]
        inherited = strictest([self.default, *(each for each in above if each and each.needs_a_person)])
        return strictest(self.stated(folder) or inherited for folder in self._folders(trail) or [trail])

    def below(self, trail: str) -> list[str]:
        """The trails at and under a name, those that have only a policy included."""
        found, folders = [], self._folders(trail)
        while folders:
            names = self._names_in(folder := folders.pop())
            if THOUGHTS in names or NOTES in names or _TRAIL_FILE in names:
                found.append(folder)
            # FAVA Trails allows a trail named `a/thoughts/b`, so only the folders of records are passed over.
            inside = set(NAMESPACES) if folder.endswith(f"/{THOUGHTS}") else {NOTES}
            folders += [f"{folder}/{name}".lstrip("/") for name in names if name not in inside]
        return found

    def stated(self, folder: str) -> Policy | None:
        path = f"{self.layout.trails_dir}/{folder}/{_TRAIL_FILE}"
        stated = committed_settings(self.repository, self.commit, path).get("trust_gate_policy")
        policy = _policy(stated, f"trust_gate_policy in {path}") if stated else None
        # FAVA Trails writes this into every trail, so there it means "inherit".
        return None if policy is Policy.CHAT else policy

    def rubric(self, trail: str) -> str | None:
        """The nearest, from the trail's own folder up to the trails folder."""
        for name in (trail, *reversed(trails.ancestors(trail)), ""):
            paths = [f"{self._path(folder)}/{RUBRIC_FILE}" for folder in self._folders(name)]
            blobs = [self.repository.blob_at(self.commit, path) for path in paths]
            texts = [decoded(self.repository.read(blob.id)) for blob in blobs if blob and blob.is_file]
            if text := "\n\n".join(filter(str.strip, texts)):
                return text
        return None

    def _folders(self, trail: str) -> list[str]:
        found = [""]
        for segment in filter(None, trail.split("/")):
            found = [
                f"{folder}/{name}".lstrip("/")
                for folder in found
                for name in trails.named(segment, self._names_in(folder))
            ]
        return found

    def _names_in(self, folder: str) -> list[str]:
        return self.repository.names_in(self.commit, self._path(folder))

    def _path(self, folder: str) -> str:
        return f"{self.layout.trails_dir}/{folder}".rstrip("/")


def newly_needs_a_person(
    repository: Repository, layout: Layout, base: str | None, tip: str, record: Record
) -> bool:
    """Whether commits since `base` left this record to a person. No machine's own settings play a part."""

    def needs_a_person(commit: str | None) -> set[str]:
        if commit is None:
            return set()
        try:
            stated = committed_settings(repository, commit).get("trust_gate")
            defaults = {"trail": Policy.CHAT, "store": _policy(stated or Policy.CHAT, "trust_gate")}
            return {
                where
                for where, default in defaults.items()
                if TrailPolicies(repository, layout, commit, default).required_for(record).needs_a_person
            }
        except InvalidInputError:
            return {"unreadable"}

    return bool(needs_a_person(tip) - needs_a_person(base))


def strictest(policies: Iterable[Policy]) -> Policy:
    return min(policies, key=list(Policy).index)


def _policy(value: object, source: str) -> Policy:
    try:
        return Policy(str(value).strip().lower())
    except ValueError:
        raise InvalidInputError(
            f"{quoted(str(value))} is not a review policy.",
            f"Set {source} to one of: {', '.join(Policy)}.",
            code="invalid_config",
        ) from None
