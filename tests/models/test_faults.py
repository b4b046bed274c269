import json
import random
import time

import pytest
import scripted
from conftest import all_text, cli, cli_json, flags, write
from langchain_core.language_models import FakeListChatModel
from scripted import Server, completion, prompt_of, tickets

import wikiskill
from wikiskill.api.standalone import lone_model
from wikiskill.core.errors import OverflowedError
from wikiskill.models.messages import split_thinking, user
from wikiskill.models.throttle import Throttle
from wikiskill.util.concurrency import block

FAULTS = [
    (429, {"error": "slow down"}, ("Retry-After", "0.01")),
    (500, {"error": "oops"}),
    (503, "<html>"),
    "<drop>",
    "<hang>",
    {"error": {"code": 502, "message": "upstream"}},
    {"choices": []},
    completion(None),
    completion(""),
    completion("bill", ending="length"),
]


def ask(spec, url, text="hi", times=1):
    async def asking():
        model = lone_model(spec, url)
        try:
            return [await model.ask([user(text)]) for _ in range(times)][-1]
        finally:
            await model.aclose()

    return block(asking())


def outcome(result):
    return [(i.verdict, i.score) for i in result.iterations], result.validation, result.test.final


def test_a_fifth_of_calls_failing_changes_no_score_and_no_decision(evolve, server):
    clean = evolve("clean")
    draw = random.Random(0)
    sent = []

    def fault(body):
        sent.append(draw.choice(FAULTS) if draw.random() < 0.2 else None)
        return sent[-1]

    server.fault = fault
    assert outcome(evolve("faulty", model={"spec": "openai:m", "timeout": 1})) == outcome(clean)
    assert sum(map(bool, sent)) > 25


def test_a_wrong_key_exits_1_at_once_and_the_right_one_then_works(job, server, monkeypatch):
    server.key = "the-right-key"
    monkeypatch.setenv("OPENAI_API_KEY", "the-wrong-key")
    error = cli("evolve", *flags(job), code=1).stderr

    assert len(server.requests) == 1
    assert "OPENAI_API_KEY" in error
    assert "the-wrong-key" not in error
    assert cli_json("eval", code=1)["errors"] == 1
    assert len(server.requests) == 2
    monkeypatch.setenv("OPENAI_API_KEY", server.key)
    server.agent = lambda body: f"{scripted.agent(body)}\n{server.key}"
    assert cli_json("evolve")["test"]["final"] == 1.0
    assert "-key" not in all_text("workspace").replace("ssh-key", "")


def test_a_key_goes_only_to_its_own_server(job, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-the-agent")
    with Server() as other:
        cli("evolve", *flags(job), "--optimizer-base-url", other.url, "--iterations", 1)
        monkeypatch.setenv("OPTIMIZER_API_KEY", "for-the-optimizer")
        cli("evolve", "--more", 1)

    assert server.keys == {"Bearer for-the-agent"}
    assert other.keys == {None, "Bearer for-the-optimizer"}
    assert not server.seen("curator")


@pytest.mark.parametrize("outage", [(503, {"error": "down"}), completion(None)])
def test_an_outage_stops_the_run_and_nothing_is_scored_for_it(evolve, server, outage):
    clean = outcome(evolve("clean"))
    last_good = len(server.requests) + 60
    server.fault = lambda body: len(server.requests) > last_good and outage
    with pytest.raises(wikiskill.RunError, match="resumes"):
        evolve(retries=2)

    server.fault = lambda body: None
    assert outcome(evolve()) == clean


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (completion("shipping", ending="length"), "cut off"),
        (completion("<think>shipping"), "cut off"),
        (completion(None, reasoning="shipping"), "empty"),
        ((400, {"error": {"type": "exceed_context_size_error"}}), "context"),
    ],
)
def test_what_the_agent_causes_is_a_failed_task_with_its_reason(evolve, server, reply, reason):
    server.fault = lambda body: "parcel" in body["messages"][-1]["content"] and reply
    evolve(iterations=0)
    result = cli_json("eval")

    assert result["n"] == 12
    assert result["score"] == 0.25
    assert len(result["failures"]) == 3
    assert all(reason in why for why in result["failures"].values())


def test_refused_parameters_are_learned_once(server):
    def fault(body):
        name = next((name for name in ("temperature", "max_tokens") if name in body), None)
        return name and (400, {"error": {"message": f"Unsupported parameter: '{name}'"}})

    server.fault = fault
    assert ask("openai:m", server.url, times=3).text == "billing"
    assert len(server.requests) == 5
    assert "max_completion_tokens" in server.requests[-1]


def test_a_reply_limit_larger_than_the_context_is_lowered(server):
    error = (400, {"message": "This model's maximum context length is 4096 tokens."})
    server.fault = lambda body: body["max_tokens"] > 4000 and error
    assert ask("openai:m", server.url).text == "billing"
    limits = [body["max_tokens"] for body in server.requests]
    assert limits[0] > 4000
    assert limits[-1] <= 4000


def test_the_optimizer_reads_less_after_an_overflow(evolve, server):
    rows = [row | {"text": row["text"] + " padding" * 3000} for row in tickets()]
    refusals = iter([(400, {"error": "maximum context length exceeded"})])
    server.fault = lambda body: scripted.role_of(body) == "curator" and next(refusals, None)
    result = evolve(tasks=rows, iterations=1, optimizer={"context": 16_384, "small": False})

    assert result.iterations[0].patterns == ["wrong-desk"]
    refused, retried = (len(prompt_of(body)) for body in server.seen("curator"))
    assert retried < 0.6 * refused


def test_retry_after_is_obeyed(server):
    times = []
    refusals = iter([(429, {}, ("Retry-After", "0.3"))])

    def refuse_once(body):
        times.append(time.monotonic())
        return next(refusals, None)

    server.fault = refuse_once
    ask("openai:m", server.url)
    assert times[1] - times[0] >= 0.3


def test_a_burst_of_rate_limits_halves_concurrency_once():
    throttle = Throttle(16)
    sent = time.monotonic()
    throttle.succeeded()
    for _ in range(5):
        throttle.rate_limited(sent)
    assert throttle.width == 8


def test_missing_usage_is_estimated(server):
    server.agent = lambda body: {"choices": [{"message": {"content": "a long enough reply"}}]}
    assert ask("openai:m", server.url).output_tokens == 6


@pytest.mark.parametrize("content", ["<think>a</think>b", "a</think>\nb"])
def test_thinking_is_kept_out_of_the_answer(content):
    assert split_thinking(content) == ("b", "a", False)


def test_ollama_is_told_its_context_and_may_not_truncate(server):
    server.agent = lambda body: {
        "message": {"content": "ok"},
        "prompt_eval_count": len(prompt_of(body)),
    }
    assert ask("ollama:m", server.url).text == "ok"
    assert server.requests[0]["options"]["num_ctx"] == 8192
    with pytest.raises(OverflowedError):
        ask("ollama:m", server.url, "x" * 8192)

    server.agent = lambda body: completion("ok") | {"system_fingerprint": "fp_ollama"}
    with pytest.raises(wikiskill.RunError, match="silently cut"):
        ask("openai:m", server.url, "word " * 9000)


def test_any_langchain_chat_model_can_serve(evolve):
    assert evolve(model=FakeListChatModel(responses=["shipping"]), iterations=0).test.final == 0.25
    assert "Python object" in cli("evolve", code=2).stderr


def test_another_provider_comes_from_its_own_package(server):
    pytest.importorskip("langchain_anthropic")
    replies = [
        (529, {"type": "error", "error": {"type": "overloaded_error", "message": "busy"}}),
        {
            "id": "m",
            "type": "message",
            "role": "assistant",
            "model": "m",
            "content": [{"type": "text", "text": "hello"}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": 7, "output_tokens": 2},
        },
    ]
    server.fault = lambda body: replies.pop(0)
    reply = ask({"spec": "anthropic:m", "base_url": server.url, "key_variable": "HOME"}, None)
    assert reply.text == "hello"
    assert reply.input_tokens == 7
    assert reply.output_tokens == 2
    assert replies == []
    with pytest.raises(wikiskill.InputError, match=r"absent.*anthropic.*--base-url"):
        ask("absent:m", None)


def test_a_key_in_an_address_is_refused(job):
    write("workspace/wikiskill.yaml", json.dumps({"base_url": "http://me:secret@127.0.0.1/v1"}))
    error = cli("evolve", code=2).stderr
    assert "OPENAI_API_KEY" in error
    assert "secret" not in error
