"""A tab whose rows are records. It keeps showing the version that the operator is reading."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from functools import partial
from typing import ClassVar

from fava_tui.present import records
from fava_tui.present.blocks import Page, notice
from fava_tui.present.text import line
from fava_tui.ui.dialogs import pages
from fava_tui.ui.views.view import BaseView, Row, ViewHost
from fava_tui.ui.wording import told
from store import Record, Store, StoreError
from store.api import Case, Excerpt, Signal

# A key pressed this soon after the screen changed by itself was meant for what was there before.
READING_SECONDS = 0.6
# By then the text is drawn, which the search would slow. A draft that is passed over is not searched for.
_NEIGHBOURS_AFTER_SECONDS = 0.12


class Outdated(Enum):
    """How the draft on the screen is out of date. The value is the warning, with `{key}` for reloading."""

    CHANGED = "Its author has changed this draft. You are reading the old text; {key} shows the change."
    GONE = "This draft has left the queue since you opened it. It goes when you move on."


class RecordView(BaseView[Row]):
    diff_first: ClassVar[bool] = True

    def __init__(self, host: ViewHost) -> None:
        super().__init__(host)
        # The version on the screen. A newer text takes its place only when the operator asks.
        self.shown: Excerpt | None = None
        self.case: Case | None = None
        # Another record that the shown one is being compared with.
        self.compared: Record | None = None
        self._chain: Page = []
        # The record whose whole case has been read, or is being read, since the store last changed.
        self._fresh_case: Excerpt | None = None
        self._cases_asked = 0
        self.warning: Outdated | None = None
        # Why the last verdict was refused. It is shown until the cursor moves.
        self.refusal: StoreError | None = None
        # The text that was being read, once a newer one has been put in its place.
        self.read_before: Record | None = None
        self._compare = self.diff_first
        self._verdicts_blocked_until = 0.0

    def excerpt_of(self, row: Row) -> Excerpt | None:
        raise NotImplementedError

    def empty_page(self) -> Page:
        raise NotImplementedError

    def page(self, case: Case) -> Page:
        return records.record_page(
            case, compare=self._compare, side_by_side=self.session.preferences.side_by_side
        )

    def known_signals(self, record: Excerpt) -> Sequence[Signal] | None:
        """Return the signals that the tab has already, to show until they have been looked for again."""
        return None

    def narrowed(self, case: Case) -> Case:
        """Return the case without what this tab shows in another way."""
        return case

    def signals_found(self, record: Excerpt, signals: Sequence[Signal]) -> None:
        """Called with the shown record's signals."""

    async def text_on_screen(self) -> None:
        """Return once the shown record is drawn, which a key that was typed ahead may not have waited for."""
        if (shown := self.shown) and self.case is None:
            found = await asyncio.to_thread(self._read_case, shown, False)
            if self.shown is shown and self.case is None:
                self.case, self._chain = found
                self.present()
        await self.detail.catch_up()

    @property
    def selected(self) -> Excerpt | None:
        row = self.list.current
        return None if row is None else self.excerpt_of(row)

    @property
    def trail_in_view(self) -> str:
        return self.shown.trail if self.shown else ""

    @property
    def key_predates_screen(self) -> bool:
        return self.session.pressed_at < self._verdicts_blocked_until

    def block_verdicts_briefly(self) -> None:
        self._verdicts_blocked_until = time.monotonic() + READING_SECONDS

    def show_selected(self) -> None:
        if (self.selected and self.selected.id) != (self.shown and self.shown.id):
            with self.session.in_one_frame():
                self.show_record(self.selected)
        else:
            self.present()

    def rows_arrived(self) -> None:
        shown, listed = self.shown, self.selected
        if shown and listed and shown.id == listed.id:
            if shown.digest != listed.digest and shown.state.pending and listed.state.pending:
                self.warn(Outdated.CHANGED)
            elif self.case and self._fresh_case == listed and not self.warning:
                self.present(keep_place=True)
            else:
                self.shown, self.warning = listed, None
                self._fetch_case(keep_place=True)
        else:
            self.show_record(listed)

    def show_record(self, excerpt: Excerpt | None, read_before: Record | None = None) -> None:
        self.shown, self.case, self.warning, self.read_before = excerpt, None, None, read_before
        self.refusal = self._fresh_case = None
        if excerpt:
            self.session.record_id = excerpt.id
        self._fetch_case(keep_place=False)

    def warn(self, warning: Outdated) -> None:
        if warning != self.warning:
            self.warning = warning
            self.present()

    def reveal_change(self, seen: Excerpt) -> None:
        """Put the present text of a record on the screen, with how it differs from what was read."""
        desk = self.session.store.review

        def reveal(found: tuple[Record, Excerpt]) -> None:
            self.show_record(found[1], read_before=found[0] if found[0].digest != found[1].digest else None)
            self.list.show(self.list.rows, select=seen.id)
            self.block_verdicts_briefly()
            self.load()

        self.block_verdicts_briefly()
        self.fetch("reveal", lambda: (desk.load(seen), desk.excerpt(seen.id)), reveal)

    def present(self, keep_place: bool = False) -> None:
        if self.shown is None:
            self.detail.show(self.filter_page() or self.empty_page())
        elif case := self.case:
            key = self.session.keys.shown("reload")
            page: Page = [notice(self.warning.value.format(key=key), "danger")] if self.warning else []
            if self.refusal:
                page.append(notice(line(f"Nothing was decided. {told(self.refusal)}"), "danger"))
            if self.read_before:
                side_by_side = self.session.preferences.side_by_side
                page += [
                    *records.comparison(
                        self.read_before, case.record, side_by_side, "Changed since you read it"
                    ),
                    "",
                ]
            self.detail.show(
                [*page, *self.page(case), *self._chain],
                records.headline(case.record),
                keep_place=keep_place,
                subject=(case.record.id, case.record.digest),
            )

    def store_changed(self) -> None:
        self.outdate_case()
        super().store_changed()

    def outdate_case(self) -> None:
        """Have the case read again when the rows next arrive."""
        self._fresh_case = None

    def store_replaced(self) -> None:
        self.shown = None
        super().store_replaced()

    def clear_rows(self) -> None:
        self.list.show(())
        self.show_record(None)

    def why_not(self, action: str) -> str | None:
        return (
            "No record is selected." if action in ("open", "versions", "copy_id") and not self.shown else None
        )

    def do_reload(self) -> None:
        if self.shown and self.warning:
            self.reveal_change(self.shown)
        super().do_reload()

    def do_whole_text(self) -> None:
        self._compare = not self._compare
        self.host.say("Showing the diff, where there is one." if self._compare else "Showing the whole text.")
        self.present()

    def do_copy_id(self) -> None:
        assert self.shown is not None
        self.copy(self.shown.id)

    async def do_open(self) -> None:
        assert self.shown is not None
        await self.host.show_lineage(self.shown.id)

    def do_versions(self) -> None:
        shown, history = self.shown, self.session.store.history
        assert shown is not None
        side_by_side = self.session.preferences.side_by_side
        self.host.open_page(
            f"Versions of {shown.short_id}",
            lambda: pages.versions_page(history.texts(shown.id), side_by_side),
        )

    def _read_case(self, record: Excerpt, in_full: bool) -> tuple[Case, Page]:
        store = self.session.store
        if in_full:
            self._fresh_case = record
        case = self.narrowed(store.review.case(record, neighbours=in_full, assess=in_full))
        if not in_full:
            case = replace(case, signals=tuple(self.known_signals(record) or ()))
        return case, _chain_page(store, case.record) if in_full and case.record.was_approved else []

    def _fetch_case(self, keep_place: bool) -> None:
        """Signals and neighbours are the slow part in a large store, so the text does not wait for them."""
        self._cases_asked = asked = self._cases_asked + 1
        if not (shown := self.shown):
            self.present()
            return

        def arrived(in_full: bool, found: tuple[Case, Page]) -> None:
            if self.shown is shown:
                self.case, self._chain = found
                self.present(keep_place=in_full)
                if in_full:
                    self.signals_found(shown, self.case.signals)
                else:
                    fetch(in_full=True, after=_NEIGHBOURS_AFTER_SECONDS)

        def is_wanted() -> bool:
            return self._cases_asked == asked

        def fetch(in_full: bool, after: float = 0) -> None:
            read = partial(self._read_case, shown, in_full)
            work = partial(self.session.behind_keys, read, is_wanted) if in_full else read
            self.fetch("case", work, partial(arrived, in_full), after=after)

        fetch(in_full=keep_place and self.case is not None)


def _chain_page(store: Store, record: Record) -> Page:
    from fava_tui.present import health  # The queue's first frame has no use for it.

    return health.chain_page(store.attribution.chain(record.id))
