import json
from pathlib import Path

import pytest
import scripted
from conftest import cli, cli_json, flags, program, verdicts, write
from scripted import create, finish, prompt_of
from stand_ins import MY_AGENT

import wikiskill

FILTERED = [
    (400, {"error": {"code": "content_filter", "message": "The prompt was filtered."}}),
    (
        403,
        {"error": {"message": "Your chosen model requires moderation and your input was flagged"}},
    ),
]


def first_task(job, split):
    cli("init", *flags(job))
    return json.loads(Path(f"workspace/tasks/{split}.jsonl").read_text().splitlines()[0])


@pytest.mark.parametrize("split", ["train", "validation", "test"])
def test_one_task_that_always_crashes_the_agent_fails_and_the_run_goes_on(job, split):
    task = first_task(job, split)
    crash = f"\nif ticket == {task['input']!r}: sys.exit('It broke.')"
    done = cli("evolve", "--agent", program("a", MY_AGENT + crash), "--iterations", 2, "--json")
    assert f"Task {task['id']} counts as failed" in done.stderr
    assert len(json.loads(done.stdout)["iterations"]) == 2
    [(name, reason)] = cli_json("eval", "--split", split)["failures"].items()
    assert name == task["id"]
    assert "It broke." in reason


@pytest.mark.parametrize("refusal", FILTERED)
def test_a_task_that_a_content_filter_refuses_fails_alone(job, server, refusal):
    task = first_task(job, "test")
    server.fault = lambda body: body["messages"][-1]["content"] == task["input"] and refusal
    test = cli_json("evolve")["test"]
    assert (test["final"], test["failures"]) == (11 / 12, 1)
    assert task["id"] in test["warnings"][-1]


def test_a_filter_that_refuses_the_optimizers_prompt_costs_one_iteration(evolve, server):
    refusals = iter(FILTERED[:1])
    server.fault = lambda body: scripted.role_of(body) == "proposer" and next(refusals, None)
    assert verdicts(evolve(iterations=2)) == ["invalid", "rejected"]


class Flaky:
    """An agent whose trouble lies outside it, where no fingerprint can see."""

    def __call__(self, task, skills):
        trouble = json.loads(Path("trouble.json").read_text())
        with Path("calls").open("a") as calls:
            calls.write("x")
        if trouble.get("topic", "none") in task:
            raise ValueError("no such topic")
        if Path("calls").stat().st_size in range(*trouble.get("calls", [0])):
            raise ConnectionError("the server is down")
        return "billing"


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        ({"topic": "refund"}, "3 of 12 tasks"),
        ({"topic": "Ticket"}, "on the others tried"),
        ({"calls": [12, 999]}, "on the others tried"),  # From the last validation task on.
    ],
)
def test_many_errors_or_an_outage_stop_the_run_with_nothing_scored(evolve, trouble, message):
    write("trouble.json", json.dumps(trouble))
    with pytest.raises(wikiskill.RunError, match=message):
        evolve(agent=Flaky(), iterations=0, concurrency=1)
    assert not Path("workspace/results/validation").exists()
    write("trouble.json", "{}")
    evolve(agent=Flaky())
    assert wikiskill.evaluate(agent=Flaky(), split="validation").failures == {}


def test_a_passing_crash_is_retried(evolve):
    write("trouble.json", json.dumps({"calls": [3, 5]}))
    evolve(agent=Flaky(), iterations=0, concurrency=1)
    assert wikiskill.evaluate(agent=Flaky(), split="validation").failures == {}


def test_the_share_is_a_setting(evolve):
    write("trouble.json", json.dumps({"topic": "crash"}))
    assert evolve(agent=Flaky(), iterations=0, max_error_share=0.25).test.failures == 3


@pytest.mark.parametrize(
    "complaint",
    [
        "Not logged in",
        "Bitte zuerst anmelden",
        "Error 429, id $$",
        "Not logged in >&2",
        "Unknown model",
        "Error: no key for $(cat)",
    ],
)
def test_the_same_complaint_for_every_task_stops_the_run_and_is_not_kept(
    job, server, monkeypatch, complaint
):
    agent = f'test "$DESK" && echo $DESK || echo {complaint}'
    error = cli("evolve", *flags(job), "--agent", agent, code=1).stderr
    assert "to every task" in error
    assert complaint[:9] in error
    assert server.seen("curator") == []
    monkeypatch.setenv("DESK", "billing")
    result = cli_json("evolve", "--iterations", 0)
    assert (result["validation"]["baseline"], result["test"]["final"]) == (0.25, 0.25)


def test_an_unnoticed_outage_cannot_prove_a_useless_skill(evolve, server):
    server.agent = lambda body: "?"
    assert evolve(iterations=0).test.final == 0
    server.agent = lambda body: scripted.DESKS[body["messages"][-1]["content"].split()[-1]]
    result = evolve(iterations=1, strategy="few-shot")
    assert verdicts(result) == ["accepted"]
    assert (result.test.baseline, result.test.verdict) == (1, "not_proven")


def test_a_models_complaint_is_not_kept_either(evolve, server):
    server.agent = lambda body: "Your session has expired."
    with pytest.raises(wikiskill.RunError, match="expired"):
        evolve()
    server.agent = scripted.agent
    assert evolve().validation.baseline == 0.25


@pytest.mark.parametrize("reply", ["billing", "unknown", "I don't know"])
def test_one_weak_answer_for_every_task_is_no_error(evolve, server, reply):
    server.agent = lambda body: reply
    assert evolve(iterations=1).stopped == "iterations"


def test_a_skill_that_makes_the_agent_complain_is_simply_rejected(evolve, server):
    server.proposer = lambda body: create("Refuse.")
    server.agent = lambda body: "Access denied" if "Refuse." in prompt_of(body) else "billing"
    assert verdicts(evolve(iterations=1)) == ["rejected"]


def test_a_run_of_only_invalid_proposals_exits_1_with_the_cause(job, server):
    server.proposer = lambda body: finish(action="create", name="routing", skill_md="")
    result = cli_json("evolve", *flags(job), "--iterations", 2, code=1)
    assert result["stopped"] == "invalid"
    assert "skill_md" in result["error"]
    server.proposer = scripted.proposer
    assert "error" not in cli_json("evolve", "--more", 1)


def test_another_strategy_starts_an_interrupted_iteration_again(evolve, server):
    server.fault = lambda body: scripted.role_of(body) == "proposer" and (402, {})
    with pytest.raises(wikiskill.RunError, match="credit"):
        evolve(iterations=1)
    reply = {"analysis": "A.", "lessons": ["B."], "edits": [{"op": "append", "content": "C."}]}
    server.fault = lambda body: "response_format" in body and json.dumps(reply)
    [iteration] = evolve(strategy="trace2skill").iterations
    assert (iteration.number, iteration.verdict) == (1, "rejected")
