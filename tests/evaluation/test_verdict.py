"""Ordinary data must not be able to fool "proven"."""

import json
from pathlib import Path

import pytest
import scripted
from conftest import all_text, cli, cli_json, write
from scripted import DESKS, append, create, prompt_of, rule, tickets

import wikiskill
from wikiskill.evaluation.looks import tail_of


def warning(test, words):
    [found] = [text for text in test.warnings if words in text]
    return found


def with_test_rows(rows):
    seen = [row | {"split": ["train", "val"][n // 4 % 2]} for n, row in enumerate(tickets(24))]
    return seen + [row | {"split": "test"} for row in rows]


CRASH = {"text": "The app shows a blank page and then a crash", "label": "engineering"}
OTHER_CRASHES = [row for row in tickets(400)[24:] if "crash" in row["text"]]


@pytest.mark.parametrize(
    ("rows", "groups", "verdict"),
    [
        ([CRASH] * 6, 1, "not_proven"),
        ([CRASH | {"text": f"{'!' * n} {CRASH['text']}"} for n in range(6)], 1, "not_proven"),
        ([row | {"split_group": "g"} for row in OTHER_CRASHES[:6]], 1, "not_proven"),
        (OTHER_CRASHES[:6], 6, "proven"),
    ],
)
def test_copies_variants_and_groups_count_once(evolve, rows, groups, verdict):
    test = evolve(tasks=with_test_rows(rows)).test
    assert (test.n, test.gain) == (6, 1)
    assert (test.groups, test.verdict) == (groups, verdict)


def test_the_verdict_rests_on_the_tasks_that_do_not_leak(evolve):
    leaking = [
        {"text": f"Hi, {row['text']}", "label": row["label"]}
        for row in tickets(24)
        if row["label"] != "billing"
    ]
    test = evolve(tasks=with_test_rows(leaking + OTHER_CRASHES[:3])).test
    assert (test.n, test.groups, test.verdict) == (21, 3, "not_proven")
    assert "18 test tasks" in warning(test, "leak")


def test_all_looks_together_may_be_wrong_in_five_percent():
    assert tail_of(1) == 0.025
    assert 0.0499 < sum(map(tail_of, range(1, 10_000))) < 0.05


@pytest.fixture
def fishing(server):
    """The first edit fixes no test task, and the second fixes six."""
    server.proposer = lambda body: (
        append(rule("crash")) if "skills/routing" in prompt_of(body) else create(rule("login"))
    )
    refunds = [row for row in tickets(60)[24:] if "refund" in row["text"]]
    return with_test_rows(OTHER_CRASHES[:6] + refunds)


def test_a_later_look_needs_more_than_the_first(evolve, fishing):
    assert evolve("once", tasks=fishing, iterations=2).test.verdict == "proven"
    evolve(tasks=fishing, iterations=1)
    test = evolve(tasks=fishing, more=1).test
    assert (len(test.fixed), test.looks, test.verdict) == (6, 2, "not_proven")
    assert "15 new ones" in warning(test, "look 2")
    assert evolve(tasks=fishing).test == test


def test_eval_spends_a_look_too(evolve, fishing):
    evolve(tasks=fishing, iterations=0)
    evolve(tasks=fishing, iterations=1)
    cli("eval", "--model", "openai:other")
    assert evolve(tasks=fishing, more=1).test.looks == 3


@pytest.mark.parametrize(("added", "looks", "groups"), [(1, 3, 16), (15, 1, 15)])
def test_as_many_new_tasks_as_old_ones_earn_a_fresh_look(evolve, fishing, added, looks, groups):
    evolve(tasks=fishing, iterations=1)
    evolve(tasks=fishing, more=1)
    new = [row | {"split": "test"} for row in OTHER_CRASHES[6 : 6 + added]]
    test = evolve(tasks=fishing + new).test
    assert (test.n, test.looks, test.groups) == (15 + added, looks, groups)


def test_near_duplicates_of_the_old_tasks_earn_no_fresh_look(evolve, fishing):
    evolve(tasks=fishing, iterations=1)
    again = [row | {"id": "", "text": f"Hi, {row['text']}"} for row in fishing[24:]]
    test = evolve(tasks=fishing + again, more=1).test
    assert (test.n, test.looks, test.groups) == (30, 2, 15)


def test_a_gain_in_format_alone_is_called_that(evolve, server):
    def agent(body):
        desk = DESKS[body["messages"][-1]["content"].split()[-1]]
        return desk if "Be brief" in prompt_of(body) else f"It is {desk}"

    server.agent, server.proposer = agent, lambda body: create("Be brief.")
    test = evolve(grader="exact").test
    assert test.verdict == "proven"
    assert "12 of the 12" in warning(test, "format")


@pytest.mark.parametrize(
    ("agent", "sign"),
    [
        (lambda task, skills: "billing", "same answer, 'billing', to 12 of 12"),
        (lambda task, skills: task, "echoed the input on 12 of 12"),
        (lambda task, skills: "", "empty or unfinished on 12 of 12"),
        (lambda task, skills: "x" * len(task) + task.split()[1], "unparsable on 12 of 12"),
    ],
)
def test_a_degenerate_baseline_is_named_before_learning_and_in_the_verdict(
    job, agent, sign, capsys
):
    result = wikiskill.evolve(**job, agent=agent, iterations=1)
    assert sign in capsys.readouterr().err.partition("Iteration 1")[0]
    assert sign in warning(result.test, "degenerate")


def test_an_honest_baseline_gets_no_warning(evolve):
    write("routing/SKILL.md", f"{rule('crash')}\n{rule('login')}")
    assert evolve(skill="routing").test.warnings == []


def test_an_agents_failure_message_never_reaches_the_wiki(evolve):
    def agent(task, skills):
        if "parcel" in task:
            return wikiskill.Attempt(failure=f"cannot parse {task}")
        return scripted.route(skills, task)

    result = evolve(agent=agent, iterations=2)
    assert "3 failed because the agent did not finish" in result.iterations[0].reason
    readable = all_text("workspace/wiki", "workspace/raw", "workspace/skills")
    held_out = Path("workspace/tasks/validation.jsonl").read_text().splitlines()
    assert len(held_out) == 12
    assert [line for line in held_out if json.loads(line)["input"] in readable] == []


def test_a_fresh_eval_replaces_the_score_and_withdraws_the_proof(evolve, server):
    evolve()
    assert cli_json("eval", "--fresh")["score"] == 1
    assert cli_json("status")["test"]["looks"] == 1
    server.agent = lambda body: "billing"
    assert cli_json("eval", "--fresh")["score"] == 0.25
    assert cli_json("eval")["score"] == 0.25
    assert cli_json("export", "--to", "out")["verdict"] == "not_proven"
    assert "Proven" not in Path("workspace/README.md").read_text()
    assert evolve().test.final == 0.25
    server.agent = scripted.agent
    cli("eval", "--fresh")
    assert cli_json("status")["test"]["looks"] == 2


@pytest.mark.parametrize("argument", [{"skill": "other"}, {"tasks": "nothing.csv"}, {"limit": 2}])
def test_evaluate_refuses_what_it_would_ignore(evolve, job, argument):
    evolve(iterations=0)
    with pytest.raises(wikiskill.InputError, match=next(iter(argument))):
        wikiskill.evaluate(**argument)
    assert wikiskill.evaluate(**job).n == 12
