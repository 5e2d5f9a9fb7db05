import json
from datetime import UTC, datetime

from store.records.binding import Binding, Kind
from tests.context.support import decided, noted
from tests.support import AGENT, OTHER, TRAIL, commit_by_hand, connected, proposed, record_file, refusal


def found(store, text, by=AGENT, **more):
    return [record.id for record in store.memory.recall(by, TRAIL, text, **more)]


def test_a_question_finds_the_best_record_first(store):
    best = decided(store, "Refresh tokens rotate on every use.")
    weaker = noted(store, "The lexer makes tokens from the source text.")
    decided(store, "Rotate refresh tokens daily.", expires_at=datetime(2020, 1, 1, tzinfo=UTC))
    assert found(store, "how often do we rotate refresh tokens?") == [best.id, weaker.id]
    assert found(store, "tokens", of_type="fact") == [weaker.id]
    assert found(store, '"open NOT 50% \0') == []
    assert "not a type" in refusal(store, found, store, "tokens", of_type="all").message
    assert refusal(store, found, store, " ").code == "invalid_input"


def test_filters_apply_before_the_limit(store):
    files = {}
    for number in range(70):
        files |= record_file(f"R{number}", f"Cache cache {number}.", trail=("shop", TRAIL)[number % 2])
    commit_by_hand(store, files)
    wanted = decided(store, "Every one of the services warms its own cache at start.", kind=Kind.CONVENTION)
    assert found(store, "cache", of_type="convention", limit=1) == [wanted.id]
    assert len(found(store, "cache", limit=500)) == 36


def test_what_searches_often_find_ranks_higher(store):
    records = [decided(store, f"Cache {name}.") for name in ("carts", "users")]
    session = store.start_session(AGENT)
    for record in (*records, records[0], records[0]):
        found(store, record.content.split()[1], limit=1, by=connected(store, session=session))
    assert found(store, "cache") == [records[0].id, records[1].id]


def test_the_log_keeps_a_request_without_its_secrets(store):
    paths = ["a/<private>hush", "b/ghp_" + "a" * 36]
    store.memory.context(connected(store), TRAIL, paths)
    with store._engine.usage.transaction() as db:
        [(request,)] = db.execute("SELECT request FROM servings")
    assert json.loads(request)["limit"] == 10
    assert not any(secret in request for secret in ("hush", "ghp_a"))


def test_context_lists_file_matches_then_related_records(store):
    path = "src/auth/TokenStore.py"
    older, newer = decided(store, "No globals.", "src/**"), decided(store, "Hash at rest.", path)
    note, related = noted(store, "Slow.", path), decided(store, "A token lasts an hour.")
    decided(store, "Put code in src.")
    own = proposed(store, "Mine.", binding=Binding(files=(path,)))
    proposed(store, "Theirs.", by=OTHER, binding=Binding(files=(path,)))
    context = store.memory.context(AGENT, TRAIL, [path])
    assert [each.id for each in context.matches] == [newer.id, older.id, note.id]
    assert ([each.id for each in context.related], context.proposal_ids) == ([related.id], [own.id])
    assert store.memory.context(AGENT, TRAIL, [path], 1).left_out == 2


def test_a_slip_in_a_trail_name_is_refused_but_a_new_project_is_not(store, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    decided(store, "No globals.")
    to_read = store.memory.trail_to_read
    assert refusal(store, to_read, AGENT).code == "no_trail"
    assert refusal(store, to_read, AGENT, "shop/apii").candidates == (TRAIL,)
    noted(store, "Mine.", trail="shop/apii")
    assert to_read(AGENT, "shop/apii") == "shop/apii"
    assert refusal(store, to_read, OTHER, "shop/apii").code == "unknown_trail"
    monkeypatch.setenv("FAVA_TRAILS_SCOPE", "shop/api2")
    assert to_read(AGENT) == "shop/api2"
