import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wikiskill import InputError
from wikiskill.tasks.table import read_table
from wikiskill.util.encoding import decode

ROWS = "text,label\nwhere is my card,café\n" * 5


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("text", ["", "it costs €5\n", "a “b” or a “c”\n", ROWS])
def test_western_text_in_each_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", ["😀", "日本語", "да"])
def test_other_scripts_in_unicode(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_far_into_a_file(encoding):
    text = "plain words\n" * 100_000 + "café"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("padding", [b"\0" * 8, b"\x1a"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_old_exports_padding_is_ignored(tmp_path, encoding, padding):
    (path := tmp_path / "tasks.csv").write_bytes(ROWS.encode(encoding) + padding)
    assert [row["label"] for row in read_table(path).rows] == ["café"] * 5


def test_utf_8_with_one_character_cut_short_loses_only_that():
    assert decode("时间".encode() + "线".encode()[:2] + "? 轨道".encode()) == "时间\ufffd? 轨道"


def test_a_damaged_task_file_is_refused_and_not_garbled(tmp_path):
    (path := tmp_path / "tasks.csv").write_bytes(ROWS.encode() + b"cut \xc3,x\n")
    with pytest.raises(InputError, match="--encoding"):
        read_table(path)
    assert read_table(path, encoding="utf-8").rows[0]["label"] == "café"


@settings(derandomize=True, deadline=None, database=None)
@given(st.binary())
def test_any_bytes_give_text_with_plain_newlines(data):
    assert "\r" not in decode(data + b"\r")


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("да", "cp1251"),
        ("нет", "cp1251"),
        ("ありがとう", "shift_jis"),
    ],
)
def test_a_task_file_in_another_code_page_needs_the_flag(tmp_path, word, encoding):
    path = tmp_path / "tasks.csv"
    path.write_bytes(f"text,label\nwhere is it,{word}\n".encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        read_table(path)
    assert read_table(path, encoding=encoding).rows == [{"text": "where is it", "label": word}]


@pytest.mark.parametrize(
    "word",
    ["café", "ação", "Größe", "“Été”", "10\xa0€", "þú ert góður", "päätös", "éléments", "«été»"],
)
def test_a_western_task_file_needs_no_flag(tmp_path, word):
    path = tmp_path / "tasks.csv"
    path.write_bytes(f"text,label\nwhere is it,{word}\n".encode("cp1252"))
    assert read_table(path).rows == [{"text": "where is it", "label": word}]
