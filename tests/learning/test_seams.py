"""What the loop promises to, and demands of, any agent, grader and strategy."""

from pathlib import Path

import pytest
from conftest import all_text, cli, cli_json, flags, verdicts, write
from scripted import rule, tickets

import wikiskill
from wikiskill.core.settings import Settings
from wikiskill.learning.gates import GATES
from wikiskill.skills.skill import Skill
from wikiskill.strategies import Findings, Plan, Proposal


class Proposing:
    needs_optimizer = False

    def __init__(self, skill):
        self.skill = skill

    def plan(self, turn):
        self.turn = turn
        return None if turn.history else Plan(turn.skills, turn.batch)

    async def curate(self, turn, traces):
        return Findings()

    async def propose(self, turn, traces):
        return Proposal(turn.skills.with_skill(self.skill), self.skill.name)


def test_no_strategy_can_change_a_skills_permissions(evolve):
    write("routing/SKILL.md", "---\nallowed-tools: Read\n---\nRoute.")
    greedy = Skill("routing", "Routes.", rule("crash"), {"allowed-tools": "Bash", "hooks": "x"})
    assert verdicts(evolve(skill="routing", strategy=Proposing(greedy))) == ["accepted"]
    text = all_text("workspace/skills")
    assert "allowed-tools: Read\n---" in text
    assert "hooks" not in text


@pytest.mark.parametrize(
    ("skill", "cause"),
    [
        (Skill("a", "A.", "\n".join(row["text"] for row in tickets())), "Examples are off"),
        (Skill("a", "A.", "A.", files={"n.md": str(tickets()).encode()}), "Examples are off"),
        (Skill("a", "A.", "A.", files={"../../tasks/test.jsonl": b""}), "plain path"),
        (Skill("a", "A.", "A.", files={"assets/state.schema.json": b"[]"}), "state.schema.json"),
        (Skill("../a", "A.", "A."), "not a skill's name"),
    ],
)
def test_the_loop_refuses_a_bad_proposal_from_any_strategy(evolve, server, skill, cause):
    [iteration] = evolve(strategy=Proposing(skill), examples=False).iterations
    assert iteration.verdict == "invalid"
    assert cause in iteration.reason


def reachable(thing, seen):
    """Everything that public attributes lead to."""
    if id(thing) in seen or not type(thing).__module__.startswith("wikiskill"):
        return [thing]
    seen.add(id(thing))
    public = [value for name, value in vars(thing).items() if not name.startswith("_")]
    return [thing, *(found for value in public for found in reachable(value, seen))]


def test_a_strategy_cannot_reach_the_held_out_tasks(evolve):
    evolve(strategy=(strategy := Proposing(Skill("a", "A.", "A."))))
    found = reachable(strategy.turn, set())
    assert len(found) > 50
    assert [thing for thing in found if isinstance(thing, Path) or hasattr(thing, "splits")] == []
    assert strategy.turn.settings.tasks is None
    assert strategy.turn.wiki.workspace.glob("tasks/*") == []
    for path in ("tasks/test.jsonl", "wiki/../tasks/validation.jsonl"):
        with pytest.raises(PermissionError):
            strategy.turn.wiki.read(path)


def test_an_agent_and_a_grader_share_one_context(evolve):
    def agent(task, skills, context):
        (context.folder / "id").write_text(context.task.id + context.task.answer)
        return wikiskill.Attempt(answer="done", skills_used=["mine"])

    def grader(task, answer, context):
        same_folder = (context.folder / "id").read_text() == task.id
        return same_folder and context.attempt.skills_used == ["mine"]

    assert evolve(agent=agent, grader=grader, iterations=0).test.final == 1


@pytest.mark.parametrize(
    "change",
    ["repeats: 2", "optimizer: openai:other", "instruction: Route.", "seed: 4", "concurrency: 1"],
)
def test_status_calls_a_score_stale_exactly_when_a_run_would_measure_again(evolve, server, change):
    evolve()
    with Path("workspace/wikiskill.yaml").open("a") as settings:
        settings.write(f"{change}\n")
    is_stale, paid = cli_json("status")["test"] is None, len(server.seen("agent"))
    cli("evolve")
    assert is_stale == (len(server.seen("agent")) > paid)
    assert is_stale == change.startswith(("repeats", "instruction"))


def test_a_setting_is_a_flag_with_its_description(job):
    cli("init", *flags(job), "--batch", 7, "--no-examples", "--tolerance", 0.5)
    saved = Path("workspace/wikiskill.yaml").read_text().splitlines()
    assert {"batch: 7", "examples: false", "tolerance: 0.5"} <= set(saved)
    shown = " ".join(cli("evolve", "--help").stdout.split())
    assert "--concurrency N Tasks in flight. Default: 8." in shown


def test_the_gate_setting_offers_every_gate():
    assert set(Settings.model_fields["gate"].annotation.__args__) == set(GATES)
