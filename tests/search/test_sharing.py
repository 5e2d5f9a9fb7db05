"""The quick search for shared words, and the count of a word's users, against a reading of every text."""

import random

from store.index import blocks, loose_rows
from store.index.postings import Postings
from store.index.selection import Selection
from store.index.sharing import rows_sharing
from store.rules.visibility import EVERYTHING
from tests.support import commit_by_hand, record_file

WORDS = [f"w{number}" for number in range(150)]


def test_packed_loose_and_deleted_records_are_all_told_apart(store):
    chance = random.Random(1)
    texts = {
        (f"R{number:04}", chance.choice(["one", "two"])): chance.choices(WORDS, range(1, 151), k=12)
        for number in range(blocks.BLOCK + 150)
    }

    def files(keys):
        return {k: v for key in keys for k, v in record_file(key[0], " ".join(texts[key]), key[1]).items()}

    def check(snapshot):
        for trail in ("one", "two"):
            asked = [[each] for each in chance.sample(WORDS[60:], 11)] + [WORDS[:2]]
            rows = rows_sharing(snapshot.db, Selection(EVERYTHING, [trail]), asked, 0.25, len(texts))
            ids = dict(snapshot.db.execute("SELECT row, id FROM records"))
            shared = {
                key: sum(not set(each).isdisjoint(text) for each in asked) for key, text in texts.items()
            }
            expected = {name for (name, its), count in shared.items() if its == trail and count >= 3}
            assert {ids[row] for row in rows} == expected != set()
            counts = [shared[ids[row], trail] for row in rows]
            assert counts == sorted(counts, reverse=True)

    def users(snapshot):
        return Postings.of(snapshot.db).about_how_many_use("w149")

    commit_by_hand(store, files(texts))
    store._engine.read(check)
    assert store._engine.read(users) == sum("w149" in text for text in texts.values())
    gone = chance.sample(list(texts), 300)
    commit_by_hand(store, dict.fromkeys(files(gone)))
    texts = {key: text for key, text in texts.items() if key not in gone}
    store._engine.read(check)


def test_the_loose_rows_that_a_connection_keeps_follow_edits_deletions_and_packing(store, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 8)
    chance, names = random.Random(2), []

    def check(snapshot):
        stored = snapshot.db.execute("SELECT row, length, terms FROM loose")
        assert loose_rows.of(snapshot.db) == {row: (length, terms) for row, length, terms in stored}

    for number in range(40):
        deed = chance.choice(["add", "add", "edit", "delete"]) if names else "add"
        name = f"R{number:04}" if deed == "add" else names.pop(-chance.randint(1, min(len(names), 2)))
        files = record_file(name, " ".join(chance.sample(WORDS, 5)), "one")
        names += [name] * (deed != "delete")
        commit_by_hand(store, dict.fromkeys(files) if deed == "delete" else files)
        store._engine.read(check if chance.random() < 0.7 else lambda snapshot: None)
