"""Inputs that once broke what targets.py requires."""

import pytest

from store import StoreError
from store.base import limits
from store.index.filters import Filter
from store.records import codec
from tests.fuzz import targets


def nested(place, levels):
    """Short as it is typed, but long once each level is indented."""
    value = "{a_rather_long_name_of_key: " * levels + "1" + "}" * levels
    return f"---\n{place.replace('VALUE', value)}\n---\nText.".encode()


@pytest.mark.parametrize(
    ("place", "levels"),
    [
        ("unknown: VALUE", 36),
        ("metadata: {extra: {deep: VALUE}}", 34),
        # A rewrite copies this verdict into our own list, three levels further down.
        ("metadata: {extra: {trust_gate: {verdict: approve, deep: VALUE}}}", 31),
    ],
)
def test_a_header_too_deep_to_read_back_is_not_written(place, levels):
    record = codec.decode(nested(place, levels), targets.PLACE)
    with pytest.raises(StoreError, match="nesting"):
        codec.encode(record)


def test_the_deepest_metadata_that_an_author_may_give_survives_a_rewrite():
    assert targets.record_codec(nested("metadata: {extra: VALUE}", limits.NESTING.most)).extra


@pytest.mark.parametrize("text", ["traıl:shop", "TRAİL:shop", "ſtate:draft", "actıon:save"])
def test_a_word_that_only_folds_to_a_key_is_plain_text(store, text):
    targets.filters(store, text.encode())
    found = Filter.parse(f"{text} TAG:sql")
    assert found.terms == {"tag": ["sql"]}
    assert found.words
