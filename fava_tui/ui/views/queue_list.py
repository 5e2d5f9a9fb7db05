"""The queue's list: its rows in their order, their signals and marks, and the row that must stay put."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from rich.text import Text

from fava_tui.present.queue_order import Group, Order, arranged, brackets, group_of
from fava_tui.present.queue_table import QueueTable
from fava_tui.present.text import line, until
from fava_tui.ui.actions import QUEUE
from fava_tui.ui.session import RELOAD_AFTER_SECONDS
from fava_tui.ui.signal_checks import SHORT_QUEUE, SignalChecks
from fava_tui.ui.views.holding import HoldingView
from fava_tui.ui.views.record_view import Outdated
from fava_tui.ui.views.view import WIDE, ViewHost
from fava_tui.ui.widgets.line_list import LineList
from store import Record
from store.api import Case, Excerpt, QueueRow, Signal, Sleeping

_SIDE_BY_SIDE = 130
# The first draft is drawn before any signal is looked for.
_CHECKS_AFTER_SECONDS = 0.05
_FIRST_LONG_CHECK_AFTER_SECONDS = 1.0


class QueueList(HoldingView[QueueRow]):
    tab = QUEUE
    filter_hint = "words, trail: agent: state: tag: type: file: batch:, -term to leave out"

    def __init__(self, host: ViewHost) -> None:
        super().__init__(host)
        self.checks = SignalChecks(self.session)
        self.marked: dict[str, Excerpt] = {}
        self.groups: dict[str, Group] = {}
        # The ids of each draft's group of related drafts, its own among them.
        self.related: dict[str, Sequence[str]] = {}
        self._brackets: dict[str, str] = {}
        self._places: dict[str, int] = {}
        self.shows_snoozed = False
        # When each snoozed draft that fits the filter comes back.
        self.snoozed: dict[str, datetime] = {}
        # The rows in the store's order.
        self._fetched: list[QueueRow] = []
        # Drafts whose verdict is not yet written. Their rows go at once, so the next key finds the next one.
        self._being_written: set[str] = set()
        # Restores the rows that the latest verdict removed, in case it is refused.
        self._put_back: Callable[[], None] | None = None
        self._listed_for = ("", False)
        self._wanted: str | None = None
        self._table = QueueTable.of([])
        self._unchecked = 0
        self._sorted_once = False
        self.list.is_marked = lambda row: row.draft.id in self.marked
        self.list.headings_of = self._headings
        self.set_class(self.app.size.width >= _SIDE_BY_SIDE, "side-by-side", update=False)

    @property
    def order(self) -> Order:
        chosen = self.session.preferences.queue_order
        return Order(chosen) if chosen in list(Order) else Order.RISK

    def key_of(self, row: QueueRow) -> Hashable:
        return row.draft.id

    def excerpt_of(self, row: QueueRow) -> Excerpt:
        return row.draft

    def draw(self, row: QueueRow, width: int) -> Sequence[Text]:
        wakes = self.snoozed.get(row.draft.id)
        when, bracket = f"+{until(wakes)}" if wakes else "", self._brackets.get(row.draft.id, "")
        return [self._table.row(row, self.checks.of(row.draft), width, when, bracket)]

    def fit(self, width: int) -> None:
        self.set_class(width >= _SIDE_BY_SIDE, "side-by-side")
        self.list.header = (lambda room: self._table.header(room, self.order)) if width >= WIDE else None
        self.list.redraw()

    def load(self) -> None:
        store, actor, filter_text = self.session.store, self.session.actor, self.filter_text

        def read() -> tuple[str, Sleeping]:
            return store.tip, store.choices.sleeping(actor, store.review.queue(filter_text))

        asked = (filter_text, self.shows_snoozed)
        is_long_reload = asked == self._listed_for and len(self._fetched) > SHORT_QUEUE
        self.fetch_rows(read, partial(self._arrived, asked), RELOAD_AFTER_SECONDS * is_long_reload)

    def known_signals(self, draft: Excerpt) -> Sequence[Signal] | None:
        return self.checks.of(draft)

    def narrowed(self, case: Case) -> Case:
        twins = self.checks.twins.get(case.record.id, ())
        related = tuple(each for each in case.related if each.record.id not in twins)
        return replace(case, signals=self.checks.without_twins(case.record.id, case.signals), related=related)

    async def signals_of(self, drafts: Sequence[Excerpt]) -> dict[str, Sequence[Signal]]:
        found = await super().signals_of(drafts)
        return {key: self.checks.without_twins(key, signals) for key, signals in found.items()}

    def signals_found(self, draft: Excerpt, signals: Sequence[Signal]) -> None:
        if self.checks.of(draft) != signals:
            self.checks.note(draft, signals)
            self.list.redraw_row(self.list.cursor)

    def show_record(self, excerpt: Excerpt | None, read_before: Record | None = None) -> None:
        if excerpt and read_before and excerpt.id in self.marked:
            self.marked[excerpt.id] = excerpt
        super().show_record(excerpt, read_before)

    def moved(self, which: LineList[Any]) -> None:
        outdated = self.warning is not None
        super().moved(which)
        if outdated:
            self.load()

    def go_to(self, record_id: str) -> None:
        self._wanted, self.shown = record_id, None

    def subjects(self) -> list[Excerpt]:
        return list(self.marked.values()) or super().subjects()

    def deciding(self, drafts: Sequence[Excerpt]) -> None:
        listed, fetched, marked, shown = self.list.rows, self._fetched, self.marked, self.shown
        listed_for = self._listed_for

        def put_back() -> None:
            if listed_for == self._listed_for:
                self._fetched = fetched
                self.list.show(listed, select=shown and shown.id)
                self.mark_only(marked)
                self.show_record(shown)

        self._put_back = put_back
        self._being_written |= {draft.id for draft in drafts}
        self.remove_rows(drafts)

    def decided(self, drafts: Sequence[Excerpt], refused: bool) -> None:
        ids = {draft.id for draft in drafts}
        are_removed = ids <= self._being_written
        self._being_written -= ids
        put_back, self._put_back = self._put_back, None
        if refused and put_back:
            put_back()
        elif not (refused or are_removed):
            self.remove_rows(drafts)

    def clear_rows(self) -> None:
        self._fetched = []
        self.mark_only({})
        super().clear_rows()

    def reveal_change(self, seen: Excerpt) -> None:
        if self.warning is Outdated.GONE:
            self.remove_rows([seen])
        else:
            super().reveal_change(seen)

    def search_changed(self) -> None:
        self.checks.check_again()
        super().search_changed()

    def store_replaced(self) -> None:
        self.marked, self._fetched = {}, []
        self.checks.forget()
        super().store_replaced()

    def remove_rows(self, drafts: Sequence[Excerpt]) -> None:
        ids = {draft.id for draft in drafts}
        self._fetched = [row for row in self._fetched if row.draft.id not in ids]
        self.list.drop(ids)
        self.mark_only({key: draft for key, draft in self.marked.items() if key not in ids})
        if self.shown and self.shown.id in ids:
            self.show_record(self.selected)

    def mark_only(self, marked: dict[str, Excerpt]) -> None:
        self.marked = marked
        self.list.refresh()
        self.key_bar.refresh()
        self._retitle()

    def rearrange(self, *, keep_shown: bool) -> None:
        """Sort the rows again. The cursor stays on its draft."""
        listed = self._in_order(keep_shown)
        if self.shown:
            _keep_in_place(listed, self.shown, self.list.cursor)
        self.list.show(listed)
        self._retitle()

    def _in_order(self, keep_shown: bool) -> list[QueueRow]:
        """A verdict changes other drafts' signals. With `keep_shown`, that does not carry the cursor off."""
        order, signals_of = self.order, self.checks.of
        groups = {row.draft.id: group_of(row, order, signals_of) for row in self._fetched}
        if keep_shown and self.shown and self.shown.id in self.groups:
            groups[self.shown.id] = self.groups[self.shown.id]
        self.groups = groups
        listed = arranged(self._fetched, groups, order, signals_of, self._places)
        raised = {row.draft.id: found for row in listed if (found := signals_of(row.draft))}
        related = self.session.store.judging.grouped(raised) if raised else []
        self.related = {record_id: group for group in related for record_id in group}
        self._brackets = brackets(listed, self.related) if related else {}
        return listed

    def _arrived(self, asked: tuple[str, bool], found: tuple[str, Sleeping]) -> None:
        tip, (awake, snoozed, self.snoozed) = found
        rows = snoozed if asked[1] else awake
        self._fetched = [row for row in rows if row.draft.id not in self._being_written]
        self._table = QueueTable.of(self._fetched)
        twins = {row.draft.id: {each.id for each in row.twins} for row in rows if row.twins}
        if twins != self.checks.twins:
            self.checks.twins = twins
            self.outdate_case()
        refiltered, self._listed_for = asked != self._listed_for, asked
        listed, shown, present = self._in_order(keep_shown=not refiltered), self.shown, None
        if shown and not refiltered:
            present = _keep_in_place(listed, shown, self.list.cursor)
        # A verdict must never reach a marked draft that the list no longer shows.
        self.marked = {
            row.draft.id: self.marked[row.draft.id] for row in listed if row.draft.id in self.marked
        }
        self.list.show(listed, select=self._wanted or (shown.id if shown and self.read_before else None))
        self._wanted = None
        self._retitle()
        if listed and not shown and not refiltered:
            self.draft_appeared()
        if shown and not refiltered and not present:
            self.warn(Outdated.GONE)
        elif shown and present and present.digest != shown.digest:
            self.warn(Outdated.CHANGED)
        else:
            self.rows_arrived()
        self.checks.store_is_at(tip)
        self._check([row.draft for row in self._fetched])

    def _check(self, drafts: Sequence[Excerpt]) -> None:
        def report() -> None:
            self._unchecked = sum(self.checks.of(each) is None for each in drafts)
            self._signals_arrived()

        short = len(drafts) <= SHORT_QUEUE
        run = partial(self.checks.run, drafts, lambda: [row.draft for row in self.list.in_view], report)
        self.keep_busy("signals", run, _CHECKS_AFTER_SECONDS if short else _FIRST_LONG_CHECK_AFTER_SECONDS)

    def _signals_arrived(self) -> None:
        first, self._sorted_once = not self._sorted_once, True
        untouched = first and not self.session.pressed_at and self.is_active and not self.warning
        self.rearrange(keep_shown=not untouched)
        if untouched and self.list.cursor:
            # Nobody has pressed a key yet, so the queue opens on its riskiest draft.
            self.block_verdicts_briefly()
            self.do_first()

    def _headings(self, rows: Sequence[QueueRow]) -> Mapping[int, Text]:
        if not self.session.preferences.queue_grouped:
            return {}
        groups = [self.groups.get(row.draft.id) for row in rows]
        counts = Counter(groups)
        return {
            groups.index(group): Text.assemble(line(group.name, group.style), (f" {count:,}", "muted"))
            for group, count in counts.items()
            if group
        }

    def _retitle(self) -> None:
        filter_text, snoozed = self._listed_for
        scratch = sum(row.is_scratch for row in self.list.rows)
        parts = [
            "Snoozed" if snoozed else "Matching drafts" if filter_text else "Waiting for review",
            f"{len(self.marked):,} marked" if self.marked else "",
            f"by {self.order}" if self.list.rows[1:] else "",
            f"{scratch:,} scratch" if scratch else "",
            f"{len(self.snoozed):,} snoozed" if self.snoozed and not snoozed else "",
            f"{self._unchecked:,} to check" if self._unchecked else "",
        ]
        self.set_list_title(" · ".join(filter(None, parts)))


def _keep_in_place(listed: list[QueueRow], shown: Excerpt, cursor: int) -> Excerpt | None:
    """Keep the shown version of a draft in `listed`. Return its newest version, if it is still queued."""
    for at, row in enumerate(listed):
        drafts = (row.draft, *row.twins)
        if present := next((each for each in drafts if each.id == shown.id), None):
            twins = tuple(each for each in drafts if each is not present)
            listed[at] = row._replace(draft=present if present.digest == shown.digest else shown, twins=twins)
            return present
    listed.insert(cursor, QueueRow(shown, ()))
    return None
