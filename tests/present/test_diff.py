from hypothesis import given, settings, strategies as st

from fava_tui.present.diff import hunks
from store.base.text import has_hidden, visible


def marked(text, style):
    return [
        text.plain[span.start : span.end]
        for span in sorted(text.spans)
        if span.style == style and span.end > span.start
    ]


def test_only_the_changed_words_are_marked():
    [hunk] = hunks("Retry 5 times, then drop it. 部署在东京", "Retry 8 times, then queue it. 部署在南京")
    assert (marked(hunk.old, "removed.word"), marked(hunk.new, "added.word")) == (
        ["5", "drop", "东"],
        ["8", "queue", "南"],
    )


def test_unchanged_lines_are_folded_only_on_request():
    old = "\n".join(map(str, range(30)))
    assert "24 unchanged lines" in next(hunks(old, f"{old}\nmore", fold_unchanged=True)).new.plain
    assert next(hunks(old, f"{old}\nmore")).new.plain == old


@settings(derandomize=True, database=None)
@given(*[st.text("ab \n.", max_size=30)] * 2)
def test_no_text_is_lost_on_either_side(old, new):
    found = list(hunks(old, new))
    assert "\n".join(hunk.old.plain for hunk in found if hunk.old is not None) == old
    assert "\n".join(hunk.new.plain for hunk in found if hunk.new is not None) == new


def test_what_counts_as_hidden():
    assert visible("a\u200b\U000e0041\x9b\r\ufe0f") == "a<U+200B><U+E0041><U+009B><U+000D><U+FE0F>"
    assert not has_hidden("Tab\t, CRLF\r\n, é, 東京, \u26a0\ufe0f")
