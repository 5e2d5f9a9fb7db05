"""A filter works or is refused. It is never quietly searched as words."""

import pytest

from store import Actor, Grounds
from store.records.binding import Binding
from tests.support import OTHER, approved, draft, proposed, refusal

SQL, URL, UTC = "No raw SQL.", "See https://example.invalid/a and std::map.", "Run test:unit --force in UTC."


@pytest.fixture
def records(store):
    sql = draft(store, SQL, binding=Binding(files=("src/db/**", "lib/a.py")), tags=["db"])
    store.approve(Actor("lead", operator=True), sql.id, grounds=Grounds(force=True))
    approved(store, URL, trail="ops", by=OTHER)
    approved(store, UTC)
    proposed(store, "Waiting.", by=OTHER)


def test_records_are_narrowed(store, records):
    for text, expected in {
        "-agent:two": {SQL, UTC},
        "-agent:two -tag:db": {UTC},
        "-trail:shop": {URL},
        "-state:approved": {"Waiting."},
        "approver:LEAD": {SQL},
        "-approver:lead": {URL, UTC},
        "approver:nobody": set(),
        "file:src/db/pool.py": {SQL},
        "file:a.py": {SQL},
        "file:src/": {SQL},
        "file:src/web/app.py": set(),
        "-file:a.py": {URL, UTC},
        "-sql": {URL, UTC},
        'sql utc -"raw sql"': {UTC},
        '"raw sql"': {SQL},
        '"sql raw"': set(),
        'sql utc "test:unit"': {UTC},
        "--force": {UTC},
        "https://example.invalid/a": {URL},
        "std::map": {URL},
        "Note: sql": {SQL},
        'agent: -tag: "': {SQL, URL, UTC},
    }.items():
        found = store.desk.search(text, limit=9, states=["approved"])
        assert ({each.title for each in found.excerpts}, found.total) == (expected, len(expected)), text


def test_actions_are_narrowed(store, records):
    def actions(text, **more):
        return [(each.action, each.actor) for each in store.history.log(text, **more)]

    assert actions("-agent:agent -agent:operator", limit=1) == [("approve", "lead")]
    assert actions("trail:ops -action:approve") == [("save", OTHER.name)]
    assert actions('action:approve -trail:ops -"in utc"') == [("approve", "lead")]


def test_what_cannot_work_is_refused(store, records):
    for text in ("colour:red", "-test:unit", "since:2d"):
        assert "approver: state:" in refusal(store, store.desk.queue, text).next_step
    assert "action:" in refusal(store, store.history.log, "file:a.py").next_step
    assert refusal(store, store.desk.queue, "-trail:typo").code == "unknown_trail"
    refusal(store, store.desk.queue, "-tag:x " * 31)


def test_the_command_line(cli, records):
    assert cli("pending", "-author:two", "--json").json == []
    assert len(cli("search", "-agent:two", "--json").json) == 2
    for command in ("log", "search sql", "notes", "lint", "export", "pack a.py"):
        assert "unknown trail" in cli(*command.split(), "--trail", "shop/apii", status=1).err, command
    for command in ("pack a.py --trail typo", "duplicates --scope typo", "cleanup-empty-scopes --scope typo"):
        assert "unknown trail" in cli(*command.split(), status=1).err, command
    assert cli("log", "--trail", "sh*/**", "--json").json
