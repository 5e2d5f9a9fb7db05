"""Files as editors and other systems save them are read rightly, or refused with the cause."""

import pytest

from fava_tui.editor import edit_text
from store import InvalidInputError, State
from store.base.text import decoded, file_text
from store.settings.config import parse_settings
from tests.support import OPERATOR, approved, commit_by_hand, recalled, state

WESTERN = ["Café", "it’s", "Price £5", "Größe: 5 €", "Sag „groß“.", "Un «\xa0café\xa0»", "Use “x” — always."]
JAPANESE = "# 規則\n\n- 時刻は必ずUTCで保存すること。\n"
UNREADABLE = {
    "stray": "Café au lait.\nIt".encode() + b"\x92s fine.",
    "stray after a mark": "\ufeffPlain.\n".encode() + b"\xe9",
    "cut short": "Größe 日本".encode()[:-1],
    "shift-jis": JAPANESE.encode("shift_jis"),
    "a little shift-jis": ("Use UTC.\n" * 500 + "データ\n").encode("shift_jis"),
    "gbk": "订单必须使用事务。".encode("gbk"),
    "cyrillic": "Храните время в UTC.".encode("cp1251"),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_short_texts_are_read_in_each_encoding(encoding):
    texts = ["", "a", "ok", *WESTERN]
    assert [file_text(text.encode(encoding), "a.md") for text in texts] == texts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read_however_odd_it_looks(encoding):
    texts = [JAPANESE, "±§¶ ░▒▓ ┌──┐ ¤¤¤ \x1b[0m", "×÷", "😀", "# coding: latin-1\né", "CafÃ©"]
    assert [file_text(text.encode(encoding), "a.md") for text in texts] == texts


@pytest.mark.parametrize("kind", UNREADABLE)
def test_what_would_be_garbled_is_refused_but_can_be_shown(kind):
    with pytest.raises(InvalidInputError, match=r"Cannot read a\.md: line \d+ .* UTF-8"):
        file_text(UNREADABLE[kind], "a.md")
    assert "\ufffd" in decoded(UNREADABLE[kind])


def test_supersede_and_import_name_the_file_and_write_nothing(cli, store, tmp_path):
    record, file = approved(store, "Old."), tmp_path / "AGENTS.md"
    tip = store.tip
    for kind in ("stray", "shift-jis"):
        file.write_bytes(UNREADABLE[kind])
        for command in (
            ("supersede", record.id, "--file", file, "--reason", "New."),
            ("import", "rules", file, "--trail", "shop", "--yes"),
        ):
            assert "AGENTS.md: line" in " ".join(cli(*command, status=1).err.split())
    assert store.tip == tip


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_are_read_in_each_encoding(encoding):
    assert parse_settings("# Été\r\nname: Café\r\n".encode(encoding), "a.yaml") == {"name": "Café"}


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n", b"\r\r\n"])
def test_a_record_is_the_same_with_any_line_end(store, line_end):
    record = approved(store, "One.\n\nTwo.", tags=["a", "b"])
    commit_by_hand(store, {record.path: (store.path / record.path).read_bytes().replace(b"\n", line_end)})
    assert store.get(OPERATOR, record.id).digest == record.digest
    assert state(store, record) is State.APPROVED


@pytest.mark.parametrize("data", [b"", b" \r\n", b"\xef\xbb\xbf", b"\0" * 64, b"---\n---\n"])
def test_an_empty_record_file_is_damaged(store, data):
    record = approved(store, "One.")
    commit_by_hand(store, {record.path: data})
    assert not any(trail.pending for trail in store.trails(OPERATOR))
    assert recalled(store) == []
    assert any("the file is empty" in check.finding for check in store.examine() if not check.sound)


def test_an_edit_that_cannot_be_read_is_kept(tmp_path, monkeypatch):
    (saved := tmp_path / "saved").write_bytes(UNREADABLE["shift-jis"])
    monkeypatch.setenv("EDITOR", f"cp '{saved}'")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(InvalidInputError) as raised:
        edit_text("Old.")
    (kept,) = tmp_path.glob("fava-tui-*")
    assert str(kept) in raised.value.next_step
    assert kept.read_bytes() == saved.read_bytes()
