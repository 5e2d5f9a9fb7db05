import os
import time

from store import State
from store.records.binding import Kind
from store.writing.notes import NoteFields, Promotion
from tests.context.support import decided, noted, packed
from tests.support import (
    AGENT,
    OPERATOR,
    OTHER,
    TRAIL,
    assert_clean,
    commit_by_hand,
    connected,
    recalled,
    refusal,
)

FILE = "app/[id]/page.tsx"


def statuses(store):
    return [status for _, status in store.memory.notes(OPERATOR)]


def test_a_note_is_a_file_that_is_in_neither_the_queue_nor_recall(store):
    note = noted(store, "Renders twice. <private>Ask Sam.</private>", FILE)
    assert (store.path / f"trails/{TRAIL}/_notes/{note.id}.md").read_text().endswith("\nRenders twice.")
    assert (
        recalled(store, by=AGENT) == recalled(store, by=AGENT, mode="authoring") == store.desk.queue() == []
    )
    assert packed(store, FILE) == [note.id]
    tip = store.tip
    assert noted(store, "Renders twice.", FILE).id == note.id
    assert store.tip == tip
    store.memory.delete_note(AGENT, note.short_id)
    assert packed(store, FILE) == []
    assert_clean(store.path)


def test_a_topic_key_rewrites_only_the_authors_own_note(store):
    first = noted(store, "Renders twice.", FILE, topic_key="render", tags=["ui"])
    theirs = noted(store, "Renders thrice.", by=OTHER, topic_key="render")
    second = noted(store, "Renders once.", topic_key="render")
    assert (second.id, second.tags, second.binding.files) == (first.id, ("ui",), (FILE,))
    assert theirs.id != first.id
    assert store.memory.get(AGENT, first.id).title == "Renders once."


def test_shared_notes_are_read_by_all_and_changed_by_their_author(store):
    note, memory = noted(store, "Renders twice.", FILE), store.memory
    assert packed(store, FILE, by=OTHER) == []
    commit_by_hand(store, {"config.yaml": "notes: shared\n"})
    assert f"{note.id} | UNREVIEWED (by agent-one)" in memory.pack(OTHER, TRAIL, [FILE]).text
    assert refusal(store, memory.update_note, OTHER, note.id, NoteFields(content="No.")).code == "not_yours"
    assert refusal(store, memory.delete_note, OTHER, note.id).code == "not_yours"


def test_bad_changes_are_refused(store):
    note, update = noted(store, "Renders twice."), store.memory.update_note
    for fields, code in [
        (NoteFields(), "invalid_input"),
        (NoteFields(content="<private>all"), "invalid_input"),
        (NoteFields(confidence=2), "invalid_input"),
        (NoteFields(files=["../a.py"]), "E2_BAD_PATH"),
        (NoteFields(tags=["ghp_" + "a" * 36]), "secret_detected"),
    ]:
        assert refusal(store, update, AGENT, note.id, fields).code == code
    decision = decided(store, "Render on the server.")
    assert refusal(store, update, AGENT, decision.id, NoteFields(content="No.")).code == "not_a_note"
    assert refusal(store, store.memory.delete_note, OPERATOR, decision.id).code == "not_a_note"


def test_approving_a_promotion_retires_the_note_until_it_is_rewritten(store):
    note, promote = noted(store, "Renders twice.", FILE, tags=["ui"]), store.memory.promote
    assert refusal(store, promote, AGENT, note.id).code == "operator_required"
    store.reject(OPERATOR, promote(OPERATOR, note.id).id, reason="Say what to do.")
    promotion = Promotion(title="Keep effects pure", kind=Kind.CONVENTION)
    proposal = promote(OPERATOR, note.short_id, promotion)
    assert promote(OPERATOR, note.id, promotion).id == proposal.id
    assert (proposal.state, proposal.title) == (State.PROPOSED, "Keep effects pure: Renders twice.")
    assert (proposal.tags, proposal.evidence) == (("ui",), (f"import:note:{note.id}",))
    assert packed(store, FILE) == [note.id]
    store.approve(OPERATOR, proposal.id)
    assert packed(store, FILE) == [proposal.id]
    assert [each.id for each in store.memory.recall(AGENT, TRAIL, "renders")] == [proposal.id]
    assert statuses(store) == ["promoted"]
    assert refusal(store, promote, OPERATOR, note.id).code == "already_promoted"
    store.memory.update_note(AGENT, note.id, NoteFields(content="Only in strict mode."))
    assert packed(store, FILE) == [proposal.id, note.id]


def test_a_note_goes_stale_with_its_files_and_is_refreshed_by_a_change(store, project):
    for name in ("same.py", "edited.py"):
        (project / name).touch()
    same, edited, gone = (noted(store, f"About {name}", name) for name in ("same.py", "edited.py", "gone.py"))
    os.utime(project / "edited.py", (time.time() + 5,) * 2)
    assert {each.id for each in store.memory.mark_stale(OPERATOR, project)} == {edited.id, gone.id}
    assert store.memory.mark_stale(OPERATOR, project) == []
    assert statuses(store) == ["stale", "stale", "active"]
    assert packed(store, "same.py", "edited.py", "gone.py") == [same.id]
    store.memory.update_note(AGENT, edited.id, NoteFields(confidence=0.9))
    assert packed(store, "edited.py") == [edited.id]


def test_an_author_cannot_set_the_mark_of_a_stale_note(store):
    assert noted(store, "Renders twice.", tags=["ui", "fava-tui:stale"]).tags == ("ui",)


def test_a_session_that_saved_something_leaves_a_note_without_its_text(store):
    idle, busy = store.start_session(AGENT), store.start_session(AGENT)
    note = noted(store, "Renders twice.")
    store.memory.sessions.saved(connected(store, session=busy), note)
    store.memory.recall(connected(store, session=busy), TRAIL, "renders")
    for session in (idle, busy, busy):
        store.memory.sessions.end(session)
    [(summary, _), _] = store.memory.notes(AGENT)
    assert summary.tags == ("session",)
    assert summary.content.endswith(f"0 minutes, 1 recall.\nSaved: note {note.id}")
