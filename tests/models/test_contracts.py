"""Each maker's real package against a loopback server that refuses what that provider refuses."""

import asyncio
import json
import tomllib

import pytest
import strict_providers as strict
from conftest import ROOT, verdicts, write, write_csv
from scripted import calling, create, rule, tickets
from strict_providers import THOUGHT, StrictServer

import wikiskill
from wikiskill.api.standalone import lone_model
from wikiskill.core.errors import ContentRefusedError, OverflowedError, RunError
from wikiskill.models.messages import user
from wikiskill.models.providers.makers import MAKERS, OLDEST_TESTED
from wikiskill.util.concurrency import block

# The dialect, the role, and the path after the server's address.
PROVIDERS = {
    "responses": (strict.Responses, {"spec": "openai:gpt-5.6", "api": "responses"}, "/v1"),
    "chat": (strict.Chat, {"spec": "openai:gpt-5.6", "api": "chat", "reasoning": False}, "/v1"),
    "anthropic": (strict.Anthropic, {"spec": "anthropic:claude-next"}, ""),
    "gemini": (strict.Gemini, {"spec": "google_genai:gemini-3-pro"}, ""),
    "azure": (strict.Azure, {"spec": "azure_openai:m"}, ""),
    "bedrock": (strict.Bedrock, {"spec": "bedrock:anthropic.claude-sonnet-5"}, ""),
    "openrouter": (strict.OpenRouter, {"spec": "openrouter:maker/m"}, "/v1"),
    "deepseek": (strict.DeepSeek, {"spec": "deepseek:m"}, "/v1"),
}
COMPATIBLE = {
    "deepseek-url": (strict.DeepSeek, {"spec": "openai:m"}, "/v1"),
    "gemini-url": (strict.GeminiCompatible, {"spec": "openai:m"}, "/v1"),
    "openrouter-url": (strict.OpenRouter, {"spec": "openai:m"}, "/v1"),
    "azure-url": (
        strict.Azure,
        {"spec": "openai:m"},
        "/openai/deployments/m?api-version=2024-10-21",
    ),
}
EVERY = PROVIDERS | COMPATIBLE


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for name in ("A_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "dummy-key")
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture
def provider(request):
    dialect, role, path = EVERY[request.param]
    with StrictServer(dialect()) as server:
        url = server.url.removesuffix("/v1") + path
        server.role = role | {"base_url": url, "key_variable": "A_KEY"}
        if request.param == "bedrock":  # It signs with the AWS variables.
            del server.role["key_variable"]
        yield server


def each_of(names):
    return pytest.mark.parametrize("provider", names, indirect=True)


def ask(role, message=None):
    async def asking():
        model = lone_model(role, None)
        try:
            return await model.ask([user("Hi") | (message or {})])
        finally:
            await model.aclose()

    return block(asking())


def in_two_steps(body):
    steps = [calling("read_file", path="wiki/index.md"), calling("search", query="desk")]
    done = sum(message["role"] == "assistant" for message in body["messages"])
    return steps[done] if done < len(steps) else create(rule("crash"))


def learn(role, **more):
    tasks = write_csv("tickets.csv", tickets(12))
    return wikiskill.evolve(tasks=tasks, model=role, **{"iterations": 1, "exhaustive": True} | more)


@each_of(EVERY)
def test_a_whole_iteration_with_a_tool_loop(provider, capsys):
    provider.proposer = in_two_steps
    assert verdicts(learn(provider.role)) == ["accepted"]
    assert len(provider.seen("proposer")) == 3
    said = capsys.readouterr().err
    assert "written as JSON" not in said
    assert "is older than" not in said
    for refusal in provider.refusals:  # Each is a parameter, and its loss is announced.
        name = "temperature" if "temperature" in refusal else "max_tokens"
        assert name in refusal
        assert "Could not finish" in refusal or f"refused `{name}`" in said


@each_of([name for name in EVERY if name != "bedrock"])  # Its client is tied to no event loop.
def test_calls_share_a_connection_which_is_closed_with_the_model(provider):
    async def asking_thrice():
        model = lone_model(provider.role, None)
        for text in ("One", "Two", "Three"):
            await model.ask([user(text)])
        await model.aclose()
        [connection] = provider.connections
        async with asyncio.timeout(5):
            while not connection.is_closing():
                await asyncio.sleep(0.01)

    block(asking_thrice())
    assert len(provider.requests) == 3


@each_of(["gemini"])
def test_a_package_that_is_too_old_is_named_with_the_remedy(provider, monkeypatch, capsys):
    monkeypatch.setitem(OLDEST_TESTED, "langchain-google-genai", "100")
    provider.proposer = in_two_steps
    assert verdicts(learn(provider.role)) == ["accepted"]
    assert "pip install 'langchain-google-genai>=100'" in " ".join(capsys.readouterr().err.split())


def test_the_tests_install_no_package_that_is_too_old():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for maker in MAKERS.values():
        floor = f"{maker.package}>={OLDEST_TESTED[maker.package]}"
        assert floor in project["optional-dependencies"]["dev"]


@each_of(["anthropic"])
def test_the_tools_stay_the_same_when_the_proposer_has_to_finish(provider):
    provider.proposer = lambda body: (
        create(rule("crash")) if "Now call finish" in str(body) else calling("search", query="desk")
    )
    assert verdicts(
        learn(provider.role | {"temperature": None}, optimizer={"temperature": None})
    ) == ["accepted"]
    assert provider.refusals == []


@each_of(["responses", "anthropic", "bedrock", "deepseek", "openrouter"])
def test_reasoning_reaches_the_trace(provider):
    assert ask(provider.role).reasoning == THOUGHT


@each_of(PROVIDERS)
def test_errors_are_sorted_alike_and_each_try_is_one_request(provider):
    provider.failures = [(503, "Unavailable"), (429, "Too many requests")]
    assert ask(provider.role).text == "billing"
    outcomes = {
        OverflowedError: (413, "request_too_large"),
        ContentRefusedError: (400, "content_filter"),
        RunError: (401, "No such key"),
    }
    for kind, failure in outcomes.items():
        provider.failures, provider.sent = [failure], []
        with pytest.raises(RunError) as raised:
            ask(provider.role)
        assert (type(raised.value), len(provider.sent)) == (kind, 1)
    provider.failures, provider.sent = [(503, "Unavailable")] * 20, []
    with pytest.raises(RunError, match="9 tries"):
        ask(provider.role)
    assert len(provider.sent) == 9


@each_of(PROVIDERS)
def test_headers_reasoning_and_images_arrive(provider):
    more = {"extra_headers": {"X-Team": "of-$A_KEY"}, "reasoning": "low"}
    ask(provider.role | more, {"images": ["data:image/png;base64,UE5HUE5H"]})
    assert provider.headers[-1]["x-team"] == "of-dummy-key"
    assert '"low"' in json.dumps(provider.sent[-1]).lower()
    assert "UE5HUE5H" in json.dumps(provider.sent[-1])


@each_of([name for name in EVERY if name not in ("gemini", "openrouter")])
def test_an_extra_body_arrives(provider):
    ask(provider.role | {"extra_body": {"house_style": "terse"}})
    assert '"house_style": "terse"' in json.dumps(provider.sent[-1])


@each_of(["openrouter", "deepseek"])
def test_an_error_inside_a_200_is_retried(provider):
    provider.failures = [(200, "Upstream failed")]
    assert ask(provider.role).text == "billing"
    assert len(provider.sent) == 2


@each_of(["anthropic"])
def test_a_reply_limit_that_is_too_high_is_lowered(provider):
    provider.failures = [(400, "max_tokens: 8192 > 4096, which is the maximum allowed")]
    assert ask(provider.role | {"max_tokens": 8192}).text == "billing"
    assert provider.sent[-1]["max_tokens"] == 4096


@each_of(["openrouter"])
def test_a_model_without_tools_takes_its_turns_as_json(provider, capsys):
    scripted_curator = provider.curator

    def refuse_the_next(body):
        provider.failures = [(404, "No endpoints found that support tool use")]
        return scripted_curator(body)

    provider.curator, provider.proposer = refuse_the_next, lambda body: create(rule("crash"))
    assert verdicts(learn(provider.role)) == ["accepted"]
    assert "written as JSON" in capsys.readouterr().err


def test_openais_address_in_a_role_beats_the_variable(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    role = {"spec": "openai:m", "base_url": "https://api.openai.com/v1"}
    assert lone_model(role, None).channel.chat.chat.root_client.base_url.host == "api.openai.com"


@each_of(["openrouter"])
def test_a_timeout_is_in_seconds(provider):
    provider.latency = 0.5
    assert ask(provider.role).text == "billing"
    assert len(provider.sent) == 1


def test_a_gateway_from_the_environment_gets_the_key_and_may_ask_for_responses(monkeypatch, capsys):
    with StrictServer(strict.Chat(), strict.Responses()) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
        server.proposer = in_two_steps
        assert verdicts(learn("openai:gpt-5.6")) == ["accepted"]
    assert "asked for the Responses API" in capsys.readouterr().err


def test_openais_own_models_go_through_responses(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
    chat = lone_model("openai:gpt-5.6", None).channel.chat.chat
    assert (chat.use_responses_api, chat.store) == (True, False)


@each_of(["anthropic"])
def test_a_long_skill_is_cached_and_billed_as_the_provider_bills(provider):
    write(
        "routing/SKILL.md",
        "\n".join(f"House rule {n} applies to nobody at all." for n in range(410)),
    )
    provider.proposer = lambda body: create(rule("crash"), "desks")
    provider.latency = 0.02
    priced = provider.role | {"price": {"input": 3, "output": 15}}
    tasks = write_csv("tickets.csv", tickets())
    cost = wikiskill.evolve(tasks=tasks, model=priced, skill="routing", iterations=2).usage.cost
    (dialect,) = provider.dialects.values()
    uncached = dialect.dollars(read=3, write=3)
    print(f"Ours ${cost:.4f}, the server's ${dialect.dollars():.4f}, with no cache ${uncached:.4f}")
    assert cost == pytest.approx(dialect.dollars(), rel=0.02)
    assert cost < uncached / 2
