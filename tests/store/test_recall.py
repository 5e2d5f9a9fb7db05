import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from store import Query
from tests.support import (
    AGENT,
    OPERATOR,
    OTHER,
    READER,
    approved,
    assert_clean,
    corrected,
    draft,
    proposed,
    recalled,
    refusal,
)


@pytest.mark.parametrize(
    "query", ["src/auth", "what's the pre-commit rule?", '"open', "NOT", "50%", "a_b*", "(x OR"]
)
def test_a_query_is_plain_text(store, query):
    approved(store, "Unrelated: 500 axb.")
    approved(store, f"See {query} here")
    assert recalled(store, query) == [f"See {query} here"]


def test_punctuation_tells_languages_apart(store):
    approved(store, "Engine is C++")
    approved(store, "Tools are C#")
    assert (recalled(store, "C++"), recalled(store, "c#")) == (["Engine is C++"], ["Tools are C#"])


@pytest.mark.parametrize("query", ["部署", "东京机房"])
def test_chinese_is_found_by_any_part(store, query):
    approved(store, "缓存服务部署在东京机房")
    assert len(recalled(store, query)) == 1


def test_superseded_versions_are_filtered_before_the_limit(store):
    record = approved(store, "Version 1")
    for number in range(2, 16):
        record = corrected(store, record, f"Version {number}")
    assert recalled(store, "version", limit=5) == ["Version 15"]


def test_a_whole_word_ranks_above_a_part_of_one(store):
    approved(store, "The cat sleeps.", confidence=0.1)
    approved(store, "Concatenate the logs.", confidence=1)
    assert recalled(store, "cat") == ["The cat sleeps.", "Concatenate the logs."]


def test_labels_are_searched_and_filtered(store):
    record = approved(
        store, "One.", project="Shop", branch="main", tags=["Redis", "ttl"], source_type="user_input"
    )
    approved(store, "Two.", by=OTHER)
    assert recalled(store, f"redis agent-one user_input {record.short_id}") == ["One."]
    assert recalled(store, project="Shop", branch="main", tags=["ttl", "Redis"], namespace="preferences") == [
        "One."
    ]
    assert recalled(store, tags=["redis"]) == []


def test_pages_cover_the_matches_once(store):
    store.approve(OPERATOR, *(draft(store, f"Fact {number}").id for number in range(7)))
    seen, offset = [], 0
    while offset is not None:
        page = store.recall(READER, Query(text="fact", limit=3, offset=offset))
        assert page.total == 7
        seen, offset = seen + [record.content for record in page.records], page.next_offset
    assert sorted(seen) == [f"Fact {number}" for number in range(7)]


def test_relationships_add_only_visible_targets_in_the_same_trail(store):
    targets = [approved(store, "Near."), approved(store, "Far.", trail="elsewhere"), draft(store, "Hidden.")]
    approved(store, "Source.", relationships=[("REFERENCES", target.id) for target in targets])
    assert recalled(store, "source", include_relationships=True) == ["Source.", "Near."]


def test_recall_agrees_with_a_plain_substring_scan(store):
    bodies = ["ab ba abc", 'a"b É éa', "abcabcabcabc ßa", "b%_ 東京 aaa", "cab\tbac İa"]
    records = [approved(store, body) for body in bodies]

    @settings(
        derandomize=True,
        deadline=None,
        database=None,
        max_examples=300,
        suppress_health_check=list(HealthCheck),
    )
    @given(
        st.text('abc "%_Éß東京İ', max_size=8)
        | st.sampled_from(bodies)
        | st.just(" ".join(("abc" * 4)[start:end] for start in range(3) for end in range(4, 13)))
    )
    def check(query):
        searched = {
            each.content: f"{each.content} {each.id} observation agent-one".lower() for each in records
        }
        expected = {
            body for body, text in searched.items() if all(word in text for word in query.lower().split())
        }
        assert set(recalled(store, query)) == expected

    check()


class TestTrails:
    def test_letter_case_makes_no_twin(self, store):
        approved(store, "One.", trail="Shop/API")
        assert approved(store, "Two.", trail="/shop/api/").trail == "Shop/API"
        assert draft(store, "Three.", trail="shop/web").trail == "Shop/web"
        assert len(recalled(store, trail="shop/api")) == 2

    def test_a_typo_gets_a_suggestion(self, store):
        approved(store, "One.", trail="Shop/API")
        error = refusal(store, store.recall, READER, Query(trail="shop/apii"))
        assert "unknown trail" in error.message
        assert "Shop/API" in error.next_step

    def test_a_new_project_may_recall_before_it_has_a_trail(self, store):
        approved(store, "One.")
        found = store.recall(READER, Query(trail="warehouse", more_trails=["shop/**"]))
        assert (found.total, found.unknown_trail.code) == (1, "unknown_trail")

    @pytest.mark.parametrize(
        "name", ["C:\\notes", "../outside", ".git", "a/thoughts/b", "a//b", "", "a/_notes", "x" * 256, "a\nb"]
    )
    def test_a_bad_name_is_refused(self, store, name):
        assert refusal(store, store.save, AGENT, name, "Text.").code in ("invalid_trail", "limit_exceeded")
        assert_clean(store.path)

    @pytest.mark.parametrize(
        ("pattern", "expected"),
        [
            ("a/*", {"a/b"}),
            ("a/**", {"a", "a/b", "a/b/c"}),
            ("**/c", {"a/b/c"}),
            ("A*", {"a", "ab"}),
            ("a/**/b", {"a/b"}),
            ("none", set()),
        ],
    )
    def test_globs(self, store, pattern, expected):
        for trail in ("a", "a/b", "a/b/c", "ab"):
            approved(store, trail, trail=trail)
        assert set(recalled(store, more_trails=[pattern])) == expected

    def test_a_trail_is_searched_without_its_children(self, store):
        approved(store, "Parent.", trail="shop")
        approved(store, "Child.")
        assert recalled(store, trail="shop") == ["Parent."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ["Proposed redis", "Draft one", "Draft two"]),
        ("trail:shop agent:two", ["Draft two"]),
        ("state:dr tag:cach", ["Draft one"]),
        ('TRAIL:"ops" redis', ["Proposed redis"]),
        ("type:dec state:", ["Draft two"]),
        ("http://x", []),
    ],
)
def test_the_queue_puts_proposals_first_and_filters(store, text, expected):
    draft(store, "Draft one", tags=["Cache"])
    draft(store, "Draft two", by=OTHER, source_type="decision")
    proposed(store, "Proposed redis", trail="infra/ops")
    assert [row.draft.title for row in store.desk.queue(text)] == expected
