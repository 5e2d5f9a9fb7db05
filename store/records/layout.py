"""Where records live in the repository: `<trails>/<trail>/thoughts/<namespace>/<id>.md`."""

from dataclasses import dataclass
from typing import NamedTuple

from store.records import header
from store.records.record import Record, SourceType

THOUGHTS = "thoughts"
RUBRIC_FILE = "trust-gate-prompt.md"
DRAFTS = "drafts"
# Beside `thoughts`, where FAVA Trails does not look. No trail can have this name.
NOTES = "_notes"
NAMESPACES = (
    DRAFTS,
    "decisions",
    "observations",
    "intents",
    "preferences",
    "preferences/client",
    "preferences/firm",
)


class Place(NamedTuple):
    path: str
    trail: str
    namespace: str
    file_name: str

    @property
    def holds_record(self) -> bool:
        return self.file_name.lower().endswith(".md")


@dataclass(frozen=True, slots=True)
class Layout:
    trails_dir: str = "trails"

    def place(self, path: str) -> Place | None:
        """Return the parts of a path, if it lies in some trail's `thoughts` or `_notes` folder."""
        if not path.startswith(f"{self.trails_dir}/"):
            return None
        folder, _, file_name = path[len(self.trails_dir) + 1 :].rpartition("/")
        if folder.endswith(f"/{NOTES}") and "/thoughts/" not in folder:
            return Place(path, folder.removesuffix(f"/{NOTES}"), NOTES, file_name)
        # The last one, because FAVA Trails lets a trail be named `a/thoughts/b`.
        trail, found, inside = path[len(self.trails_dir) + 1 :].rpartition("/thoughts/")
        namespace, _, file_name = inside.rpartition("/")
        return Place(path, trail, namespace, file_name) if found else None

    def record_place(self, path: str) -> Place | None:
        place = self.place(path)
        return place if place and place.holds_record else None

    def thoughts_folder(self, trail: str) -> str:
        return f"{self.trails_dir}/{trail}/{THOUGHTS}"

    def path_for(self, record: Record) -> str:
        """Return a record's path. An existing one keeps its file name, since its id may be unsafe as one."""
        file_name = record.path.rpartition("/")[2] if record.path else f"{record.id}.md"
        if record.namespace == NOTES:
            return f"{self.trails_dir}/{record.trail}/{NOTES}/{file_name}"
        return "/".join(filter(None, (self.thoughts_folder(record.trail), record.namespace, file_name)))

    def scaffold(self, trail: str) -> dict[str, bytes]:
        """Return the files with which FAVA Trails starts a trail. There, `llm-oneshot` means "inherit"."""
        settings = header.dump({"name": trail, "trust_gate_policy": "llm-oneshot"})
        folders = [namespace for namespace in NAMESPACES if namespace != "preferences"]
        return {
            f"{self.trails_dir}/{trail}/.fava-trails.yaml": settings.encode(),
            **{f"{self.thoughts_folder(trail)}/{folder}/.gitkeep": b"" for folder in folders},
        }


def permanent_namespace(source_type: SourceType) -> str:
    """Return the namespace that a record goes to once it is proposed or approved."""
    by_type = {SourceType.DECISION: "decisions", SourceType.USER_INPUT: "preferences"}
    return by_type.get(source_type, "observations")
