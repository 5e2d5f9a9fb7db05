"""A setting that has no effect is named, by `doctor` and by the app."""

import pytest

from store import Store
from tests.support import approved, commit_by_hand, draft, write_machine_settings
from tests.ui.driver import running

TRAIL_FILE = "trails/shop/api/.fava-trails.yaml"


def test_what_we_and_fava_trails_write_is_in_order(store):
    approved(store, "Text.")
    commit_by_hand(store, {"config.yaml": "trails_dir: trails\nremote_url: null\ntool_timeout_secs: 300\n"})
    write_machine_settings("mouse: false\nsync_interval_secs: 60\ntrust_gate: Human\n")
    assert store.setting_problems() == []


@pytest.mark.parametrize(
    ("file", "text", "advice"),
    [
        ("config.yaml", "trust_gate: human\npush-strategy: immediate", "Did you mean push_strategy?"),
        ("config.yaml", "trust_gate: human\nrequire_signed_approvals: true", "belongs in this machine's"),
        ("config.yaml", "trust_gate: human\nrequire_signed_approval: true", "approvals, in this machine's"),
        ("config.yaml", "trust_gate: human\nnotes: share", "must be shared or private"),
        ("config.yaml", "trust_gate_decisions_config: {trust_gate_noul_treshold: 1}", "noul_threshold?"),
        ("config.yml", "notes: shared", "config.yml is not read"),
        (TRAIL_FILE, "trust_gate: human", "Did you mean trust_gate_policy?"),
        (TRAIL_FILE, "trust_gate_policy: humans", "is 'humans', but must be human or"),
        (TRAIL_FILE, "a: [", f"Cannot read {TRAIL_FILE}"),
        ("trails/shop/.fava-trails.yml", "trust_gate_policy: human", "is not read"),
    ],
)
def test_a_slip_in_the_store_is_named(store, file, text, advice):
    commit_by_hand(store, {file: text})
    (problem,) = store.setting_problems()
    assert file in problem
    assert advice in problem


def test_a_slip_in_the_project_is_named(store, tmp_path, monkeypatch):
    (tmp_path / ".fava-trails.yaml").write_text("Scope: shop\n")
    monkeypatch.chdir(tmp_path)
    assert "Did you mean scope?" in store.setting_problems()[0]


def test_a_misspelt_trails_folder_is_named_even_after_a_save_has_made_it(store):
    approved(store, "Text.")
    commit_by_hand(store, {"config.yaml": "trails_dir: trail\n"})
    with Store.open(store.path) as again:
        before = again.setting_problems()
        draft(again, "More.")
        assert again.setting_problems() == before
    assert "'trail', so the records in 'trails' are not read" in before[0]


def test_doctor_fails_on_a_misspelt_setting(cli):
    write_machine_settings("require_signed_approval: true\n")
    assert "Did you mean require_signed_approvals?" in cli("doctor", status=1).out


async def test_the_app_names_a_misspelt_setting(store):
    write_machine_settings("require_signed_approval: true\n")
    async with running(store, size=(160, 40)) as driver:
        await driver.sees("'require_signed_approval'")
