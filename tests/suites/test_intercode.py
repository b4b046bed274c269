"""InterCode's rewards, and its three formats as benchmarks."""

import json
import shlex

import pytest
from attempts import EVALS, needs_sandbox, scores, traces
from conftest import cli_json, flags
from scripted import calling, prompt_of

from wikiskill.tasks.formats.sql_dump import databases_in

pytestmark = needs_sandbox
FOLDER = EVALS / "intercode"


def gold(kind):
    rows = json.loads((FOLDER / kind / "tasks.json").read_text())
    return {row["query"]: row["gold"] for row in rows}


def score_of(kind, question, agent):
    found = traces(FOLDER / kind / "tasks.json", agent).values()
    return next(round(trace.score, 2) for trace in found if question in trace.input)


def test_each_gold_command_gets_the_full_reward_and_idling_does_not():
    arms = [f"{shlex.quote(query)}) {command};;" for query, command in gold("bash").items()]
    agent = f'case "$(cat)" in {" ".join(arms)} esac'
    assert set(scores(FOLDER / "bash/tasks.json", agent).values()) == {1}
    assert max(scores(FOLDER / "bash/tasks.json", "true").values()) < 0.8


def test_a_needless_change_costs_part_of_the_reward():
    assert score_of("bash", "second line", "echo hoe; touch stray") == 0.72


@pytest.mark.parametrize(
    ("query", "reward"),
    [
        ("SELECT DISTINCT kind FROM tree", 1),
        ("SELECT kind FROM tree WHERE id = 1", 0.5),
        ("DROP TABLE tree", 0),
    ],
)
def test_rows_earn_their_overlap(query, reward):
    assert score_of("sql", "Which kinds", lambda task, skills: query) == reward


def test_a_mysql_dump_loads_by_database():
    dump = (
        "USE `Pets`;\nCREATE TABLE `cat` (\n  `name` varchar(9) NOT NULL,\n  PRIMARY KEY (`name`)\n"
        ") ENGINE=InnoDB;\nLOCK TABLES `cat` WRITE;\nINSERT INTO `cat` VALUES ('O\\'Malley;');"
    )
    assert b"O'Malley;" in databases_in(dump, "all")["pets"]


@pytest.mark.parametrize("agent", ["tools", "state"])
@pytest.mark.parametrize("kind", ["ctf", "bash", "sql"])
def test_both_agents_can_pass_each_benchmark(server, kind, agent):
    def solve(body):
        prompt = prompt_of(body)
        answer = next(text for query, text in gold(kind).items() if query in prompt)
        tool, arguments = "finish", {"answer": answer}
        if kind == "bash":
            tool, arguments = "shell", {"command": answer}
            if len(body["messages"]) > 2 or '"ran"' in body["messages"][-1]["content"]:
                tool, arguments = "finish", {"answer": ""}
        if agent == "tools":
            return calling(tool, **arguments)
        action = {"tool": tool, "arguments": arguments}
        return json.dumps({"state_patch": {"goal": "ran"}, "action": action})

    server.agent = solve
    job = {"benchmark": f"intercode-{kind}", "data": FOLDER / kind, "agent": agent}
    cli_json("init", "workspace", *flags(job), "--model", "openai:m", "--base-url", server.url)
    assert cli_json("eval", "--split", "train")["score"] == 1
