"""Audit: every action, with who, when, why and what changed."""

from collections.abc import Hashable, Sequence
from functools import partial

from rich.text import Text

from fava_tui.present import operations
from fava_tui.ui.actions import AUDIT
from fava_tui.ui.views.view import BaseView, ViewHost
from store.api import Operation

_PAGE = 200
_MOST_RECORDS_SHOWN = 40
_NEED_AN_ACTION = ("travel", "undo_selected", "copy_id", "open")


class AuditView(BaseView[Operation]):
    tab = AUDIT
    filter_hint = "words or an id, trail: actor: action: since:, -term to leave out"

    def __init__(self, host: ViewHost) -> None:
        super().__init__(host)
        self._limit = _PAGE
        self._from_top = False

    def key_of(self, row: Operation) -> Hashable:
        return row.commit

    def draw(self, row: Operation, width: int) -> Sequence[Text]:
        return (
            operations.two_line_row(row, width)
            if self.list.two_lines
            else [operations.one_line_row(row, width)]
        )

    def load(self) -> None:
        self.fetch_rows(
            partial(self.session.store.history.log, self.filter_text, limit=self._limit), self._arrived
        )

    def filter_changed(self) -> None:
        self._limit, self._from_top = _PAGE, True
        self.load()

    def show_selected(self) -> None:
        operation, history = self.list.current, self.session.store.history
        if operation is None:
            self.detail.show(
                self.filter_page() or [self.hint("No action matches the filter. ", "{back}", " clears it.")]
            )
            return
        self.session.record_id = (
            operation.changes[0].record_id if operation.changes else self.session.record_id
        )
        side_by_side = self.session.preferences.side_by_side
        self.fetch(
            "operation",
            lambda: operations.operation_page(
                operation,
                history.differences(operation.changes[:_MOST_RECORDS_SHOWN]),
                history.signatures([operation]).get(operation.commit),
                side_by_side,
            ),
            lambda page: self.detail.show(page, f"Commit {operation.short_commit}"),
        )

    def why_not(self, action: str) -> str | None:
        if action in _NEED_AN_ACTION and self.list.current is None:
            return "No action is selected."
        return "This commit changed no record." if action == "open" and not self._selected.changes else None

    def on_line_list_near_end(self) -> None:
        if len(self.list.rows) >= self._limit:
            self._limit *= 3
            self.load()

    def do_copy_id(self) -> None:
        self.copy(self._selected.commit)

    async def do_open(self) -> None:
        await self.host.show_lineage(self._selected.changes[0].record_id)

    def do_travel(self) -> None:
        self.fetch("travel", partial(self.session.live.as_of, self._selected.commit), self.host.travel)

    @property
    def _selected(self) -> Operation:
        assert self.list.current is not None
        return self.list.current

    def _arrived(self, log: list[Operation]) -> None:
        before = self.list.current
        self.list.show(log)
        if self._from_top:
            self._from_top = False
            self.list.move_to(0)
        self.set_list_title("Matching actions" if self.filter_text else "Every action, newest first")
        if before is None or self.list.current != before:
            self.show_selected()
