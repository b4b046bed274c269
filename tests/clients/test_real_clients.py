"""The real clients against a scripted provider. `make test-clients` runs these, with no network."""

import json
import os
import re
import socket
from pathlib import Path

import pytest
from attempts import commit, traces
from client_provider import EVENTS, Provider
from conftest import cli, cli_json, write, write_csv
from scripted import create, tickets

from wikiskill.clients.registry import CLIENTS, run_client
from wikiskill.core.errors import RunError
from wikiskill.util.concurrency import block

pytestmark = pytest.mark.skipif(
    "WIKISKILL_REAL_CLIENTS" not in os.environ, reason="run by `make test-clients`"
)
RULE = "Register each name in the ledger."
HOME_FOLDERS = (".claude", ".agents", ".codex", ".gemini", ".config/opencode")


def log_in(client, url, monkeypatch):
    home = Path.home()
    variables = {"XDG_CACHE_HOME": str(home / ".cache")}
    if client == "claude":
        variables |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}
        variables["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    elif client == "codex":
        variables["MOCK_KEY"] = "dummy"
        write(
            home / ".codex/config.toml",
            'model = "gpt-5.5"\nmodel_provider = "mock"\nanalytics.enabled = false\n'
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}/v1"\nenv_key = "MOCK_KEY"\n',
        )
    elif client == "gemini":
        variables |= {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy"}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-flash"},
            "privacy": {"usageStatisticsEnabled": False},
        }
        write(home / ".gemini/settings.json", json.dumps(settings))
    else:
        for feature in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"):
            variables[f"OPENCODE_DISABLE_{feature}"] = "1"
        variables["npm_config_offline"] = "true"
        options = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
        mock = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
        settings = {"model": "mock/m", "share": "disabled", "provider": {"mock": mock}}
        write(home / ".config/opencode/opencode.json", json.dumps(settings))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(params=EVENTS)
def provider(request, monkeypatch):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the network is reachable"
    with Provider(request.param) as running:
        log_in(request.param, running.url, monkeypatch)
        yield running


def following_skills(provider):
    """A model that does a task only once it has read the rule."""

    def model(request):
        if "name-ledger" not in request or "echo registered" in request:
            return "Done."
        if RULE not in request:
            return provider.load("name-ledger")
        names = " ".join(re.findall(r"Welcome (\w+)", request))  # Some show the log too.
        return provider.shell(f"echo {names} >> ledger; echo registered")

    return model


def test_a_repository_task_goes_from_draft_to_a_skill_that_the_client_loads(provider, server):
    client, names = provider.client, ["ash", "beech", "cedar", "damson"]
    commit("repo", "Start", {"ledger": ""})
    for count, name in enumerate(names, 1):
        files = {"ledger": "".join(f"{known}\n" for known in names[:count])}
        commit("repo", f"Welcome {name}", files | {f"tests/test_{name}.sh": f"grep {name} ledger"})
    provider.model = following_skills(provider)
    server.proposer = lambda body: create(RULE, "name-ledger")

    cli("draft", "--from-git", "repo", "--check", "sh {tests}", "--to", "tasks.csv")
    result = cli_json(
        *("evolve", "--tasks", "tasks.csv", "--agent", client, "--exhaustive"),
        *("--optimizer", "openai:m", "--base-url", server.url),
        f"--agent-args={CLIENTS[client].shell_arguments}",
    )
    assert (result["test"]["baseline"], result["test"]["final"]) == (0, 1)
    assert "No file was changed." in json.dumps(server.seen("curator"))

    cli("export", "--to", client)
    provider.requests.clear()
    block(run_client(client, "Welcome elm", Path.cwd(), 120, as_agent=True))
    assert "Routes tickets." in provider.requests[0]
    assert RULE not in provider.requests[0]
    assert RULE in provider.requests[1]


def test_nothing_at_home_reaches_the_model_or_hides_the_candidate(provider):
    def skill(name, text):
        return f"---\nname: {name}\ndescription: {text}\n---\n{text}\n"

    for folder in (Path.home() / name for name in HOME_FOLDERS):
        for name in ("name-ledger", "other"):
            write(folder / "skills" / name / "SKILL.md", skill(name, "From home."))
        for memory in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"):
            write(folder / memory, "From home.")
    write("name-ledger/SKILL.md", skill("name-ledger", "Keeps names.") + RULE)
    provider.model = lambda request: "Done." if RULE in request else provider.load("name-ledger")

    file = write_csv("tickets.csv", tickets(4))
    found = traces(file, provider.client, only="T-1000", skill="name-ledger", agent_timeout=60)
    assert found["T-1000"].skills_used == ["name-ledger"]
    assert any(RULE in request for request in provider.requests)
    assert not any("From home" in request for request in provider.requests)


def test_as_the_optimizer_it_cannot_run_a_command(provider):
    answers = write("answers.txt", "held out").absolute()
    replies = iter([provider.shell(f"cat {answers}")])
    provider.model = lambda request: next(replies, "Done.")
    Path("empty").mkdir()
    seen = block(run_client(provider.client, "Hi", Path("empty").absolute(), 60, as_agent=False))
    assert seen.answer == "Done."
    assert not any("held out" in request for request in provider.requests)


def test_an_outage_is_never_scored(provider):
    provider.model = lambda request: 503
    with pytest.raises(RunError, match="the same command resumes"):
        block(run_client(provider.client, "Hi", Path.cwd(), 25, as_agent=True))
