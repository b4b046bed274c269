"""What servers that speak OpenAI's or Ollama's protocol really do."""

import importlib.util
import json
from pathlib import Path

import pytest
from conftest import cli, flags, write_csv
from scripted import completion, role_of, tickets

from wikiskill.api.standalone import lone_model
from wikiskill.core.errors import ContentRefusedError, InputError, OverflowedError, RunError
from wikiskill.core.schema import Tool, obj
from wikiskill.core.settings import Role
from wikiskill.models.messages import system, user
from wikiskill.models.prices import price_of
from wikiskill.util.concurrency import block

TOOLS = [Tool(name=name, description="A tool.", parameters=obj()) for name in ("a", "b")]


def ask(role, url, *requests):
    async def asking():
        model = lone_model(role, url)
        try:
            for options in requests or [{}]:
                reply = await model.ask([system("Be brief."), user("Hi")], **options)
            return reply
        finally:
            await model.aclose()

    return block(asking())


def refusing(message, status=400):
    return status, {"error": {"message": message}}


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (
            refusing("Your chosen model requires moderation and your input was flagged", 403),
            ContentRefusedError,
        ),
        (completion("", ending="content_filter"), ContentRefusedError),
        (refusing("The prompt is longer than the maximum model length of 4096."), OverflowedError),
        (refusing("request_too_large", 413), OverflowedError),
    ],
)
def test_what_one_prompt_causes_is_no_outage(server, reply, kind):
    server.fault = lambda body: reply
    with pytest.raises(kind):
        ask("openai:m", server.url)


def test_vllms_limit_lowers_ours_and_never_removes_it(server):
    complaint = refusing(
        "max_tokens=8192 cannot be greater than max_model_len=max_total_tokens=4096."
    )
    server.fault = lambda body: complaint if body["max_tokens"] > 4096 else None
    ask("openai:m", server.url)
    assert server.requests[-1]["max_tokens"] == 1024


def test_a_check_that_runs_out_of_tokens_has_reached_the_model(evolve, server):
    complaint = refusing("Could not finish the message because max_tokens was reached")
    server.fault = lambda body: complaint if role_of(body) == "check" else None
    assert evolve(iterations=1).iterations
    assert all("max_tokens" in body for body in server.requests)


def test_a_refused_choice_of_schemas_leaves_other_schemas_alone(server):
    def strict(body):
        if "anyOf" in body["response_format"]["json_schema"]["schema"]:
            return refusing("Invalid schema for response_format: the root must be an object")
        return json.dumps({"tool": "a", "arguments": {}})

    server.fault = strict
    ask({"spec": "openai:m", "tools": "json"}, server.url, {"tools": TOOLS}, {"schema": obj()})
    assert server.requests[-1]["response_format"]["json_schema"]["schema"] == obj()


def test_the_fallback_from_native_tools_is_announced(job, server):
    server.fault = lambda body: body.get("tools") and refusing("This model does not support tools")
    assert "they are written as JSON" in cli("evolve", *flags(job), "--iterations", 1).stderr


def test_reasoning_that_a_server_will_not_take_back_is_left_out(evolve, server):
    scripted_proposer = server.proposer

    def proposer(body):
        if "reasoning" in body["messages"][-2]:
            return refusing("property 'reasoning' is unsupported")
        reply = scripted_proposer(body)
        reply["choices"][0]["message"]["reasoning"] = "Hm."
        return reply

    server.proposer = proposer
    assert evolve(iterations=1).iterations[0].verdict == "rejected"


def test_cached_tokens_are_cheaper(evolve, server):
    usage = {
        "prompt_tokens": 1000,
        "completion_tokens": 0,
        "prompt_tokens_details": {"cached_tokens": 900},
    }
    server.agent = lambda body: completion("billing") | {"usage": usage}
    spent = evolve(
        iterations=0, model={"spec": "openai:m", "price": {"input": 10, "cached_input": 1}}
    ).usage
    assert spent.cost == pytest.approx(spent.calls * 0.0019)
    listed = price_of(Role(spec="anthropic:claude-sonnet-4-5"))
    assert (listed.cached_input, listed.cache_write) == pytest.approx((0.3, 3.75))


def ollama(content, **more):
    return {
        "message": {"role": "assistant", "content": content, **more},
        "done_reason": "stop" if content else "length",
    }


def test_ollama_is_found_by_its_variable_and_told_how_to_think(server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.url.removeprefix("http://").removesuffix("/v1"))
    server.fault = lambda body: ollama("yes") if "think" in body else ollama("", thinking="Hm")
    assert ask({"spec": "ollama:m", "reasoning": "low"}, None).text == "yes"
    assert ask("ollama:m", None).text == "yes"
    assert [body.get("think") for body in server.requests] == ["low", None, False]


def test_a_proxy_needs_no_scheme_and_its_refusal_is_no_outage(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", server.url.removeprefix("http://").removesuffix("/v1"))
    assert ask("openai:m", "http://model.invalid/v1").text == "billing"
    server.fault = lambda body: (407, {})
    with pytest.raises(RunError, match="proxy's user name"):
        ask("openai:m", "http://model.invalid/v1")
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("spec", "package"),
    [
        ("azure_openai:m", "langchain-openai"),
        ("bedrock:m", "langchain-aws"),
        ("bedrock_converse:m", "langchain-aws"),
    ],
)
def test_a_missing_provider_names_a_package_that_exists(monkeypatch, spec, package):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=f"pip install {package}$"):
        lone_model(spec, None)


@pytest.fixture
def with_images(job):
    Path("scan.png").write_bytes(b"PNGPNG")
    return job | {
        "tasks": write_csv("scans.csv", [row | {"files": "scan.png"} for row in tickets(8)])
    }


def test_a_tasks_image_is_sent_or_the_run_stops(with_images, server):
    server.fault = lambda body: refusing("This model does not support image input")
    assert (
        "choose a model that takes them"
        in cli("evolve", *flags(with_images), "--iterations", 0, code=1).stderr
    )
    image = server.requests[-1]["messages"][-1]["content"][1]
    assert image == {"type": "image_url", "image_url": {"url": "data:image/png;base64,UE5HUE5H"}}
    assert "this model takes none" in cli("eval", "--model", "claude", code=2).stderr
