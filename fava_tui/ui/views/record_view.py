"""A tab whose rows are records. It keeps hold of the version that the operator is reading."""

import time
from enum import Enum
from functools import partial
from typing import ClassVar

from fava_tui.present import records
from fava_tui.present.blocks import Page, notice
from fava_tui.present.text import line
from fava_tui.ui.dialogs import pages
from fava_tui.ui.views.view import Row, View, ViewHost
from store import Record, Store, StoreError
from store.records.excerpt import Excerpt
from store.review.queue import Case

# A key pressed this soon after the screen changed by itself was meant for what was there before.
SETTLING_SECONDS = 0.6
_NEIGHBOURS_AFTER_SECONDS = 0.05


class Outdated(Enum):
    """How the draft on the screen is out of date. The value is the warning, with `{key}` for reloading."""

    CHANGED = "Its author has changed this draft. You are reading the old text; {key} shows the change."
    GONE = "This draft has left the queue since you opened it. It goes when you move on."


class RecordView(View[Row]):
    diff_first: ClassVar[bool] = True

    def __init__(self, host: ViewHost) -> None:
        super().__init__(host)
        # The version on the screen. A newer text takes its place only when the operator asks.
        self.held: Excerpt | None = None
        self.case: Case | None = None
        self._chain: Page = []
        self.warning: Outdated | None = None
        # Why the last verdict was refused. It is shown until the cursor moves.
        self.refusal: StoreError | None = None
        # The text that was being read, once a newer one has been put in its place.
        self.read_before: Record | None = None
        self._compare = self.diff_first
        self._settled_at = 0.0

    def excerpt_of(self, row: Row) -> Excerpt | None:
        raise NotImplementedError

    def empty_page(self) -> Page:
        raise NotImplementedError

    def page(self, case: Case) -> Page:
        return records.record_page(
            case, compare=self._compare, side_by_side=self.session.preferences.side_by_side
        )

    @property
    def selected(self) -> Excerpt | None:
        row = self.list.current
        return None if row is None else self.excerpt_of(row)

    @property
    def is_settling(self) -> bool:
        return self.session.pressed_at < self._settled_at

    def unsettle(self) -> None:
        self._settled_at = time.monotonic() + SETTLING_SECONDS

    def show_selected(self) -> None:
        if (self.selected and self.selected.id) != (self.held and self.held.id):
            self.hold(self.selected)
        else:
            self.present()

    def rows_arrived(self) -> None:
        held, listed = self.held, self.selected
        if held and listed and held.id == listed.id:
            if held.digest != listed.digest and held.state.pending and listed.state.pending:
                self.warn(Outdated.CHANGED)
            else:
                self.held, self.warning = listed, None
                self._fetch_case(keep_place=True)
        else:
            self.hold(listed)

    def hold(self, excerpt: Excerpt | None, read_before: Record | None = None) -> None:
        self.held, self.case, self.warning, self.read_before = excerpt, None, None, read_before
        self.refusal = None
        if excerpt:
            self.session.record_id = excerpt.id
        self._fetch_case(keep_place=False)

    def warn(self, warning: Outdated) -> None:
        if warning != self.warning:
            self.warning = warning
            self.present()

    def reveal_change(self, seen: Excerpt) -> None:
        """Put the present text of a record on the screen, with how it differs from what was read."""
        desk = self.session.store.desk

        def reveal(found: tuple[Record, Excerpt]) -> None:
            self.hold(found[1], read_before=found[0] if found[0].digest != found[1].digest else None)
            self.list.show(self.list.rows, select=seen.id)
            self.unsettle()
            self.load()

        self.unsettle()
        self.fetch("reveal", lambda: (desk.load(seen), desk.excerpt(seen.id)), reveal)

    def present(self, keep_place: bool = False) -> None:
        if self.held is None:
            self.detail.show(self.filter_page() or self.empty_page())
        elif case := self.case:
            key = self.session.keys.shown("reload")
            page: Page = [notice(self.warning.value.format(key=key), "danger")] if self.warning else []
            if self.refusal:
                page.append(notice(line(f"Nothing was decided. {self.refusal}"), "danger"))
            if self.read_before:
                side_by_side = self.session.preferences.side_by_side
                page += [
                    *records.comparison(
                        self.read_before, case.record, side_by_side, "Changed since you read it"
                    ),
                    "",
                ]
            self.detail.show([*page, *self.page(case), *self._chain], case.record.id, keep_place=keep_place)

    def store_replaced(self) -> None:
        self.held = None
        super().store_replaced()

    def clear_rows(self) -> None:
        self.list.show(())
        self.hold(None)

    def why_not(self, action: str) -> str | None:
        return (
            "No record is selected." if action in ("open", "versions", "copy_id") and not self.held else None
        )

    def do_reload(self) -> None:
        if self.held and self.warning:
            self.reveal_change(self.held)
        super().do_reload()

    def do_whole_text(self) -> None:
        self._compare = not self._compare
        self.host.say("Showing the diff, where there is one." if self._compare else "Showing the whole text.")
        self.present()

    def do_copy_id(self) -> None:
        assert self.held is not None
        self.copy(self.held.id)

    async def do_open(self) -> None:
        assert self.held is not None
        await self.host.show_lineage(self.held.id)

    def do_versions(self) -> None:
        held, history = self.held, self.session.store.history
        assert held is not None
        side_by_side = self.session.preferences.side_by_side
        self.host.open_page(
            f"Versions of {held.short_id}", lambda: pages.versions_page(history.texts(held.id), side_by_side)
        )

    def _fetch_case(self, keep_place: bool) -> None:
        held, store = self.held, self.session.store

        def read(excerpt: Excerpt, neighbours: bool) -> tuple[Case, Page]:
            case = store.desk.case(excerpt, neighbours=neighbours)
            return case, _chain_page(store, case.record) if case.record.was_approved else []

        def arrived(found: tuple[Case, Page], keep_place: bool = keep_place) -> None:
            if self.held is held:
                self.case, self._chain = found
                self.present(keep_place)
                # Finding neighbours is the slow part in a large store, so the text does not wait for it.
                if held and held.state.pending and not keep_place:
                    self.fetch(
                        "case",
                        lambda: read(held, True),
                        partial(arrived, keep_place=True),
                        after=_NEIGHBOURS_AFTER_SECONDS,
                    )

        if held:
            self.fetch("case", lambda: read(held, keep_place), arrived)
        else:
            self.present()


def _chain_page(store: Store, record: Record) -> Page:
    from fava_tui.present import health  # The queue's first frame has no use for it.

    return health.chain_page(store.attribution.chain(record.id))
