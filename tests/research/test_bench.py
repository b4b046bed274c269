import re
from pathlib import Path

from conftest import cli, cli_json
from scripted import prompt_of

from wikiskill.research.policy import warehouse_reply
from wikiskill.state.contexts import CONTEXTS, MATCHED_BUDGET


def test_the_footprint_benchmark():
    rows = cli_json("bench", "--noise", 2, "--drift", 15)["rows"]
    assert [(r["score"], r["history_score"]) for r in rows] == [(1.0, 1.0)] * 4
    assert [r["upper_bound"] for r in rows] == [5.5, 25.5, 50.5, 100.5]
    assert 10 < rows[-1]["ratio"] < rows[-1]["upper_bound_measured"]


def test_the_baselines_build_their_contexts(server):
    server.agent = lambda body: (
        "A summary. " * 300
        if prompt_of(body).startswith("Rewrite")
        else warehouse_reply(body["messages"][-1]["content"])
    )
    rows = cli_json(
        "bench", "--model", "openai:m", "--base-url", server.url, "--steps", 60, "--drift", 10
    )["rows"]
    by_name = {row["runtime"]: row for row in rows}
    growth = {
        name: max(row["prompt_chars"]) - row["prompt_chars"][0] for name, row in by_name.items()
    }

    assert by_name.keys() == CONTEXTS.keys() - {"llmlingua"}
    assert by_name["state"]["score"] == 1.0
    assert by_name["state"]["recovery"] == 0
    assert by_name["state"]["unrecovered"] == 0
    assert by_name["window"]["score"] < 1
    assert (
        growth["state"]
        < growth["window"]
        < MATCHED_BUDGET + 200
        < growth["summary"]
        < growth["history"]
    )
    assert growth["capped-summary"] < growth["summary"]
    assert Path("bench.svg").read_text().count("<polyline") == len(rows)


def test_an_agent_that_never_recovers_from_drift_is_shown_as_such(server):
    def blind_to_alerts(body):
        return warehouse_reply(re.sub(r"Audit: .*", "", body["messages"][-1]["content"]))

    server.agent = blind_to_alerts
    model = "--model", "openai:m", "--base-url", server.url
    result = cli("bench", *model, "--runtimes", "state", "--steps", 12, "--drift", 5)

    assert "≥1.0 (2 never did)" in result.stdout
