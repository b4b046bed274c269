import asyncio
import time
from pathlib import Path

import pytest
import scripted
from conftest import (
    all_text,
    assert_valid_skill,
    cli,
    flags,
    program,
    write,
    write_csv,
)
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from scripted import route, rule, tickets
from stand_ins import MY_AGENT

import wikiskill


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
