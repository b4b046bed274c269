"""A score is reused for as long as its experiment stays the same, and no longer."""

from pathlib import Path

import pytest
import scripted
from conftest import cli, cli_json, flags, git, write
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from stand_ins import MY_AGENT

import wikiskill


def claims():
    cli("report")
    return (
        cli_json("export", "--to", "out")["verdict"] == "proven",
        "Proven" in cli("status").stdout,
        "Proven:" in Path("workspace/report.html").read_text(),
    )


@pytest.mark.parametrize("edited", ["ag.sh", "lib/route.py"])
def test_editing_a_command_agent_withdraws_the_claim_until_it_is_restored(job, edited):
    write("lib/route.py", MY_AGENT)
    write("ag.sh", 'python3 -S "$(dirname "$0")/lib/route.py"')
    cli("evolve", *flags(job), "--agent", "sh ag.sh")
    assert claims() == (True, True, True)
    original = Path(edited).read_text()
    write(edited, "echo b")
    assert claims() == (False, False, False)
    assert edited in cli("status").stdout
    write(edited, original)
    assert claims() == (True, True, True)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("wikiskill.yaml", "model: {spec: 'openai:m', temperature: 1}"),
        ("wikiskill.yaml", "model: {spec: 'openai:m', base_url: 'http://localhost:1'}"),
        ("prompts/agent/single.j2", "Another prompt. {{ skills }}"),
    ],
)
def test_another_model_or_prompt_withdraws_the_claim(evolve, path, text):
    evolve()
    if path.endswith(".yaml"):
        text += "\ngrader: label"
    write(f"workspace/{path}", text)
    assert claims() == (False, False, False)
    assert "model or prompt changed" in cli("status").stdout
    cli("init")
    assert "Proven" not in Path("workspace/README.md").read_text()


def test_editing_the_task_file_withdraws_the_claim_until_it_is_read_again(evolve):
    evolve()
    write("tickets.csv", Path("tickets.csv").read_text() + "\n\n")
    assert claims() == (False, False, False)
    assert "task file changed" in cli("status").stdout
    cli("init")
    assert claims() == (True, True, True)


def test_a_script_inside_a_quoted_command_counts(evolve):
    script = write("ag.sh", "echo billing").absolute()
    assert evolve(agent=f"sh -c 'sh {script}'", iterations=0).test.final == 0.25
    write("ag.sh", "echo legal")
    assert evolve().test.final == 0


def test_a_clone_far_from_its_agent_keeps_the_claim(job):
    cli("evolve", "-w", "first", *flags(job), "--agent", f"python3 -S {write('a.py', MY_AGENT)}")
    git(".", "clone", "-q", "first", "workspace")
    Path("a.py").unlink()
    assert claims() == (True, True, True)


CONFIG, DESKS, INDEX, CALLS = {"reply": "billing", "calls": 0}, ["billing"], 0, []


class Desk:
    def __init__(self):
        self.options = {"reply": "billing"}

    def reply(self, task, skills):
        return self.options["reply"]


DESK = Desk()


def from_dict(task, skills):
    CONFIG["calls"] += 1
    CALLS.append(task)
    return CONFIG["reply"]


@pytest.mark.parametrize(
    ("agent", "change"),
    [
        (from_dict, lambda patch: patch.setitem(CONFIG, "reply", "legal")),
        (
            lambda t, s: "".join(d for d in DESKS),
            lambda patch: patch.setitem(globals(), "DESKS", ["x"]),
        ),
        (
            lambda t, s: ["billing", "legal"][INDEX],
            lambda patch: patch.setitem(globals(), "INDEX", 1),
        ),
        (DESK.reply, lambda patch: patch.setitem(DESK.options, "reply", "legal")),
        (lambda t, s: scripted.DESKS["refund"], lambda p: p.setitem(scripted.DESKS, "refund", "x")),
    ],
)
def test_a_python_agents_variables_count_but_not_its_own_counters(
    evolve, monkeypatch, agent, change
):
    first = evolve(agent=agent, iterations=0)
    assert first.test.final == 0.25
    assert evolve(agent=agent).usage == first.usage
    change(monkeypatch)
    assert wikiskill.evaluate(agent=agent).score == 0


@pytest.mark.parametrize(
    ("command", "edited", "passing", "failing"),
    [
        ("awk -f check.awk", "check.awk", "END { exit 0 }", "END { exit 1 }"),
        ("grep -qf patterns.txt", "patterns.txt", "billing", "nothing"),
        ("python3 -BS check.py", "rules/limits.py", "CODE = 0", "CODE = 1"),
    ],
)
def test_editing_what_a_grader_command_reads_is_noticed(job, command, edited, passing, failing):
    write("check.py", "from rules import limits\nraise SystemExit(limits.CODE)")
    write(edited, passing)
    cli("evolve", *flags(job), "--grader", f"command:{command}", "--iterations", 0)
    assert cli_json("eval")["score"] == 1
    write(edited, failing)
    assert f"the grader (../{edited}) changed" in cli("eval").stderr
    assert cli_json("eval")["score"] == 0


def test_a_log_that_the_agent_writes_is_no_change(evolve):
    write("ag.sh", 'echo >> "$1"; echo billing')
    write("calls.txt", "")
    first = evolve(agent="sh ag.sh calls.txt", iterations=0)
    assert cli_json("status")["test"]["final"] == 0.25
    assert evolve().usage == first.usage


def test_editing_a_runnables_prompt_is_noticed(evolve):
    def chain(desk):
        prompt = ChatPromptTemplate([("system", desk + " {skills}"), ("human", "{ticket}")])
        return prompt | RunnableLambda(lambda value: value.messages[0].content.split()[0])

    first = evolve(agent=chain("billing"), iterations=0)
    assert first.test.final == 0.25
    assert evolve(agent=chain("billing")).usage == first.usage
    assert evolve(agent=chain("legal")).test.final == 0
