"""Conflicts: where machines disagree. Each side is a row, and the detail pane compares the sides."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text

from fava_tui.present.blocks import Page, quotation
from fava_tui.present.conflicts import conflict_page, side_label
from fava_tui.present.text import cell, line, source
from fava_tui.ui.actions import CONFLICTS
from fava_tui.ui.dialogs.basic import ConfirmDialog
from fava_tui.ui.dialogs.binding import grounds_in
from fava_tui.ui.dialogs.editor import Edited, EditorDialog
from fava_tui.ui.views.view import BaseView
from store import Record
from store.api import Conflict, Disagreement, Side


class ConflictRow(NamedTuple):
    conflict: Conflict
    side: Side


class ConflictsView(BaseView[ConflictRow]):
    tab = CONFLICTS

    def key_of(self, row: ConflictRow) -> Hashable:
        return (row.conflict.key, row.side.id)

    def draw(self, row: ConflictRow, width: int) -> Sequence[Text]:
        first = row.side == row.conflict.sides[0]
        margin = Text(f"{row.conflict.kind:<8}┌ " if first else " " * 8 + "└ ", "caution")
        is_file = row.conflict.kind is Disagreement.FILE
        text = line(row.conflict.subject if is_file else row.side.text[:300])
        if self.list.two_lines:
            below = Text(" " * 8 + ("│ " if first else "  "), "caution")
            return [cell(margin + text, width), cell(below + side_label(row.side), width)]
        return [cell(Text.assemble(margin, cell(side_label(row.side), 22), " ", text), width)]

    def load(self) -> None:
        self.fetch_rows(self.session.store.conflicts.open, self._arrived)

    def show_selected(self) -> None:
        if row := self.list.current:
            self.session.record_id = row.side.record.id if row.side.record else self.session.record_id
            self.detail.show(conflict_page(*row, self.session.preferences.side_by_side), row.conflict.subject)
        else:
            how = self.hint(
                "{sync}", " syncs with the remote. If machines disagree on a record, it appears here."
            )
            self.detail.show([Text("No conflicts.", "good"), "", how])

    def why_not(self, action: str) -> str | None:
        row = self.list.current
        if action in ("keep_side", "merge_sides") and row is None:
            return "There is no conflict."
        if action == "merge_sides" and row and row.side.record is None:
            return "This is no choice between texts. Keep one side."
        return None

    async def do_keep_side(self) -> None:
        assert self.list.current is not None
        side, session = self.list.current.side, self.session
        keep = partial(
            self.write, partial(session.live.conflicts.keep, session.actor, side.id), self._resolved
        )
        if self.list.current.conflict.kind is Disagreement.COMMIT:
            # The page beside the row already says what the key does, and it can be undone.
            keep()
            return
        page: Page = [
            side_label(side),
            quotation(source(side.text)),
            Text("The other side stays in history.", "muted"),
        ]
        await self.app.push_screen(ConfirmDialog("Keep this side?", page, keep))

    async def do_merge_sides(self) -> None:
        assert self.list.current is not None
        (conflict, side), session = self.list.current, self.session
        assert side.record is not None

        def job(edited: Edited) -> Record:
            return session.live.conflicts.merge(
                session.actor, side.id, edited.content, edited.reason, grounds_in(edited.evidence)
            )

        other = next((each.record for each in conflict.sides if each.id != side.id), None)
        await self.app.push_screen(
            EditorDialog(
                "Write the merged successor", side.record, job, self._resolved, successor=True, beside=other
            )
        )

    def _arrived(self, conflicts: list[Conflict]) -> None:
        self.list.show([ConflictRow(conflict, side) for conflict in conflicts for side in conflict.sides])
        self.set_list_title("Sides")
        self.show_selected()

    def _resolved(self, outcome: object) -> None:
        self.host.say("✓ Resolved." + " Push to share it." * bool(self.session.store_status.standing), "good")
        # The next conflict must not come under the cursor with "Accept" already chosen.
        self.list.move_to(0)
        self.host.store_changed()
