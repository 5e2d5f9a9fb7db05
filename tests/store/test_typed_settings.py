"""Each key has one type, default and home, and a bad value stops only what needs that key."""

import pytest

from store import StoreError
from store.settings.keys import Home, Policy
from store.settings.projects import scope_in
from store.settings.values import Settings
from tests.support import commit_by_hand, write_machine_settings


def settings_with(store, in_store="", on_machine=""):
    commit_by_hand(store, {"config.yaml": f"trails_dir: trails\n{in_store}"})
    write_machine_settings(on_machine)
    return Settings(store._engine.repository, store._engine.tip())


def test_a_key_counts_only_in_its_own_file(store):
    settings = settings_with(
        store, "require_signed_approvals: true", "notes: shared\npush_strategy: immediate"
    )
    assert (settings.requires_signatures, settings.shares_notes, settings.pushes_at_once) == (False,) * 3


def test_the_machine_wins_and_its_null_restores_the_default(store):
    settings = settings_with(
        store,
        "trust_gate: assisted\ntrust_gate_model: theirs\ntrust_gate_timeout_secs: 5",
        "trust_gate: null\ntrust_gate_model: ours",
    )
    assert (settings.default_policy, settings.model, settings.review_timeout) == (Policy.HUMAN, "ours", 5)
    asked = (Settings.model, Settings.review_timeout, Settings.provider)
    assert list(map(settings.chosen_in, asked)) == [Home.MACHINE, Home.STORE, None]


def test_a_bad_value_fails_alone(store):
    settings = settings_with(store, "trust_gate: humans\npush_strategy: Immediate", "embedding: 3")
    assert settings.pushes_at_once
    for name in ("default_policy", "embedding"):
        with pytest.raises(StoreError):
            getattr(settings, name)


def test_an_unreadable_store_file_leaves_the_machines_keys(store):
    settings = settings_with(store, "hooks: [", "require_signed_approvals: ture")
    assert settings.requires_signatures
    with pytest.raises(StoreError, match=r"config\.yaml"):
        assert settings.shares_notes


@pytest.mark.parametrize("spelling", ["human", "Human"])
def test_a_machine_that_chose_people_has_not_agreed_to_a_trails_model(store, cli, spelling):
    commit_by_hand(store, {"trails/shop/.fava-trails.yaml": "trust_gate_policy: decisions\n"})
    write_machine_settings(f"trust_gate: {spelling}\n")
    assert "Not trusted here" in cli("doctor", status=1).out


@pytest.mark.parametrize(
    ("text", "trail"),
    [
        ("export FAVA_TRAILS_SCOPE = 'shop/api'  # Ours\r\n", "shop/api"),
        ("if true; then\nFAVA_TRAILS_SCOPE=old\nFAVA_TRAILS_SCOPE=shop\n", "shop"),
        ("FAVA_TRAILS_SCOPE=\nOTHER=1\n", None),
        ('HELP="Set\nFAVA_TRAILS_SCOPE=example\n"\n', None),
    ],
)
def test_the_scope_in_an_env_file(tmp_path, caplog, text, trail):
    (tmp_path / ".env").write_text(text)
    assert scope_in(tmp_path) == (trail and (trail, tmp_path / ".env"))
    assert not caplog.records
