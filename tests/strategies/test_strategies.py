import json
import re
from pathlib import Path

import pytest
import scripted
from conftest import verdicts
from scripted import DESKS, prompt_of, rule

import wikiskill
from wikiskill.core.history import Iteration
from wikiskill.strategies.evoskill import outcomes
from wikiskill.strategies.patches import applied


def rival_optimizer(body):
    """Fills in whichever schema it is given, with the rules for the topics that it was shown."""
    if "response_format" not in body:
        return scripted.agent(body)
    prompt = prompt_of(body)
    rules = [rule(topic) for topic in DESKS if re.search(f"about a {topic}|A {topic} goes", prompt)]
    answers = {
        "edits": [{"op": "append", "content": text} for text in rules],
        "lessons": rules,
        "best": [0],
        "action": "create",
        "target": "routing",
    }
    fields = body["response_format"]["json_schema"]["schema"]["properties"]
    reply = {name: answers.get(name, "\n".join(rules)) for name in fields}
    return json.dumps(
        {name: value[: fields[name].get("maxItems")] for name, value in reply.items()}
    )


@pytest.mark.parametrize("strategy", ["trace2skill", "evoskill", "skillopt"])
def test_a_rival_learns_through_the_same_gate(evolve, server, strategy):
    server.agent = rival_optimizer
    result = evolve(strategy=strategy, iterations=4)
    assert verdicts(result)[0] == "accepted"
    assert result.test.baseline == 0.25
    assert result.test.final == 1.0
    assert not list(Path("workspace/wiki").glob("patterns/*"))


def test_skillopt_reviews_each_epoch_from_the_second(evolve, server):
    server.agent = lambda body: rival_optimizer(body) if "response_format" in body else "billing"
    evolve(strategy="skillopt", iterations=3)
    assert sum("changed over the last epoch" in prompt_of(body) for body in server.requests) == 2
    assert "<!-- guidance -->" in Path("workspace/wiki/proposals/003.md").read_text()


def test_evoskills_frontier_holds_three():
    history = [
        Iteration(
            number=n,
            verdict="accepted" if score > 0.5 else "rejected",
            score=score,
            best_before=0.5,
        )
        for n, score in enumerate([0.1, 0.2, 0.1, 0.3, 0.9])
    ]
    assert [outcome for _, outcome in outcomes(history)] == [
        "kept",
        "kept",
        "discarded",
        "kept",
        "improved",
    ]


def test_the_rivals_edits_treat_a_missing_target_as_their_authors_do():
    patch = [{"op": op, "target": "absent", "content": op} for op in ("replace", "insert_after")]
    assert applied("a", patch) == "a"
    assert applied("a", patch, missing_appends=True) == "a\ninsert_after"


def test_the_ablations_move_the_wiki(evolve, server):
    server.proposer = lambda body: scripted.create("Nothing.")
    evolve("none", wiki="none", iterations=2)
    assert not server.seen("curator")
    assert len(server.seen("proposer")) >= 2
    assert "Iteration 1" not in server.seen("proposer")[-1]["messages"][1]["content"]
    evolve("both", wiki="both", iterations=2)
    assert sum("Wrong desk" in prompt_of(body) for body in server.seen("agent")) == 16


def test_a_rollout_budget_stops_learning_but_not_the_test(evolve):
    result = evolve(max_rollouts=45)
    assert result.stopped == "budget"
    assert result.rollouts == 45
    assert result.test.n == 12


def test_an_unknown_strategy_lists_the_known_ones(evolve):
    with pytest.raises(wikiskill.InputError, match="trace2skill"):
        evolve(strategy="magic")
