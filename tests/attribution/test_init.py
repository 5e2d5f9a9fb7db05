import pytest

from store.settings.projects import find_project
from tests.attribution.projects import decided, open_commits
from tests.support import TRAIL, eventually, git


def hook_of(code, text=None, mode=0o755):
    hook = code.root / ".git/hooks/post-commit"
    if text:
        hook.write_text(text)
        hook.chmod(mode)
    return hook


def test_the_hook_keeps_an_old_one_and_ignores_its_surroundings(store, code, cli, monkeypatch, tmp_path):
    record = decided(store, forbid=("print(",))
    hook = hook_of(code, "#!/usr/bin/env bash\nset -eu\nwait\ntouch .git/ran\nexit 0\n")
    cli("init")
    once = hook.read_text()
    cli("init")
    assert hook.read_text() == once
    with monkeypatch.context() as hostile:
        hostile.setenv("FAVA_TRAILS_DATA_REPO", str(tmp_path / "no store"))
        hostile.setenv("FAVA_TRAILS_SCOPE", "another/trail")
        hostile.setenv("FAVA_TRAILS_DIR", "elsewhere")
        hostile.setenv("GIT_DIR", str(code.root / ".git"))
        hostile.setenv("PYTHONPATH", str(code.root))
        commit = code.commit({"src/a.py": "print(1)\n", "store/__init__.py": "raise SystemExit(9)\n"})
    assert (code.root / ".git/ran").exists()
    assert eventually(lambda: open_commits(store, record)) == [commit]
    assert git(store.path, "log", "-1", "--format=%an") == "fava-tui scan"


def test_a_commit_neither_waits_for_the_scan_nor_fails_with_it(store, code, tmp_path):
    blocked_until = tmp_path / "go"
    script = 'until [ -e "$0" ]; do sleep 0.02; done; echo out; echo broken >&2; exit 1'
    store.attribution.set_up(TRAIL, hook_command=["sh", "-c", script, str(blocked_until)])
    try:
        code.commit({"a": "a"})
    finally:
        blocked_until.touch()
    log = code.root / ".git/fava-tui-scan.log"
    eventually(lambda: log.exists() and log.read_text() == "broken\n")


@pytest.mark.parametrize(("text", "mode"), [("#!/usr/bin/python3\npass\n", 0o755), ("#!/bin/sh\n", 0o644)])
def test_a_hook_that_we_cannot_join_is_left_alone(code, cli, text, mode):
    hook = hook_of(code, text, mode)
    assert "scan --quiet --repo" in cli("init").out
    assert hook.read_text() == text


def test_no_hook_is_written_to_a_shared_folder_or_when_refused(code, cli):
    cli("init", "--no-hooks")
    git(code.root, "config", "core.hooksPath", ".husky")
    assert "core.hooksPath" in cli("init").out
    assert not hook_of(code).exists()
    assert not (code.root / ".husky").exists()


def test_setting_the_scope_keeps_the_rest_of_each_file(store, code, cli):
    (code.root / ".fava-trails.yaml").write_bytes("# Ours\r\nscope: old\r\n".encode("utf-16"))
    (code.root / ".env").write_text("A=1\nexport FAVA_TRAILS_SCOPE=old\nB=2")
    assert "which wins" in cli("scope", "set", "1.10").err
    assert cli("scope").out == f"Scope: old\nSource: {code.root}/.env\n"
    assert (code.root / ".fava-trails.yaml").read_bytes() == b'# Ours\r\nscope: "1.10"\r\n'
    assert ".gitignore" in cli("init", "--scope", "1.10", "--write-env", "--no-hooks").err
    assert (code.root / ".env").read_text() == "A=1\nexport FAVA_TRAILS_SCOPE=1.10\nB=2"
    assert "not a valid trail" in cli("scope", "set", "../up", status=1).err
    assert find_project(code.root / "src") == (code.root, "1.10")
    decided(store)
    assert cli("scope", "list").out == "shop/api (1 approved, 0 pending)\n"


def hook_check(cli, status=0):
    checks = [each for each in cli("doctor", "--json", status=status).json if each["subject"] == "git hook"]
    state = cli("status", "--json").json["commit_hook"]
    assert [each["finding"] for each in checks] == ([state["finding"]] if state else [])
    return state and state["finding"]


def test_doctor_and_status_say_whether_commits_are_checked(store, code, cli):
    assert "not checked" in hook_check(cli)
    cli("init")
    assert hook_check(cli) == f"{hook_of(code)} checks each commit"
    assert f"Git hook {hook_of(code)} checks each commit" in cli("status").out
    hook_of(code).chmod(0o644)
    assert "switched off" in hook_check(cli)


def test_a_hook_that_cannot_work_fails_doctor(store, code, cli, tmp_path):
    for program, repo in (("/moved away/python", store.path), ("sh", tmp_path / "moved")):
        store.attribution.set_up(TRAIL, hook_command=[program, "scan", "--repo", str(repo)])
        assert "which is missing. Run `fava-tui init` again." in hook_check(cli, status=1)


def test_a_line_that_a_person_added_to_a_shared_hook_counts(code, cli):
    git(code.root, "config", "core.hooksPath", ".husky")
    line = cli("init").out.splitlines()[-1]
    (code.root / ".husky").mkdir()
    (hook := code.root / ".husky/post-commit").write_text(f"# {line}\n")
    hook.chmod(0o755)
    assert "not checked" in hook_check(cli)
    hook.write_text(f"{line}\n")
    assert hook_check(cli) == f"{hook} checks each commit"


def test_nothing_is_said_of_a_hook_outside_a_code_project(store, cli, monkeypatch):
    monkeypatch.chdir(store.path)
    assert hook_check(cli) is None


def test_init_after_a_move_goes_on_from_the_last_commit_that_was_scanned(store, code, monkeypatch):
    record = decided(store, forbid=("print(",))
    store.attribution.set_up(TRAIL)
    code.commit({"src/app.py": "pass"})
    assert store.attribution.scan().commits == 1
    broken = code.commit({"src/app.py": "print(1)"})
    monkeypatch.chdir(code.root.rename(code.root.with_name("moved")))
    code.clock.passes(days=1)
    store.attribution.set_up(TRAIL)
    assert store.attribution.scan().commits == 1
    assert open_commits(store, record) == [broken]
