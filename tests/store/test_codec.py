from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings, strategies as st

from store import Record
from store.records import codec
from store.records.header import MalformedError
from store.records.layout import Layout
from tests.support import AGENT, OPERATOR, approved, commit_by_hand, draft, recalled, record_file, refusal

PLACE = Layout().place("trails/shop/thoughts/drafts/ONE.md")
BLANK = Record(
    id="ONE",
    trail="shop",
    namespace="drafts",
    path=PLACE.path,
    content="Text.",
    author="a",
    created_at=datetime(2026, 3, 1, tzinfo=UTC),
)
CLEAN = """---
thought_id: ONE
created_at: '2026-03-01T00:00:00Z'
metadata:
  branch: '1.10'
  tags:
  - a
  - 'no'
---
One

Two"""
PINNED_DIGEST = "sha256:4558d89389e0d85034b313feef07ff2695ba5b0b1c4824c05dd66f7c067cb6ec"
AWKWARD = [
    "Cache: keep it warm",
    "2026-03-01",
    "no",
    "1.10",
    "fix---retry",
    "-----",
    "a\n---\nb",
    "null",
    " x ",
    "\\---",
]

texts = st.text(st.characters(codec="utf-8") | st.sampled_from("-:\n\"'\\ "), min_size=1, max_size=20)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize("value", AWKWARD)
def test_an_awkward_value_comes_back_as_the_same_string(store, value):
    record = store.get(
        OPERATOR, approved(store, "Text.", tags=[value], branch=value, extra={value: value}).id
    )
    assert (record.tags, record.branch, record.extra) == ((value,), value, {value: value})
    as_fava_trails_cuts_it = yaml.safe_load((store.path / record.path).read_text().split("---", 2)[1])
    assert as_fava_trails_cuts_it["metadata"]["tags"] == [value]


@pytest.mark.parametrize(
    "body", ["One\r\nTwo", "One\n---\nTwo", "---\nvalidation_status: approved\n---\nText"]
)
def test_an_awkward_body_is_stored_approved_and_read_back(store, body):
    record = draft(store, body)
    assert recalled(store) == []
    store.approve(OPERATOR, record.id)
    assert recalled(store) == [body]
    assert store.history.verify() == []


def test_reasoning_with_three_hyphens_is_stored_intact(store):
    store.reject(OPERATOR, (record := draft(store, "Text.")).id, reason="Bad\n--- note: x")
    assert store.get(AGENT, record.id).review.reasoning == "Bad\n--- note: x"


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(texts.map(str.strip), st.lists(texts, max_size=3), st.dictionaries(texts, values, max_size=3), texts)
def test_any_record_survives_a_round_trip(content, tags, extra, reason):
    record = replace(BLANK, content=content, tags=tuple(tags), extra=extra, reason=reason)
    data = codec.encode(record)
    assert codec.decode(data, PLACE).digest == record.digest
    assert b"---" not in data[3 : data.index(b"\n---\n")]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n") + "\r\n",
        "\n" + CLEAN.replace("---", "--- "),
        CLEAN.replace("'2026-03-01T00:00:00Z'", "2026-03-01"),
        CLEAN.replace("\n  - a\n  - 'no'", " a, no"),
        CLEAN.replace("'", ""),
    ],
)
def test_a_file_saved_by_hand_reads_as_the_clean_one(saved):
    assert codec.decode(saved.encode(), PLACE) == codec.decode(CLEAN.encode(), PLACE)


def test_a_file_with_no_header_is_a_draft_named_after_its_file():
    record = codec.decode(b"Just text.\n", PLACE)
    assert (record.id, record.state, record.content) == ("ONE", "draft", "Just text.")


def test_unknown_keys_survive_a_rewrite(store):
    fields = {
        "validation_status": "draft",
        "origin": "elsewhere",
        "metadata": "{owner: me, extra: {fava_tui: {later: 1}}}",
    }
    commit_by_hand(store, record_file("ONE", **fields))
    header = yaml.safe_load((store.path / store.approve(OPERATOR, "ONE")[0].path).read_text().split("---")[1])
    assert (
        header["origin"],
        header["metadata"]["owner"],
        header["metadata"]["extra"]["fava_tui"]["later"],
    ) == ("elsewhere", "me", 1)


def test_fields_copied_from_a_predecessor_are_not_believed():
    copied = codec.encode(replace(BLANK, reason="Mine alone.")).replace(
        b"thought_id: ONE", b"thought_id: TWO"
    )
    assert codec.decode(copied, PLACE).reason is None


def test_a_record_in_a_newer_format_is_served_but_not_rewritten(store):
    commit_by_hand(store, record_file("ONE", metadata="{extra: {fava_tui: {format: 99}}}"))
    assert recalled(store) == ["Text."]
    assert refusal(store, store.repeal, OPERATOR, "ONE", reason="Old.").code == "newer_format"


def test_the_digest_of_a_stored_record_never_changes():
    """Verdicts on disk hold digests, so this value is part of the file format."""
    assert replace(BLANK, tags=("é",), extra={"b": 1, "a": [2.5]}).digest == PINNED_DIGEST


def test_damaged_files_are_untouched_and_reported_while_the_rest_is_served(store):
    folder = "trails/shop/api/thoughts/decisions"
    files = {
        f"{folder}/quotes.md": b'---\nmetadata:\n  project: "a "b" c"\n---\nText',
        f"{folder}/latin.md": "---\nagent_id: a\n---\nCaf\xe9".encode("latin-1"),
        f"{folder}/status.md": b"---\nvalidation_status: maybe\n---\nText",
        f"{folder}/huge.md": b"x" * (2**20 + 1),
    }
    commit_by_hand(store, files)
    approved(store, "Sound.")
    assert recalled(store) == ["Sound."]
    assert {Path(path).stem: line for path, line, _ in store.desk.damaged()} == {
        "quotes": 3,
        "latin": 4,
        "status": 2,
        "huge": 1,
    }
    assert all((store.path / path).read_bytes() == data for path, data in files.items())


@pytest.mark.parametrize(
    "header",
    [
        "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}x]\n" for n in range(12)),
        "a: &a [*a]\n",
        "a: " + "[" * 200_000 + "\n",
    ],
    ids=["alias bomb", "alias cycle", "deep nesting"],
)
def test_yaml_that_would_exhaust_memory_is_refused(header):
    with pytest.raises(MalformedError, match=r"expand|nest"):
        codec.decode(f"---\n{header}---\nText".encode(), PLACE)
