"""Health: lint's findings and the attribution report, each row leading to its records."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text

from fava_tui.present import health, records
from fava_tui.present.blocks import Page, notice
from fava_tui.present.text import cell, line, safe
from fava_tui.ui.actions import HEALTH
from fava_tui.ui.dialogs.basic import PageDialog, PromptDialog
from fava_tui.ui.dialogs.binding import words
from fava_tui.ui.views.view import BaseView
from store import InvalidInputError, Store

_MOST_RECORDS_SHOWN = 5


class HealthRow(NamedTuple):
    label: str
    summary: str
    record_ids: tuple[str, ...] = ()
    page: Page | None = None


class HealthView(BaseView[HealthRow]):
    tab = HEALTH

    def key_of(self, row: HealthRow) -> Hashable:
        return (row.label, row.record_ids)

    def draw(self, row: HealthRow, width: int) -> Sequence[Text]:
        label = Text(f"{row.label:<9}", "heading" if row.page else "caution")
        return [cell(Text.assemble(label, line(row.summary)), width)]

    def fit(self, width: int) -> None:
        self.list.two_lines = False

    def store_changed(self) -> None:
        """Reload when the tab is opened and not on each write, because lint reads every record."""
        if self.app.current_mode != self.tab or not self.list.rows or self._stale:
            super().store_changed()

    def do_reload(self) -> None:
        self.load()

    def load(self) -> None:
        self.set_list_title("Checking...")
        self.fetch_rows(partial(_health_rows, self.session.store), self._arrived)

    def show_selected(self) -> None:
        row, store = self.list.current, self.session.store
        if row is None:
            return
        self.session.record_id = next(iter(row.record_ids), self.session.record_id)
        self.fetch(
            "row",
            lambda: row.page or _records_page(store, row),
            lambda page: self.detail.show(page, row.label),
        )

    def why_not(self, action: str) -> str | None:
        row = self.list.current
        return (
            "This row is not about one record." if action == "open" and not (row and row.record_ids) else None
        )

    async def do_open(self) -> None:
        await self.host.show_lineage(self.session.record_id)

    async def do_preview_pack(self) -> None:
        store = self.session.store

        def preview(text: str) -> str:
            if len(typed := words(text)) < 2:
                raise InvalidInputError(
                    "A trail and at least one path are needed.", "Type both, with a blank between."
                )
            return store.memory.preview(typed[0], typed[1:]).text

        explanation = "A trail, then the paths that an agent is about to touch: shop/payments api/refund.py"
        await self.app.push_screen(
            PromptDialog(
                "Preview a pack",
                explanation,
                preview,
                lambda text: self.app.push_screen(PageDialog("What the agent gets", [safe(text)])),
            )
        )

    def _arrived(self, rows: list[HealthRow]) -> None:
        self.list.show(rows)
        self.set_list_title("Findings and report")
        self.show_selected()


def _health_rows(store: Store) -> list[HealthRow]:
    lint, report = store.health.lint(), store.attribution.report()
    score = "too few records for a score" if lint.score is None else f"{lint.score} of 100, {lint.band}"
    return [
        HealthRow("Lint", score, page=health.lint_page(lint)),
        HealthRow(
            "Report", f"what became of decisions in {report.days} days", page=health.report_page(report)
        ),
        *(HealthRow(code, f"{each.detail} · {each.title}", each.record_ids) for code, each in lint.findings),
        *(
            HealthRow(
                "violated" if row.open else "used",
                f"packed in {row.sessions_packed}, violated {row.violate} · {row.title}",
                (row.record_id,),
            )
            for row in report.rows
        ),
    ]


def _records_page(store: Store, row: HealthRow) -> Page:
    page: Page = [notice(line(row.summary))]
    for record_id in row.record_ids[:_MOST_RECORDS_SHOWN]:
        record = records.record_page(store.review.case(record_id, neighbours=False), compare=False)
        page += ["", line(record_id, "code"), *record, *health.chain_page(store.attribution.chain(record_id))]
    return page
