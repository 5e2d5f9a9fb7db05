import difflib
import io

import pytest
from rich.console import Console, Group
from rich.text import Text
from rich.theme import Theme

from fava_tui.present.blocks import Hanging, Section
from fava_tui.present.diff import Diff, hunks
from fava_tui.present.lines import print_page
from fava_tui.present.styles import TERMINAL_STYLES
from store.audit.differences import unified

LINES = [f"l{number}" for number in range(26_000)]


def drawn(block, width):
    console = Console(width=width)
    return ["".join(each.text for each in line).rstrip() for line in console.render_lines(block)]


def test_changes_far_apart_in_a_long_text_are_shown_as_just_those():
    new = ["first", *LINES[1:13_000], *LINES[13_001:], "last"]
    changed = [each for each in hunks("\n".join(LINES), "\n".join(new)) if each.changed]
    assert [(each.old and each.old.plain, each.new and each.new.plain) for each in changed] == [
        ("l0", "first"),
        ("l13000", None),
        (None, "last"),
    ]


def test_every_line_of_a_long_rewrite_is_drawn():
    new = [f"{line}x" if number % 2 else line for number, line in enumerate(LINES)]
    shown = drawn(Diff("\n".join(LINES), "\n".join(new)), 80)
    assert [[line[2:] for line in shown if line[0] != sign] for sign in "+-"] == [LINES, new]


def test_long_lines_wrap_beside_the_margin_and_empty_ones_keep_it():
    text = Text.assemble("one\n\n", ("two three 東京東京東京", "bold"), "\n")
    assert drawn(Hanging(Text("> "), text, Text("| ")), 12) == [
        "> one",
        "|",
        "| two three",
        "| 東京東京東",
        "| 京",
        "|",
    ]
    assert drawn(Diff("a\nb", "a", side_by_side=True), 51) == [f"{'  a':24} │   a", f"{'- b':24} │"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Same.", "Same.\n"),
        ("", "New\n@@ -1 +1 @@ kept"),
        ("Gone\0 é", ""),
        ("\n".join(LINES[:30]), "\n".join([*LINES[:9], "changed", *LINES[10:29]])),
    ],
)
def test_a_unified_diff_has_the_usual_form(old, new):
    usual = difflib.unified_diff(old.splitlines(), new.splitlines(), "before", "after", lineterm="")
    assert unified(old, new) == "\n".join(usual)


@pytest.mark.parametrize(
    "options", [{}, {"force_terminal": True}, {"force_terminal": True, "no_color": True}]
)
def test_a_page_is_printed_as_rich_prints_it(options):
    page = [Section("Title"), "", Text("plain " * 20), Diff("Retry 5 times\n\nsame", "Retry 8 times\n\nsame")]
    ours, richs = (
        Console(file=io.StringIO(), theme=Theme(TERMINAL_STYLES), width=40, **options) for _ in "ab"
    )
    print_page(ours, page)
    richs.print(Group(*page))
    assert ours.file.getvalue() == richs.file.getvalue()
