import itertools
from pathlib import Path

import pytest
from conftest import cli, cli_json, flags, verdicts


@pytest.mark.parametrize("cap", [0, 30, 61, 100])
def test_the_call_cap_is_never_passed_and_raising_it_resumes(job, server, cap):
    server.latency = 0.002
    failing = itertools.cycle([None] * 9 + [(500, {})])
    server.fault = lambda body: next(failing)
    stopped = cli_json("evolve", *flags(job), "--max-calls", cap, code=3)

    assert stopped["stopped"] == "budget"
    assert stopped["usage"]["calls"] == len(server.requests) <= cap
    if cap >= 61:  # Enough for the test split, whose calls are reserved.
        assert stopped["test"]["n"] == 12
    assert cli_json("evolve", "--max-calls", 1000)["test"]["final"] == 1.0


def test_the_cost_cap_is_never_passed_and_the_test_is_reserved(evolve, server):
    server.latency = 0.002
    model = {"spec": "openai:m", "max_tokens": 50, "price": {"input": 10, "output": 30}}
    result = evolve(model=model, max_cost=0.2)

    assert result.stopped == "budget"
    assert result.test.n == 12
    assert result.usage.cost == pytest.approx(len(server.requests) * 0.0013)
    assert 0.08 < result.usage.cost <= 0.2
    assert verdicts(evolve(model=model, max_cost=1))[-1] == "accepted"


def test_an_unknown_price_is_an_error_under_a_cost_cap(job, server):
    assert "price" in cli("evolve", *flags(job), "--max-cost", 1, code=2).stderr
    assert not server.requests
    assert not Path("workspace").exists()
