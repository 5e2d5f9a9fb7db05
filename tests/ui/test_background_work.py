"""Work that no key waits for is done once, and only while somebody wants its result."""

import asyncio
import threading
from unittest import mock

import pytest

from store.base.pacing import give_way
from tests.support import approved, proposed
from tests.ui.driver import running


@pytest.fixture
def three(store):
    return [proposed(store, f"Draft {name}.") for name in ("alpha", "beta", "gamma")]


def searches(store):
    return mock.patch.object(store.review.assessor, "of_record", wraps=store.review.assessor.of_record)


async def test_a_commit_that_has_had_its_reload_gets_no_second_one(store, three):
    async with running(store) as ui:
        await ui.press("a")
        with mock.patch.object(store.review, "queue") as listed:
            ui.app._head_moved()
            await ui.idle()
        assert not listed.called


async def test_a_filter_that_keeps_the_draft_does_not_search_for_its_neighbours_again(store, three):
    async with running(store) as ui:
        with searches(store) as searched:
            await ui.press("/", "draft")
        assert "Matching drafts" in ui.screen
        assert not searched.called


async def test_a_commit_brings_the_shown_drafts_new_neighbours(store):
    proposed(store, "Refresh tokens expire after 30 days.")
    async with running(store, size=(120, 40)) as ui:
        rival = approved(store, "Refresh tokens expire after 60 days.")
        await ui.sees(f"gives another number than {rival.short_id}")


async def test_the_search_for_a_draft_that_was_left_is_given_up(store, three):
    began, left, finished = threading.Event(), threading.Event(), []
    search = store.review.assessor.of_record

    def held(snapshot, record, **options):
        began.set()
        left.wait(60)
        give_way()
        finished.append(record.id)
        return search(snapshot, record, **options)

    async with running(store) as ui:
        with mock.patch.object(store.review.assessor, "of_record", held):
            ui.type_ahead("j")
            await asyncio.to_thread(began.wait, 60)
            ui.type_ahead("j")
            await ui.sees("3 of 3", idle=False)
            left.set()
            await ui.idle()
            await asyncio.get_running_loop().shutdown_default_executor()
        assert finished == [three[2].id]
        assert not ui.app._notifications


async def test_progress_shows_while_a_key_waits_for_it(store, three):
    seen, to_undo = threading.Event(), store.history.to_undo

    def slowly(*given):
        store._engine.report("Indexing history", 1, 4)
        seen.wait(60)
        return to_undo(*given)

    async with running(store) as ui:
        await ui.press("a", "2")
        with mock.patch.object(store.history, "to_undo", slowly):
            ui.type_ahead("u")
            try:
                await ui.sees("Indexing history", seconds=30, idle=False)
            finally:
                seen.set()
            await ui.sees("Undo ")
