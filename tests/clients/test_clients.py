import json

import pytest
from conftest import (
    cli,
    cli_json,
    flags,
    write,
)
from scripted import prompt_of, rule
from stand_ins import STAND_INS, install


@pytest.fixture
def stand_in(bare_path):
    return install


@pytest.mark.parametrize("client", STAND_INS)
def test_a_client_finds_the_candidate_in_its_own_skills_folder(job, server, stand_in, client):
    write("routing/SKILL.md", rule("crash"))
    job |= {"agent": client, "skill": "routing", "limit": 4, "iterations": 1}
    assert "Cannot start" in cli("evolve", *flags(job), code=2).stderr
    stand_in(client, "answer = 'Please log in'", failed=True)
    assert "Please log in" in cli("evolve", code=1).stderr

    stand_in(client)
    done = cli("evolve", "--json")
    test = json.loads(done.stdout)["test"]
    assert test["no_skill"] == 0.25
    assert test["baseline"] == 0.5
    assert "Skills used: routing" in prompt_of(server.seen("curator")[0])
    assert "never loaded" not in done.stderr
    stand_in(client, loads=False)
    assert "never loaded" in cli("evolve", "-w", "second", *flags(job)).stderr


def test_a_client_can_be_the_optimizer(job, stand_in):
    proposal = {"action": "create", "name": "routing", "skill_md": rule("crash")}
    replies = {
        "curator": {"update_index": "", "append_log": "Seen."},
        "proposer": {"tool": "finish", "arguments": {"proposal": proposal}},
    }
    stand_in(
        "claude",
        f"answer = next((json.dumps(r) for k, r in {replies}.items() if 'You are the ' + k in "
        "ticket), 'OK')",
    )
    result = cli_json("evolve", *flags(job), "--optimizer", "claude", "--iterations", 1)
    assert result["iterations"][0]["verdict"] == "accepted"
