from pathlib import Path

import pytest
from conftest import cli, write, write_csv
from scripted import tickets

from wikiskill.core.errors import InputError
from wikiskill.core.settings_file import read_settings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("iteratons: 3", "did you mean 'iterations'"),
        ("seed: [", r"line \d+: "),
        ("format: 99", "newer"),
        ("seed: 1\nseed: 2", "twice"),
        ("gate: soft", "strict"),
    ],
)
def test_bad_settings_are_explained(text, message):
    with pytest.raises(InputError, match=message):
        read_settings(write("wikiskill.yaml", text))


def test_a_flag_keeps_the_comments_in_the_settings():
    cli("init", "w", "--tasks", write_csv("a.csv", tickets()), "--model", "openai:a")
    path = Path("w/wikiskill.yaml")
    path.write_text(f"# Mine.\n{path.read_text()}seed: 3  # Lucky.\n")
    cli("init", "w", "--model", "openai:b")
    assert "# Mine." in path.read_text()
    assert "seed: 3  # Lucky." in path.read_text()
    assert read_settings(path).model.spec == "openai:b"
