import json

from store import Actor, Caller, Query
from store.api import NoteFields
from store.records.reading import MOST_SERVED
from tests.delivery.payloads import ClaudeCode
from tests.incidents.story import ECHO, FALSE, UNRELATED, having_read, incident
from tests.server.clients import over_stdio
from tests.support import (
    AGENT,
    OPERATOR,
    OTHER,
    TRAIL,
    approved,
    commit_by_hand,
    connected,
    draft,
    proposed,
    record_file,
)


def kinds(store, record):
    return [each.kind for each in store.review.case(record.id).signals]


def test_a_write_keeps_what_was_served_outside_its_digest_and_review_shows_it(store, cli):
    false = approved(store, FALSE)
    session = having_read(store)
    echo, other = proposed(store, ECHO, by=session), proposed(store, UNRELATED, by=session)
    assert (echo.reading.served, echo.reading.echoed) == ((false.id,), (false.id,))
    assert (other.reading.served, other.reading.echoed) == ((false.id,), ())
    assert "reading" not in echo.authored
    assert ("echo" in kinds(store, echo), kinds(store, other)) == (True, [])
    assert f"Written after  reading {false.short_id}" in cli("show", echo.id).out
    assert draft(store, "Unread.", by=connected(store)).reading is None


def test_a_contradiction_is_traced_but_is_not_called_an_echo(store):
    rule = approved(store, "A bounced invoice mail is sent again 3 times, an hour apart.")
    against = proposed(store, rule.content.replace("3", "5"), by=having_read(store))
    assert (against.reading.echoed, kinds(store, against)) == ((rule.id,), ["conflict"])


def test_only_a_new_text_changes_the_reading(store):
    session = connected(store)
    early = draft(store, UNRELATED, by=session)
    false = approved(store, FALSE)
    store.recall(session, Query())
    assert store.propose(session, early.id).reading is None
    assert store.update(session, early.id, ECHO).record.reading.echoed == (false.id,)
    assert store.update(connected(store), early.id, f"{ECHO} Really.").record.reading.echoed == (false.id,)
    assert store.approve(OPERATOR, early.id)[0].reading.echoed == (false.id,)


def test_a_served_record_is_compared_as_it_is_now_after_an_edit_or_a_deletion(store):
    commit_by_hand(store, record_file("edited", UNRELATED))
    session = connected(store)
    store.recall(session, Query())
    assert draft(store, f"{ECHO} One.", by=session).reading.echoed == ()
    commit_by_hand(store, files := record_file("edited", FALSE))
    assert draft(store, f"{ECHO} Two.", by=session).reading.echoed == ("edited",)
    commit_by_hand(store, dict.fromkeys(files))
    assert "edited" not in draft(store, f"{ECHO} Three.", by=session).reading.echoed


def test_the_reading_is_bounded_and_keeps_what_was_echoed(store):
    files = {path: text for n in range(150) for path, text in record_file(f"rule {n}é", f"Port {n}.").items()}
    commit_by_hand(store, files | record_file("the false.one", FALSE))
    session = having_read(store, "webhooks")
    store.recall(session, Query(text="port", limit=150))
    echo = draft(store, ECHO, by=session)
    reading = store.get(OPERATOR, echo.id).reading
    assert (len(reading.served), reading.omitted, reading.echoed) == (MOST_SERVED, 51, ("the false.one",))
    assert [each.record.id for each in store.incidents.spread(reading.served[1]).written_after] == [echo.id]


def test_what_a_hook_served_counts_for_the_same_identity_in_the_same_project(
    store, project, claude, told, tmp_path
):
    false = approved(store, FALSE)
    assert false.id in told(
        claude, claude.prompt("Do staging webhooks to the billing gateway need signature checks?")
    )

    def written(actor, folder):
        caller = Caller(actor.name, project=folder)
        return draft(
            store,
            f"{ECHO} {actor.name} {folder.name}",
            by=connected(store, actor, store.start_session(caller)),
        )

    echo = written(AGENT, project / "src")
    assert echo.reading.echoed == (false.id,)
    assert (written(OTHER, project).reading, written(AGENT, tmp_path).reading) == (None, None)
    sessions = {each.id for each in store.incidents.trace(false.id).sessions}
    assert sessions == {f"{ClaudeCode.name}:session-1", echo.reading.session}


async def test_no_agent_is_told_what_an_author_had_read(store):
    false, echo, session = incident(store)
    note = store.memory.save_note(session, TRAIL, NoteFields(content=UNRELATED)).note
    assert note.reading.served == (false.id,)
    async with over_stdio(store.path, Actor(AGENT.name)) as agent:
        answers = [
            await agent.call("get_thought", thought_id=echo.id),
            await agent.call("recall", query="takes"),
            *[await agent.call("memory_get", id=each.id) for each in (echo, note)],
        ]
    assert {each["status"] for each in answers} == {"ok"}
    said = json.dumps([{**each, "news": None} for each in answers])
    assert not any(each in said for each in (false.id, session.connection))
