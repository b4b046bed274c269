import json
from pathlib import Path

import pytest
import scripted
from conftest import cli, cli_json, write, write_csv
from scripted import prompt_of, tickets


def test_compare_writes_tables_a_plot_and_flags_harm_and_resumes(server):
    write_csv("tickets.csv", tickets())
    write(
        "mine.yaml",
        "about: Tickets.\nloader: wikiskill.suites.tables:task_file\noptions: {file: tickets.csv}",
    )

    def agent(body):
        confused = body["model"] == "weak" and "goes to" in prompt_of(body)
        return "no idea" if confused else scripted.agent(body)

    server.agent = agent
    command = [
        "compare",
        "--benchmark",
        "mine.yaml",
        "--model",
        "openai:strong",
        "--model",
        "openai:weak",
    ]
    command += [
        "--base-url",
        server.url,
        "--strategies",
        "wikiskill,few-shot",
        "--seeds",
        "0,1",
        "--iterations",
        2,
    ]
    found = cli_json(*command)
    calls = len(server.requests)

    gains = {(row["model"], row["strategy"]): row["gain"] for row in found["results"]}
    assert len(gains) == 6
    # The one learned rule fixes the crash tickets, of those that either seed drew for the test.
    tested = {
        json.loads(line)["input"]
        for path in Path("comparison").glob("*/*/wikiskill-*/tasks/test.jsonl")
        for line in path.read_text().splitlines()
    }
    crash_share = sum("crash" in ticket for ticket in tested) / len(tested)
    assert gains.pop(("openai:strong", "wikiskill")) == pytest.approx(crash_share)
    assert set(gains.values()) == {0}
    assert [(r["author"], r["strategy"]) for r in found["transfer"] if r["harm"]] == [
        ("openai:strong", "wikiskill")
    ]
    assert "HARM" in cli(*command).stdout
    assert len(server.requests) == calls
    assert json.loads(Path("comparison/results.json").read_text()) == found
    assert len(list(Path("comparison").glob("*.svg"))) == 2
