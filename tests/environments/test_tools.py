import os
import shutil
from pathlib import Path

import pytest
from conftest import (
    cli,
    cli_json,
    flags,
    verdicts,
    write_csv,
)
from scripted import calling, create, tickets

from wikiskill.core.errors import RunError
from wikiskill.core.task import Task
from wikiskill.environments import EnvironmentContext
from wikiskill.environments.search import Search
from wikiskill.system.sandbox import Sandbox
from wikiskill.util.concurrency import block

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")


def after_one_call(name, **arguments):
    def agent(body):
        last = body["messages"][-1]
        return (
            calling("finish", answer=last["content"])
            if last["role"] == "tool"
            else calling(name, **arguments)
        )

    return agent


@needs_sandbox
def test_a_sandboxed_command_sees_no_answers_no_keys_and_no_network(
    evolve, server, tmp_path, monkeypatch
):
    monkeypatch.setenv("PRIVATE_NOTE", "do-not-leak")
    port = server.url.split(":")[2].split("/")[0]
    command = (
        f"cat {tmp_path}/tickets.csv {tmp_path}/workspace/tasks/*; env; echo > "
        f"/dev/tcp/127.0.0.1/{port} && echo reached; echo ran"
    )
    server.agent = after_one_call("shell", command=command)

    def outputs(**settings):
        server.requests.clear()
        evolve(str(settings), agent="tools", iterations=0, limit=1, **settings)
        return server.requests[-1]["messages"][-1]["content"]

    confined = outputs(sandbox=True)
    free = outputs(sandbox=False)
    assert "ran" in confined.split()
    for leak in ("shipping", "reached", "do-not-leak"):
        assert leak not in confined
    assert "shipping" in free
    assert "reached" in free.split()


def test_without_a_sandbox_the_tool_agent_refuses(job, bare_path):
    assert "sandbox: false" in cli("evolve", *flags(job), "--agent", "tools", code=2).stderr


@pytest.mark.parametrize("tool", ["read", "search"])
def test_file_tools_stay_in_their_folder(evolve, server, tmp_path, tool):
    server.agent = after_one_call(tool, path=str(tmp_path / "tickets.csv"), pattern="T")
    evolve(environment="documents", iterations=0, limit=1)
    assert "outside your folder" in server.requests[-1]["messages"][-1]["content"]


def test_a_binary_file_is_not_read_into_the_prompt(evolve, server):
    Path("book.xlsx").write_bytes(b"PK\3\4" + bytes(50))
    server.agent = after_one_call("read", path="book.xlsx")
    tasks = write_csv("books.csv", [row | {"file": "book.xlsx"} for row in tickets()])
    evolve(tasks=tasks, environment="documents", iterations=0, limit=1)
    assert "not a text file" in server.requests[-1]["messages"][-1]["content"]


def test_a_step_limit_is_a_failed_task(evolve, server):
    server.agent = lambda body: calling("glob", pattern="*")
    evolve(environment="documents", iterations=0, limit=1, max_steps=3)
    assert list(cli_json("eval")["failures"].values()) == ["the limit of 3 steps was reached"]


@needs_sandbox
def test_the_proposer_may_write_a_script_which_export_points_out(evolve, server):
    script = {"path": "scripts/desk.sh", "content": "#!/bin/sh\necho shipping"}
    escaping = {"path": "scripts/../../../x", "content": ""}
    server.agent = after_one_call("shell", command="skills/routing/scripts/desk.sh")
    server.proposer = lambda body: create(
        "Run it.", files=[script if body["messages"][2:] else escaping]
    )

    assert verdicts(evolve(agent="tools", iterations=1, limit=4)) == ["accepted"]
    assert "review the script scripts/desk.sh" in cli("export", "--to", "out").stderr
    assert os.access("out/routing/scripts/desk.sh", os.X_OK)


def test_a_search_whose_engines_are_blocked_is_no_result_to_score(server):
    server.fault = lambda body: {"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}
    context = EnvironmentContext(Path(), Sandbox(), server.url, None)
    with pytest.raises(RunError, match="CAPTCHA"):
        block(Search(Task(id="1", input="Who?"), context).search("otter"))
