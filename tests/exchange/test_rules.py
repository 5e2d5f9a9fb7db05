import pytest

from store.base import globs
from store.exchange.sources import rules
from tests.exchange.helpers import bring, causes, write
from tests.support import SHARED

FILE = """# Working here

<!-- a remark for maintainers -->

## Tests

### Running

Run the café suite – all of it:

```sh
# not a heading
make test
```

Style
-----

- Use tabs.
"""


def texts(data, name="AGENTS.md"):
    return [
        item.content for item in rules.parse(data.encode() if isinstance(data, str) else data, name).items
    ]


def test_a_file_is_split_at_real_headings_which_name_those_above_them():
    assert texts(FILE) == [
        "# Tests / Running\n\nRun the café suite – all of it:\n\n```sh\n# not a heading\nmake test\n```",
        "# Style\n\n- Use tabs.",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, line_end):
    assert texts(FILE.replace("\n", line_end).encode(encoding)) == texts(FILE)


def test_stray_blanks_change_nothing():
    assert texts(FILE.replace(" ", "\xa0").replace("\n", " \n")) == texts(FILE)


def test_without_headings_a_list_stays_with_its_paragraph():
    assert texts("Be brief.\n\nNever:\n\n- guess\n- shout\n\nAsk first.\n", ".cursorrules") == [
        "Be brief.",
        "Never:\n\n- guess\n- shout",
        "Ask first.",
    ]


@pytest.mark.parametrize(
    ("front", "scope"),
    [
        ("globs: **/*", ("**/*",)),
        ("globs: src/**/*.{ts,tsx}, *.py", ("src/**/*.{ts,tsx}", "**/*.py")),
        ('Globs : ["a/**", "b/**"]  # both', ("a/**", "b/**")),
        ("globs: [**/*.go, cmd/**]", ("**/*.go", "cmd/**")),
        ("globs:\n  - **/*.go\n  - 'cmd/**'", ("**/*.go", "cmd/**")),
        ("globs: a/**\nalwaysApply: True", ()),
        ("globs:", ()),
    ],
)
def test_a_cursor_rule_keeps_its_globs_even_if_they_are_not_yaml(front, scope):
    data = f"---\ndescription: Rule: be typed\n{front}\n---\nUse types.\n".encode()
    (item,) = rules.parse(data, ".cursor/rules/types.mdc").items
    assert (item.content, item.details.binding.files) == ("# Rule: be typed\n\nUse types.", scope)


def test_a_project_gives_each_file_once_scoped_to_its_folder(store, tmp_path):
    files = {
        "CLAUDE.md": "@agents.MD\n@docs/more.md\n@../outside.md\n",
        "agents.MD": "# A\nOne.\n<!-- fava-tui:start -->\nCall recall.\n<!-- fava-tui:end -->\n",
        "docs/more.md": "Two.",
        "web/AGENTS.md": "Three.",
        "node_modules/x/AGENTS.md": "Not ours.",
        "../outside.md": "Not in the project.",
    }
    project = write(tmp_path / "project", files)
    (project / ".cursorrules").symlink_to("agents.MD")
    report = bring(store, "rules", project)
    assert [(each.provenance.source, each.content, each.binding.files) for each in report.records] == [
        ("agents.MD", "# A\n\nOne.", ()),
        ("web/AGENTS.md", "Three.", ("web/**",)),
        ("docs/more.md", "Two.", ()),
    ]
    assert ("../outside.md", "it leads outside the project") in report.skipped


def test_a_rule_that_is_only_a_heading_is_never_dropped_in_silence():
    assert texts("# Use tabs\n# Never guess\n", ".cursorrules") == ["Use tabs", "Never guess"]
    reading = rules.parse(b"# Rules\n## Never push to main\n## Style\n### Tabs\nUse them.")
    assert reading.skipped == [("AGENTS.md (Never push to main)", "a heading with no text under it")]


def test_an_include_inside_a_sentence_is_followed_unless_it_is_code(tmp_path):
    files = {"CLAUDE.md": "See @docs/git.md, not `@b.md` or x@b.md.", "docs/git.md": "Merge.", "b.md": "No."}
    assert [item.source for item in rules.read(write(tmp_path, files)).items] == ["CLAUDE.md", "docs/git.md"]


def test_a_rule_in_a_subfolder_binds_that_folder_whatever_its_name(store, tmp_path):
    files = {"app/[id]/.cursor/rules/forms/RULE.md": "---\nglobs: *.ts, !*.test.ts\n---\nValidate."}
    report = bring(store, "rules", write(tmp_path / "project", files))
    (record,) = report.records
    (glob,) = record.binding.files
    assert [globs.matches(glob, path) for path in ("app/[id]/a.ts", "app/i/a.ts")] == [True, False]
    assert record.content == "# Forms\n\nValidate."
    assert causes(report.notes) == ["a glob was left out: it is not a valid glob"]


def test_a_private_span_across_headings_is_left_out():
    reading = rules.parse(b"# A\nOpen. <private>Shut.\n# B\nShut too.</private>\n# C\nOpen too.")
    assert [item.content for item in reading.items] == ["# A\n\nOpen.", "# C\n\nOpen too."]
    assert causes(reading.notes) == ["text marked <private> was left out"]


def test_published_rule_files():
    folder = SHARED / "imports" / "rules"
    if not folder.exists():
        pytest.skip("the sample rule files are not on this machine")
    found = {
        file.relative_to(folder).as_posix(): rules.parse(file.read_bytes(), file.stem).items
        for file in folder.rglob("*.txt")
    }
    assert found.pop("python-sdk/CLAUDE.md.txt") == []
    assert all(found.values())
    assert len(found["langcrew/.cursorrules.txt"]) == 5
    assert not any(each.section.endswith("Install dependencies") for each in found["graphiti/CLAUDE.md.txt"])
    (database,) = found["awesome-cursorrules/rules/database.mdc.txt"]
    assert database.details.binding.files == ("prisma/**/*", "src/db/**/*", "**/*.prisma", "supabase/**/*")
