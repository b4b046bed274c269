from pathlib import Path

import pytest
from conftest import cli_json


def test_a_dry_run_estimates_and_changes_nothing(job, server):
    estimate = cli_json(
        "evolve", "--tasks", job["tasks"], "--model", "openai:gpt-4o-mini", "--dry-run"
    )

    assert estimate["calls"] == 8 * (16 + 8 + 2 * 12) + 9 * 12 + 2 * 12 + 65
    assert estimate["cost"] == pytest.approx(
        (0.15 * estimate["input_tokens"] + 0.6 * estimate["output_tokens"]) / 1e6, rel=0.01
    )
    assert not Path("workspace").exists()
