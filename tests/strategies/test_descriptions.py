"""Learning a skill's description from a trigger set."""

import json
import shutil
from pathlib import Path

import pytest
from attempts import EVALS, needs_sandbox
from conftest import cli, cli_json, flags
from scripted import calling, finish

TRIGGERS = "seed-orders/evals/trigger-evals.json"
BETTER = "Use for a seed shop's packets, orders and parcels."


@pytest.fixture
def triggers(server):
    """The agent loads the skill for every request, until its description is the better one."""
    shutil.copytree(EVALS / "skill-creator", "seed-orders")
    wanted = [
        row["query"] for row in json.loads(Path(TRIGGERS).read_text()) if row["should_trigger"]
    ]

    def agent(body):
        system, request, *later = (message["content"] for message in body["messages"])
        fits = BETTER not in system or any(query in request for query in wanted)
        return calling("load_skill", name="seed-orders") if fits and not later else "No idea."

    server.agent = agent
    server.proposer = lambda body: finish(name="seed-orders", description=BETTER)
    return {"tasks": TRIGGERS, "model": "openai:m", "base_url": server.url}


@needs_sandbox
def test_only_the_description_changes_and_only_loading_counts(triggers):
    result = cli_json("evolve", *flags(triggers), "--exhaustive")
    assert result["test"]["baseline"] < result["test"]["final"] == 1
    learned = Path("workspace/skills/seed-orders/SKILL.md").read_text()
    assert BETTER in learned
    assert learned.endswith(
        "Read the given files before answering, and show the figures that you used.\n"
    )


@needs_sandbox
def test_one_shot_writes_a_description_too(triggers, server):
    server.proposer = lambda body: json.dumps({"name": "seed-orders", "description": BETTER})
    result = cli_json("evolve", *flags(triggers), "--strategy", "one-shot")
    assert result["test"]["final"] == 1


def test_an_agent_that_cannot_say_what_it_loaded_is_refused(triggers):
    assert "does not say" in cli("evolve", *flags(triggers), "--agent", "cat", code=2).stderr
