"""LangGraph agents, with the real package."""

import graphs
import pytest
from attempts import traces
from conftest import write_csv
from langgraph.graph import START, MessagesState, StateGraph
from scripted import tickets

from wikiskill.core.errors import InputError


@pytest.fixture(autouse=True)
def no_prompts_yet():
    graphs.PROMPTS.clear()


def with_a_plain_function_as_node():
    def node(state):
        return {"messages": [graphs.Router().invoke(state["messages"]) for _ in range(2)]}

    return StateGraph(MessagesState).add_node(node).add_edge(START, "node").compile()


def test_tool_calls_are_traced_and_each_task_starts_afresh_with_the_instruction():
    rows = [*tickets(3), {"id": "loop", "text": "Look forever", "label": "billing"}]
    found = traces(write_csv("t.csv", rows), graphs.support_agent(), instruction="Route it.")
    assert [step.text for step in found["T-1000"].steps] == [
        'look_up {"ticket": "Ticket 0 is about a refund"}',
        "A known customer.",
    ]
    assert found["T-1000"].score == 1
    assert (found["loop"].score, found["loop"].failure) == (0, "the turn limit was reached")
    assert found["loop"].steps
    for prompt in graphs.PROMPTS:
        assert prompt[0].content == "Route it."
        assert sum(message.type == "human" for message in prompt) == 1


@pytest.mark.parametrize("make", [graphs.support_agent, with_a_plain_function_as_node])
def test_its_model_calls_are_in_the_spend_and_under_the_caps(evolve, make):
    free = {"spec": "openai:m", "price": {}}
    job = {"agent": make(), "iterations": 0, "optimizer": free, "agent_price": {"input": 10}}
    usage = evolve(**job).usage
    assert usage.calls == len(graphs.PROMPTS) == 48
    assert (usage.input_tokens, usage.output_tokens, usage.cost) == (48_000, 480, 0.48)

    graphs.PROMPTS.clear()
    assert evolve("capped", max_calls=31, **job).stopped == "budget"
    assert 0 < len(graphs.PROMPTS) <= 31
    assert evolve("priced", max_cost=0.1, concurrency=1, **job).stopped == "budget"
    with pytest.raises(InputError, match="needs the price of"):
        evolve("unpriced", max_cost=1, **job | {"agent_price": None})
