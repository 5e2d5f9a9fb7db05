"""Nothing that agents put in a record's file leaves an operator without room for a verdict."""

from dataclasses import replace

import pytest

from store import Actor, Details, State, Store
from store.base import limits
from store.records import codec
from store.records.binding import Request, Violation
from tests.support import (
    AGENT,
    OPERATOR,
    TRAIL,
    approved,
    commit_by_hand,
    corrected,
    git,
    proposed,
    refusal,
    state,
)

LONG_REASON = "-" * limits.REASON.most


def nested(count):
    value = [0] * count
    for _ in range(30):
        value = {"k": value}
    return value


def filled(store, record, grown):
    """Commits the largest `grown(count)` that fits, as a release without the limit would have."""

    def file(count):
        return codec._encoded(grown(count), compact=False)

    step = len(file(11)) - len(file(10))
    data = file(10 + (limits.RECORD_FILE.most - len(file(10))) // step)
    assert 0 <= limits.RECORD_FILE.most - len(data) < step
    commit_by_hand(store, {record.path: data})
    return store.get(OPERATOR, record.id)


def deep(store, record):
    return filled(store, record, lambda count: replace(record, extra=nested(count)))


def piled_on(store, record):
    def grown(count):
        at, text = record.created_at, "x" * 2000
        return replace(
            record,
            requests=tuple(Request(by=f"agent-{n:05}", at=at, reason=text) for n in range(count)),
            violations=tuple(Violation(commit=f"a{n:038}f", at=at, cause=text) for n in range(count)),
        )

    return filled(store, record, grown)


def test_metadata_that_would_fill_the_file_is_refused(store):
    error = refusal(store, store.save, AGENT, TRAIL, "Text.", Details(extra=nested(15_000)))
    assert error.code == "limit_exceeded"


def test_an_old_deep_record_can_be_rejected(store):
    record = deep(store, proposed(store, "Text."))
    store.reject(OPERATOR, record.id, reason=LONG_REASON)
    assert state(store, record) is State.REJECTED


def test_an_old_deep_record_can_be_approved_superseded_and_purged_whole(store):
    record = deep(store, proposed(store, "Leaked text."))
    store.approve(OPERATOR, record.id)
    assert store.get(OPERATOR, record.id).digest == record.digest
    corrected(store, record, "Newer.")
    assert state(store, record) is State.SUPERSEDED
    store.purge(OPERATOR, record.id)
    assert "Leaked" not in git(store.path, "log", "--patch", "--all")


@pytest.mark.parametrize("verdict", ["reject", "repeal"])
def test_requests_and_violations_give_way_to_a_verdict(store, verdict):
    record = piled_on(store, approved(store, "Text."))
    getattr(store, verdict)(OPERATOR, record.id, reason=LONG_REASON)
    after = store.get(OPERATOR, record.id)
    assert (after.digest, after.reviews[0]) == (record.digest, record.reviews[0])
    assert after.state is State.REPEALED if verdict == "repeal" else not after.open_requests


def test_two_clones_that_each_fill_a_file_still_sync(store, tmp_path):
    record = piled_on(store, approved(store, "Text."))
    git(tmp_path, "init", "--bare", "--initial-branch=main", "remote.git")
    Store.bootstrap(store.path, remote=str(tmp_path / "remote.git"))
    store.sync.push(OPERATOR)
    Store.clone(str(tmp_path / "remote.git"), tmp_path / "other")
    with Store.open(tmp_path / "other") as other:
        other.request_repeal(Actor("late"), record.id, LONG_REASON)
        other.sync.push(OPERATOR)
    store.repeal(OPERATOR, record.id, reason=LONG_REASON)
    store.sync.push(OPERATOR)
    assert state(store, record) is State.REPEALED
