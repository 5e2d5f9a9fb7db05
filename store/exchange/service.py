"""`store.exchange`: import and export."""

from store.base.actors import Actor
from store.base.progress import Progress
from store.exchange import batches, catalog, exporting, importing
from store.exchange.terms import Export, Format, ImportPlan, ImportReport, Undone
from store.index.record_index import RecordIndex
from store.rules.permissions import Permission
from store.writing.pipeline import WritePipeline


class Exchange:
    """A batch is named by `last`, or by a unique start or end of its id."""

    # These two need no store.
    survey = staticmethod(catalog.survey)
    read = staticmethod(importing.read)

    def __init__(self, records: RecordIndex, writes: WritePipeline, report: Progress) -> None:
        self._records = records
        self._writes = writes
        self._report = report

    def rehearse(self, actor: Actor, plan: ImportPlan) -> ImportReport:
        """Report what `land` would do, and write nothing."""
        return self._writes.rehearse(actor, Permission.IMPORT, lambda work: importing.prepare(work, plan))

    def land(self, actor: Actor, plan: ImportPlan) -> ImportReport:
        """Propose whatever is new, in one commit. No reviewer is called."""
        return self._writes.write(actor, Permission.IMPORT, lambda work: importing.stage(work, plan))

    def undo(self, actor: Actor, batch: str = "last", *, dry_run: bool = False) -> Undone:
        """Remove the records of a batch that nobody has decided, changed or built on."""
        run = self._writes.rehearse if dry_run else self._writes.write
        return run(actor, Permission.IMPORT, lambda work: batches.undo(work, batch))

    def pending_in(self, batch: str) -> list[str]:
        """Return the ids of a batch's undecided records, and refuse a batch that has none."""
        return self._records.read(lambda snapshot: batches.pending_in(snapshot, batch))

    def export(self, form: Format, trail: str | None = None) -> Export:
        """Export every record, or those in `trail` and below. It is for people who can read the store."""
        return exporting.export(self._records, form, trail, self._report)
