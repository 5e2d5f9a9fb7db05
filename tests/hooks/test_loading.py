import subprocess
import sys

import pytest

from tests.hooks.support import configure, install, notes, reranked, save, source, trust
from tests.support import ROOT, commit_by_hand, refusal

SAYS_WORD = "def before_save(event): return Annotate({'word': WORD})"


def test_no_code_runs_until_it_is_trusted_nor_after_it_changes(store, tmp_path):
    hooks, mark = store.checks.hooks, tmp_path / "ran"
    install(store, f"open({str(mark)!r}, 'w').close()\nfrom words import WORD\n{SAYS_WORD}", trusted=False)
    commit_by_hand(store, {"hooks/words.py": "WORD = 'one'"})
    assert "'hooks/hook0.py' (2 files" in hooks.trust_request().description
    assert (hooks.withheld(), hooks.check(), save(store).feedback) == (True, [], None)
    assert "fava-tui trust" in hooks.start()[0]
    assert not mark.exists()

    trust(store)
    (store.path / "hooks" / "words.py").write_text("WORD = 'not committed'")
    assert notes(save(store, "Second.")) == {"word": "one"}

    commit_by_hand(store, {"hooks/words.py": "WORD = 'two'"})
    assert hooks.withheld()
    assert save(store, "Third.").feedback is None
    trust(store)
    assert notes(save(store, "Fourth.")) == {"word": "two"}
    store._engine.trust.revoke_all()
    assert save(store, "Fifth.").feedback is None


@pytest.mark.parametrize(
    ("path", "files"),
    [
        (
            "top.py",
            {
                "top.py": "import lib.words\nWORD = lib.words.WORD",
                "lib/__init__.py": "",
                "lib/words.py": "WORD = 'é'",
            },
        ),
        (
            "./my-hooks/pack/",
            {
                "my-hooks/pack/__init__.py": "from .a import WORD",
                "my-hooks/pack/a.py": "from pack.b import WORD",
                "my-hooks/pack/b.py": "WORD = 'é'",
            },
        ),
        (
            "h/data.py",
            {
                "h/data.py": "WORD = open(__file__.replace('data.py', 'w.txt'), encoding='utf-8').read()",
                "h/w.txt": "é",
            },
        ),
        ("h/json.py", {"h/json.py": "import json\nWORD = json.loads('\"é\"')"}),
        (
            "h\\a.v2.py",
            {"h/a.v2.py": "from dataclasses import *\n@dataclass\nclass A: w: 'str'\nWORD = A('é').w"},
        ),
    ],
)
def test_files_packages_and_their_siblings_load_and_records_do_not_disturb_trust(store, path, files):
    first = next(iter(files))
    configure(
        store,
        {"path": path, "fail_mode": "closed"},
        files={**files, first: source(f"{files[first]}\n{SAYS_WORD}")},
    )
    assert [notes(save(store, text)) for text in ("One.", "Two.")] == [{"word": "é"}] * 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_hook_saved_on_windows_loads(store, encoding):
    text = source(f"WORD = 'é'\n{SAYS_WORD}").replace("\n", "\r\n")
    configure(store, {"path": "hooks/a.py"}, files={"hooks/a.py": text.encode(encoding)})
    assert notes(save(store)) == {"word": "é"}


def test_an_installed_module_needs_trust_and_may_hold_fava_trails_own_classes(store, tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "team_guard.py").write_text(
        "from fava_trails.models import SourceType\n"
        "class Reject:\n    reason, code = 'Not today', ''\n"
        "async def before_save(event): return Reject()\n"
    )
    monkeypatch.syspath_prepend(tmp_path / "site")
    configure(store, {"module": "team_guard"}, trusted=False)
    assert save(store).is_new
    trust(store)
    assert "Not today" in refusal(store, save, store, "Another.").message


def test_a_module_is_not_imported_from_the_working_tree(store, monkeypatch):
    monkeypatch.syspath_prepend(store.path)
    configure(store, {"module": "in_store"}, files={"in_store.py": "raise SystemExit"})
    assert "name it with path" in store.checks.hooks.start()[0]


def test_print_in_a_hook_stays_off_standard_output(store, capsys):
    install(store, "def before_save(event): print('debugging')")
    save(store)
    assert capsys.readouterr() == ("", "debugging\n")


def test_variables_are_filled_only_once_trusted(store, monkeypatch):
    monkeypatch.setenv("TEAM_SIZE", "4242")
    entry = {"module": "fava_trails.protocols.rlm", "config": {"expected_mappers": "${TEAM_SIZE}"}}
    configure(store, entry, trusted=False)
    output = {"tags": ["rlm-mapper"], "extra": {"mapper_id": "a", "batch_id": "b"}}
    assert notes(save(store, "The first part of the answer.", **output))["rlm_expected_mappers"] == 5
    assert "$TEAM_SIZE" in store.checks.hooks.trust_request().description
    trust(store)
    assert notes(save(store, "The second part of the answer.", **output))["rlm_expected_mappers"] == 4242
    monkeypatch.delenv("TEAM_SIZE")
    assert "TEAM_SIZE is not set" in store.checks.hooks.check()[0]


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ({}, "exactly one of"),
        ({"module": "a", "path": "a.py"}, "exactly one of"),
        ({"module": "hooks/a.py"}, "dotted name"),
        ({"path": "../a.py"}, "inside the store"),
        ({"path": "/a.py"}, "inside the store"),
        ({"path": "hooks/missing.py"}, "is committed"),
        ({"module": "a", "points": ["before_safe"]}, "not one of the points"),
        ({"module": "a", "order": "first"}, "order must be"),
        ({"module": "a", "config": [1]}, "config must be"),
        ({"module": "a", "fail_mode": "close"}, "fail_mode must be"),
        (
            {
                "module": "fava_trails.protocols.rlm",
                "points": "before_save",
                "config": {"expected_mappers": "x"},
            },
            "whole number",
        ),
    ],
)
def test_a_wrong_closed_entry_is_reported_and_stops_writes_but_not_recall(store, entry, problem):
    configure(store, {"fail_mode": "closed", **entry})
    assert problem in store.checks.hooks.check()[0]
    assert problem in refusal(store, save, store).message
    assert reranked(store, []) == ([], None)


def test_a_config_that_cannot_be_read_stops_writes_but_not_recall(store):
    commit_by_hand(store, {"config.yaml": "hooks: [oops"})
    assert "line" in store.checks.hooks.check()[0]
    assert "config.yaml" in refusal(store, save, store).message
    assert reranked(store, []) == ([], None)


def test_a_store_without_hooks_loads_nothing_that_runs_them(store):
    script = (
        "import sys; from store import *\n"
        "with Store.open(sys.argv[1]) as store: store.save(Actor('a'), 't', 'Text.')\n"
        "print(list({'store.hooks.chain', 'store.hooks.hook', 'fava_trails'} & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, store.path], cwd=ROOT, capture_output=True, text=True
    )
    assert done.stdout == "[]\n", done.stderr
