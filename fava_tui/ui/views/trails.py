"""Trails: the tree, the records in the chosen branch, and one record with its review."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from fava_tui.present import rows
from fava_tui.present.blocks import Page
from fava_tui.ui.actions import TRAILS
from fava_tui.ui.views.deciding import DecidingView
from fava_tui.ui.views.trail_tree import Branch, branches, draw_branch
from fava_tui.ui.views.view import ViewHost
from fava_tui.ui.widgets.line_list import LineList
from store import State
from store.api import Excerpt, SearchResults, TrailSummary
from store.base.text import one_line

_PAGE = 300
_THREE_COLUMNS = 140


class TrailsView(DecidingView[Excerpt]):
    tab = TRAILS
    filter_hint = "words, trail: agent: approver: state: tag: type: file:, -term to leave out"
    diff_first = False

    def __init__(self, host: ViewHost) -> None:
        super().__init__(host)
        self.trail_list = LineList[Branch]("tree", lambda branch: branch.path, draw_branch)
        self.trail_list.border_title = "Trails"
        self._trails: list[TrailSummary] = []
        self._folded: set[str] = set()
        self._current_only = False
        self._limit = _PAGE
        self._total = 0
        self._from_top = False

    def key_of(self, row: Excerpt) -> Hashable:
        return row.id

    def excerpt_of(self, row: Excerpt) -> Excerpt:
        return row

    def draw(self, row: Excerpt, width: int) -> Sequence[Text]:
        return rows.two_line_row(row, width) if self.list.two_lines else [rows.one_line_row(row, width)]

    def compose_body(self) -> ComposeResult:
        with Horizontal(id="columns"):
            yield self.trail_list
            yield from super().compose_body()

    def on_mount(self) -> None:
        self._current_only = self.session.past is not None
        self.call_later(self.set_focus, self.trail_list)

    def fit(self, width: int) -> None:
        self.set_class(width >= _THREE_COLUMNS, "three-columns")
        self.list.two_lines = width >= _THREE_COLUMNS
        self.list.redraw()

    def load(self) -> None:
        self.fetch("tree", partial(self.session.store.trails, self.session.actor), self._show_tree)
        self._load_records()

    def store_replaced(self) -> None:
        # Whoever goes to the past is asking what agents were served then.
        self._current_only = self.session.past is not None
        super().store_replaced()

    def filter_changed(self) -> None:
        self._limit, self._from_top = _PAGE, True
        self._load_records()

    def moved(self, which: LineList[Any]) -> None:
        if which is self.trail_list:
            self.filter_changed()
        else:
            super().moved(which)

    def empty_page(self) -> Page:
        if self.filter_text:
            return [
                self.hint("No record here matches. Try other words, or ", "{back}", " to clear the search.")
            ]
        if self._current_only:
            return [
                self.hint(
                    "Nothing here is approved. ", "{current_only}", " also lists drafts and retired records."
                )
            ]
        return [self.hint("There are no records yet. A trail appears when an agent first saves to it.")]

    def on_line_list_near_end(self, event: LineList.NearEnd) -> None:
        if event.source is self.list and self._total > len(self.list.rows) >= self._limit:
            self._limit *= 3
            self._load_records()

    def do_current_only(self) -> None:
        self._current_only = not self._current_only
        self._load_records()

    def do_other_pane(self) -> None:
        self.set_focus(self.list if self.trail_list.has_focus else self.trail_list)

    def do_collapse(self) -> None:
        branch = self.trail_list.current
        if not self.trail_list.has_focus:
            self.set_focus(self.trail_list)
        elif branch and branch.path and branch.has_children and not branch.folded:
            self._folded.add(branch.path)
            self._show_tree(self._trails)
        elif branch:
            self.trail_list.show(self.trail_list.rows, select=branch.parent)
            self.filter_changed()

    def do_expand(self) -> None:
        branch = self.trail_list.current
        if branch and branch.folded and self.trail_list.has_focus:
            self._folded.discard(branch.path)
            self._show_tree(self._trails)
        else:
            self.set_focus(self.list)

    async def do_open(self) -> None:
        if self.trail_list.has_focus:
            self.set_focus(self.list)
        else:
            await super().do_open()

    @property
    def _trail(self) -> str:
        return self.trail_list.current.path if self.trail_list.current else ""

    def _show_tree(self, trails: list[TrailSummary]) -> None:
        chosen, self._trails = self._trail, trails
        self.trail_list.show(branches(trails, self._folded))
        if self._trail != chosen:
            self.filter_changed()

    def _load_records(self) -> None:
        states = [State.APPROVED] if self._current_only else []
        search = partial(
            self.session.store.review.search,
            self.filter_text,
            limit=self._limit,
            trail=self._trail,
            states=states,
        )
        self.fetch_rows(search, self._arrived)

    def _arrived(self, found: SearchResults) -> None:
        from_top, self._from_top, self._total = self._from_top, False, found.total
        self.list.show(found.excerpts)
        if from_top:
            self.list.move_to(0)
        elif self.shown and self.selected and self.selected.id != self.shown.id:
            self.block_verdicts_briefly()
        kind = "current" if self._current_only else "found" if self.filter_text else "in all states"
        self.set_list_title(f"{one_line(self._trail) or 'All trails'} · {found.total:,} {kind}")
        if self.filter_text and (notice := self.session.store.semantic.notice):
            self.host.say(notice, "caution")
        self.rows_arrived()
