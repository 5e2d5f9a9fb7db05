"""Import and export. The readers and writers are loaded on first use, since a server needs none of them."""

from pathlib import Path

from store.base.actors import Actor
from store.base.progress import Progress
from store.exchange import batches
from store.exchange.terms import Export, Format, FoundSource, ImportPlan, ImportReport, SourceKind, Undone
from store.index.record_index import RecordIndex
from store.rules.permissions import Permission
from store.settings.projects import find_project
from store.writing.pipeline import WritePipeline


class Exchange:
    """A batch is named by `last`, or by a unique start or end of its id."""

    def __init__(self, records: RecordIndex, writes: WritePipeline, report: Progress) -> None:
        self._records = records
        self._writes = writes
        self._report = report

    @staticmethod
    def survey() -> list[FoundSource]:
        """The sources in their usual places, for this project and this user."""
        from store.exchange import catalog

        return catalog.survey(find_project().root)

    @staticmethod
    def read(
        source: SourceKind, path: Path | None = None, *, trail: str | None = None, project: str | None = None
    ) -> ImportPlan:
        """Read a source, by default from its usual place. With `project`, keep only that one's items."""
        from store.exchange import importing

        return importing.read(source, path, trail, project)

    def rehearse(self, actor: Actor, plan: ImportPlan) -> ImportReport:
        """What `land` would do."""
        from store.exchange import importing

        return self._writes.rehearse(actor, Permission.IMPORT, lambda work: importing.prepare(work, plan))

    def land(self, actor: Actor, plan: ImportPlan) -> ImportReport:
        """Propose whatever is new, in one commit. No reviewer is called."""
        from store.exchange import importing

        return self._writes.write(actor, Permission.IMPORT, lambda work: importing.land(work, plan))

    def undo(self, actor: Actor, batch: str = "last", *, dry_run: bool = False) -> Undone:
        """Remove the records of a batch that nobody has decided, changed or built on."""
        run = self._writes.rehearse if dry_run else self._writes.write
        return run(actor, Permission.IMPORT, lambda work: batches.undo(work, batch))

    def pending_in(self, batch: str) -> list[str]:
        """The ids of a batch's undecided records. Refuses a batch that has none."""
        return self._records.read(lambda snapshot: batches.pending_in(snapshot, batch))

    def export(self, form: Format, trail: str | None = None) -> Export:
        """Every record in every state, or those in `trail` and below it. For those who can read the store."""
        from store.exchange import exporting

        return exporting.export(self._records, form, trail, self._report)
