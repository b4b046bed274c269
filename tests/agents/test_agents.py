import asyncio
import json
import os
import shutil
import time
from pathlib import Path

import pytest
import scripted
from conftest import (
    all_text,
    assert_valid_skill,
    cli,
    cli_json,
    flags,
    program,
    verdicts,
    write,
    write_csv,
)
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from scripted import calling, create, prompt_of, route, rule, tickets
from stand_ins import MY_AGENT, STAND_INS, install

import wikiskill

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")


def test_from_an_excel_file_and_an_agent_to_an_installed_skill(server):
    rows = "".join(f"{row['id']};{row['text']};{row['label']}\r\n" for row in tickets(120))
    Path("tickets.csv").write_bytes(
        f"Tickets 2026;;\r\n;;\r\nID;Ticket;Team\r\n{rows}".encode("utf-8-sig")
    )
    agent = program("my-agent", MY_AGENT)

    done = cli(
        "evolve",
        "--tasks",
        "tickets.csv",
        "--agent",
        agent,
        "--optimizer",
        "openai:m",
        "--base-url",
        server.url,
    )
    assert "Proven" in done.stdout
    assert "wikiskill export --to claude" in done.stdout
    cli("export", "--to", "claude")
    assert_valid_skill(".claude/skills/routing")
    assert rule("parcel") in all_text(".claude")


def test_a_long_prompt_arrives_intact(evolve):
    text = 'a "quoted" $(line) é\n\n\t`b`\\\n' * 1500 + "end"
    rows = [{"input": f"{n} {text}", "answer": f"{n} {text}"} for n in range(3)]
    result = evolve(
        tasks=rows, agent="cat", grader=lambda task, answer: answer == task.answer, iterations=0
    )
    assert len(text) > 40_000
    assert result.test.final == 1.0


def test_a_failing_agent_stops_the_run_before_any_learning(job, server):
    agent = program("a", "print('Not logged in'); raise SystemExit(1)")
    assert "Not logged in" in cli("evolve", *flags(job), "--agent", agent, code=1).stderr
    assert [scripted.role_of(body) for body in server.requests] == ["check"]
    assert not Path("workspace/raw").exists()


def test_parallel_attempts_never_share_a_folder_and_get_their_files(evolve):
    log = Path("log").absolute()
    rows = [row | {"file": write(f"in/{row['id']}/note.txt", row["label"])} for row in tickets(16)]
    source = f"""
import os, time
assert os.listdir() == ["note.txt"]
open("mine", "w")
open({str(log)!r}, "a").write(os.getcwd() + "\\n")
while len(open({str(log)!r}).readlines()) < 4:
    time.sleep(0.01)
print(open("note.txt").read())
"""
    result = evolve(
        tasks=write_csv("f.csv", rows),
        agent=program("a", source),
        concurrency=4,
        iterations=0,
        agent_timeout=60,
    )
    folders = log.read_text().split()
    assert result.test.final == 1.0
    assert len(folders) == 10  # Five validation tasks and five test tasks.
    assert len(set(folders)) == 10


def test_the_time_limit_ends_the_whole_process_group(evolve, tmp_path):
    result = evolve(
        tasks=tickets(3),
        agent=f"sleep 300 & echo $! >> {tmp_path}/pids; wait",
        agent_timeout=1,
        iterations=0,
    )
    assert result.test.failures == 1
    time.sleep(0.2)
    pids = Path("pids").read_text().split()
    assert len(pids) == 2  # One validation task and one test task.
    for pid in pids:
        status = Path(f"/proc/{pid}/status")
        assert not status.exists() or "zombie" in status.read_text()


async def async_agent(task, skills):
    return route(skills, task)


CHAIN = ChatPromptTemplate([("system", "{skills}"), ("human", "{ticket}")]) | RunnableLambda(
    lambda prompt: route(*(message.content for message in prompt.messages))
)


@pytest.mark.parametrize("agent", [lambda task, skills: route(skills, task), async_agent, CHAIN])
def test_python_agents_work_inside_a_running_loop_as_in_a_notebook(evolve, agent):
    async def cell():
        return evolve(agent=agent, tasks=tickets())

    assert asyncio.run(cell()).test.final == 1.0
    assert route(wikiskill.load_skills(), "a crash") == "engineering"


@pytest.fixture
def stand_in(monkeypatch):
    """The only programs on PATH are ours, git and env, so no real client can start."""

    Path("bin").mkdir()
    for tool in ("git", "env"):
        Path("bin", tool).symlink_to(shutil.which(tool))
    monkeypatch.setenv("PATH", str(Path("bin").absolute()))
    return install


@pytest.mark.parametrize("client", STAND_INS)
def test_a_client_finds_the_candidate_in_its_own_skills_folder(job, server, stand_in, client):
    write("routing/SKILL.md", rule("crash"))
    job |= {"agent": client, "skill": "routing", "limit": 4, "iterations": 1}
    assert "Cannot start" in cli("evolve", *flags(job), code=2).stderr
    stand_in(client, "answer = 'Please log in'", failed=True)
    assert "Please log in" in cli("evolve", code=1).stderr

    stand_in(client)
    done = cli("evolve", "--json")
    test = json.loads(done.stdout)["test"]
    assert test["no_skill"] == 0.25
    assert test["baseline"] == 0.5
    assert "Skills used: routing" in prompt_of(server.seen("curator")[0])
    assert "never loaded" not in done.stderr
    stand_in(client, loads=False)
    assert "never loaded" in cli("evolve", "-w", "second", *flags(job)).stderr


def test_a_client_can_be_the_optimizer(job, stand_in):
    proposal = {"action": "create", "name": "routing", "skill_md": rule("crash")}
    replies = {
        "curator": {"update_index": "", "append_log": "Seen."},
        "proposer": {"tool": "finish", "arguments": {"proposal": proposal}},
    }
    stand_in(
        "claude",
        f"answer = next((json.dumps(r) for k, r in {replies}.items() if 'You are the ' + k in "
        "ticket), 'OK')",
    )
    result = cli_json("evolve", *flags(job), "--optimizer", "claude", "--iterations", 1)
    assert result["iterations"][0]["verdict"] == "accepted"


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


def test_without_a_sandbox_the_tool_agent_refuses(job, stand_in):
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
