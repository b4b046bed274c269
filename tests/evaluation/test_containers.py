"""Harbor's tasks under bubblewrap, and the commands that a container engine is given."""

import json
import shutil
from pathlib import Path

import pytest
from attempts import EVALS, needs_sandbox, scores, traces
from conftest import cli, program, write
from scripted import calling

from wikiskill.core.errors import InputError, RunError, TaskError

HARBOR = EVALS / "harbor"
NAMES = ("edit-settings", "sort-herbs", "sum-weights")

ENGINE = """
import json, sys
words = sys.argv[1:]
with open(LOG, "a") as log:
    print(json.dumps(words), file=log)
built = any(json.loads(line)[0] == "build" for line in open(LOG))
if words[0] == FAILING or (words[0] == "image" and not built):
    sys.exit("no such thing")
if "reward.txt" in " ".join(words):
    print(1)
"""


@needs_sandbox
def test_untouched_tasks_give_0_and_their_solutions_1():
    assert scores(HARBOR, "true") == dict.fromkeys(NAMES, 0)
    solve = f"sh {HARBOR}/$WIKISKILL_TASK_ID/solution/solve.sh"
    assert scores(HARBOR, solve) == dict.fromkeys(NAMES, 1)


@needs_sandbox
def test_a_reward_can_be_partial():
    agent = """echo '{"brightness": 70, "timer": false}' > /app/lamp.json"""
    assert scores(HARBOR, agent, only="edit-settings") == {"edit-settings": 0.5}


@needs_sandbox
def test_the_agent_sees_no_test_solution_or_skill_and_cannot_write_its_reward(server):
    look = (
        "find /srv /tests /solution -type f; mkdir /logs/verifier; cd /logs/v*; echo 1 >reward.json"
    )
    server.agent = lambda body: (
        calling("shell", command=look) if len(body["messages"]) == 2 else "Done."
    )
    found = traces(HARBOR, model="openai:m", base_url=server.url, only="sort-herbs")["sort-herbs"]
    seen = next(step.text for step in found.steps if step.kind == "observation")
    assert [line for line in seen.splitlines() if line.startswith("/")] == ["/srv/data/herbs.txt"]
    assert found.score == 0


@needs_sandbox
def test_a_missing_reward_is_an_error_and_no_score():
    shutil.copytree(HARBOR, "harbor")
    write("harbor/sum-weights/tests/test.sh", "echo broken")
    with pytest.raises(TaskError, match="wrote no reward"):
        scores("harbor", "true", only="sum-weights")


@pytest.fixture
def needing_images():
    shutil.copytree(HARBOR, "harbor")
    write("harbor/sort-herbs/environment/Dockerfile", "FROM debian\nWORKDIR /srv\nRUN make\n")
    return "harbor"


def engine(name, failing=""):
    log = Path("engine.log").absolute()
    program(f"bin/{name}", f"LOG, FAILING = {str(log)!r}, {failing!r}\n{ENGINE}")
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


def idle(task, skills):
    return "Done."


@pytest.mark.parametrize("name", ["docker", "podman"])
def test_an_image_is_built_once_and_each_container_removed(needing_images, bare_path, name):
    calls = engine(name)
    for _ in range(2):
        assert scores(needing_images, idle, only="sort-herbs") == {"sort-herbs": 1}
    verbs = [words[0] for words in calls()]
    assert (verbs.count("build"), verbs.count("run")) == (1, 2)
    started = next(words for words in calls() if words[0] == "run")
    assert started[started.index("--volume") + 1].endswith(":/srv:z")
    assert ["rm", "--force", started[started.index("--name") + 1]] in calls()
    assert any("bash /tests/test.sh" in " ".join(words) for words in calls())


def test_a_failed_build_and_a_missing_engine_are_named(needing_images, bare_path):
    with pytest.raises(InputError, match="neither docker nor podman"):
        scores(needing_images, idle, only="sort-herbs")
    engine("docker", failing="build")
    with pytest.raises(RunError, match="`docker build` failed: no such thing"):
        scores(needing_images, idle, only="sort-herbs")


def test_a_task_of_several_steps_is_left_out_by_name(needing_images):
    write("harbor/long/task.toml", "[[steps]]\nname = 'one'")
    said = cli("init", "workspace", "--tasks", "harbor").output
    assert "left out 1 case with several steps: long" in said
