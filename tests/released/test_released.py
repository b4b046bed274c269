"""What release 550c231 promised. `record.py` saved these workspaces and this contract from it."""

import contextlib
import importlib
import json
import sqlite3
import subprocess
from pathlib import Path

import pytest
import record
import typer
from conftest import ROOT, assert_valid_skill, cli, cli_json, flags, git, verdicts, write
from scripted import rule

import wikiskill
from wikiskill.cli import app

HERE = Path(__file__).parent
CONTRACT = json.loads((HERE / "contract.json").read_text())
# Internal tables, which no YAML file or plug-in had a use for.
RETIRED = {"wikiskill.cli.settings": ["FLAGS", "FOR_COMPARISONS"]}


@pytest.fixture
def released(server, monkeypatch):
    """Restores one of the saved workspaces, with its journal, as `workspace`."""
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    monkeypatch.syspath_prepend(HERE / "format1")

    def restore(name):
        git(".", "init", "-q", "-b", "main", "workspace")
        history = (HERE / "format1" / f"{name}.fast-export").read_bytes()
        subprocess.run(
            ["git", "fast-import", "--quiet"], input=history, cwd="workspace", check=True
        )
        git("workspace", "checkout", "-qf", "main")
        Path("workspace/.wikiskill").mkdir()
        with contextlib.closing(sqlite3.connect("workspace/.wikiskill/journal.sqlite")) as journal:
            journal.executescript((HERE / "format1" / f"{name}.journal.sql").read_text())

    return restore


@pytest.mark.parametrize("name", record.WORKSPACES)
def test_a_format_1_workspace_opens_whole_and_exports(released, name):
    released(name)
    status = cli_json("status")
    assert status["tasks"] == {"train": 10, "validation": 7, "test": 7}
    assert [i["verdict"] for i in status["iterations"]] == ["rejected", "accepted"]
    assert (status["patterns"], status["broken_links"]) == (["wrong-desk"], [])
    assert cli_json("why", "crash")["admitted"]["number"] == 2
    # The label grader has been corrected since, so its verdict no longer stands.
    verdict = {"model": "untested", "python": "not_proven"}[name]
    assert cli_json("export", "--to", "out")["verdict"] == verdict
    assert_valid_skill("out/routing")
    assert wikiskill.load_skills("out") == rule("crash")
    assert git("workspace", "status", "--porcelain") == ""


@pytest.mark.parametrize("name", record.WORKSPACES)
def test_it_goes_on_learning_and_pays_for_no_finished_rollout(released, name):
    released(name)
    paid = wikiskill.evolve(iterations=2, progress=False)
    assert paid.rollouts == 41  # As in the saved journal.
    result = wikiskill.evolve(iterations=3, progress=False)
    assert verdicts(result) == ["rejected", "accepted", "accepted"]
    # The third iteration's training is in the journal, so only its validation is new.
    assert result.rollouts == paid.rollouts + 7


def test_a_corrected_grader_scores_the_saved_answers_again_and_says_why(released, server):
    released("model")
    assert "the label grader has been corrected" in cli("status").stdout
    with contextlib.closing(sqlite3.connect("workspace/.wikiskill/journal.sqlite")) as journal:
        # Replies that the release failed, and that are right.
        journal.execute(
            "UPDATE entries SET value = json_set(value, '$.answer', "
            "json_extract(value, '$.expected') || '. It is not about billing or shipping.') "
            "WHERE json_extract(value, '$.expected') = 'accounts'"
        )
        journal.commit()
    done = cli("evolve", "--iterations", 2, "--json")
    assert "The label grader has been corrected" in done.stderr
    [before] = map(json.loads, git("workspace", "show", "HEAD~4:results/test-looks.jsonl").split())
    assert json.loads(done.stdout)["test"]["baseline"] == pytest.approx(before["baseline"] + 2 / 7)
    assert server.requests == []
    assert json.loads(done.stdout)["test"]["looks"] == 1
    assert "corrected" not in cli("evolve").stderr


def test_the_json_fields_keep_their_names_and_types(released):
    released("model")
    for command, fields in record.json_fields("workspace").items():
        assert set(CONTRACT["json"][command]) <= set(fields), command


@pytest.mark.parametrize("command", CONTRACT["flags"])
def test_the_flags_remain(command):
    parameters = typer.main.get_command(app).commands[command].params
    now = {flag for p in parameters for flag in [*p.opts, *p.secondary_opts]}
    assert set(CONTRACT["flags"][command]) <= now


def test_the_public_names_and_the_prompt_files_remain():
    assert set(CONTRACT["all"]) <= set(wikiskill.__all__)
    assert [name for name in CONTRACT["prompts"] if not (ROOT / "prompts" / name).exists()] == []


@pytest.mark.parametrize("module", CONTRACT["paths"])
def test_the_dotted_paths_resolve(module):
    found = importlib.import_module(module)
    missing = [name for name in CONTRACT["paths"][module].split() if not hasattr(found, name)]
    assert missing == RETIRED.get(module, [])


PLUG_INS = """
from wikiskill.attempt_folder import attempt_folder
from wikiskill.environments import Surroundings
from wikiskill.environments.toolbox import Toolbox
from wikiskill.records import Attempt, Grade, Study
from wikiskill.skill import Skill
from wikiskill.strategies import Findings, Plan, Proposal


class Agent:
    def run(self, task, skills):
        (attempt_folder() / "desk").write_text(skills.prompt or "none")
        return Attempt(answer="see the file")


class Grader:
    def grade(self, task, answer):
        return Grade(score=(attempt_folder() / "desk").read_text() == task.answer)


class Strategy:
    def plan(self, turn):
        return None if turn.history else Plan(turn.skills, turn.batch)

    async def curate(self, turn, traces):
        turn.rollouts.progress.note(turn.wiki.read("wiki/index.md"))
        again = await turn.rollouts.training("Again", turn.tasks[:1], turn.skills)
        assert turn.wiki.workspace.trace("none") is None and not turn.wiki.patterns()
        return Findings(memory={"desk": again[0].expected})

    async def propose(self, turn, traces):
        assert isinstance(turn.studies[-1], Study) and turn.settings.seed == 0
        skill = Skill("desk", "One desk.", turn.studies[-1].memory["desk"])
        return Proposal(turn.skills.with_skill(skill), "desk", "Name a desk.")


class World(Toolbox):
    def __init__(self, task, around: Surroundings):
        super().__init__(task.input, [])
        self.works = (around.root / "wikiskill.yaml").exists() and attempt_folder().is_dir()

    async def grade(self, answer):
        return Grade(score=self.works)
"""


def test_plug_ins_written_for_the_release_still_work(job):
    write("old.py", PLUG_INS)
    named = {"agent": "old:Agent", "grader": "old:Grader", "strategy": "old:Strategy"}
    result = cli_json("evolve", *flags(job | named))
    assert (result["test"]["baseline"], result["test"]["final"]) == (0, 0.25)
    world = wikiskill.evolve("world", **job, environment="old:World", iterations=0)
    assert world.test.final == 1


def test_a_benchmark_file_may_name_the_released_paths(job):
    write(
        "old.yaml",
        "about: Old.\nloader: wikiskill.datasets.tables:task_file\noptions: {file: tickets.csv}\n"
        "settings: {grader: 'wikiskill.graders.matching:figure_or_text', "
        "strategy: 'wikiskill.strategies.controls:NoLearning'}",
    )
    del job["tasks"]
    assert "0.25 → 0.25" in cli("evolve", "--benchmark", "old.yaml", *flags(job)).stdout
