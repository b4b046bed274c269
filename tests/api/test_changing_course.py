"""Users change settings, files and skills between runs. No old score or split may mislead."""

import json
from pathlib import Path

import pytest
from conftest import cli, cli_json, flags, git, program, write, write_csv
from scripted import append, finish, rule, tickets

import wikiskill
from wikiskill.core.settings import Settings
from wikiskill.workspace.layout import Workspace


def test_a_project_with_a_settings_file_is_never_committed_to():
    git(".", "init", "-q")
    write("wikiskill.yaml", "seed: 1")
    for command in ("rollback", "compact", "evolve"):
        assert "not a workspace" in cli(command, code=2).stderr
    assert not Path(".wikiskill").exists()


def test_another_job_needs_another_workspace(job):
    cli("init", "a", "--benchmark", "demo")
    cli("init", "b", *flags(job))
    assert "another job" in cli("init", "a", *flags(job), code=2).stderr
    assert "another job" in cli("init", "b", "--benchmark", "demo", code=2).stderr


@pytest.mark.parametrize("bad", [("--model", "gpt4"), ("--strategy", "nope"), ("--agent", "./no")])
def test_init_saves_no_bad_name(job, bad):
    assert bad[1] in cli("init", "--tasks", job["tasks"], *bad, code=2).stderr
    assert not Path("workspace").exists()


def test_held_out_answers_are_not_listed_as_labels(evolve, server):
    evolve(tasks=[row | {"label": row["id"]} for row in tickets()], grader="label", iterations=0)
    assert server.requests[0]["messages"][0]["content"].count("T-1") == 16


def test_a_task_that_leaves_and_returns_keeps_its_split(job):
    cli("init", *flags(job))
    before = {s: {t.id for t in tasks} for s, tasks in Workspace.open(None).splits().items()}
    cli("init", "--limit", 3)
    cli("init", "--limit", 100, "--seed", 5)
    assert {
        s: {t.id for t in tasks} for s, tasks in Workspace.open(None).splits().items()
    } == before


def test_another_input_without_ids_is_refused_after_training(evolve):
    rows = [{"subject": row["id"], "text": row["text"], "label": row["label"]} for row in tickets()]
    evolve(tasks=write_csv("a.csv", rows), iterations=1)
    assert "test split" in cli("evolve", "--input", "subject,text", code=2).stderr


def test_naming_the_starting_skill_again_keeps_what_was_learned(evolve, server):
    write("mine/routing/SKILL.md", rule("crash"))
    server.proposer = lambda body: append(rule("login"))
    evolve(skill="mine", iterations=1)
    assert evolve(skill="mine/routing").validation.best == 0.75
    write("mine/routing/SKILL.md", "Different.")
    with pytest.raises(wikiskill.InputError, match="would replace"):
        evolve(skill="mine/routing/SKILL.md")


def test_a_skill_brought_later_is_not_counted_as_learned(evolve, server):
    server.proposer = lambda body: finish(action="no_action")
    evolve(iterations=1)
    test = evolve(skill=write("routing/SKILL.md", rule("crash"))).test
    assert test.no_skill == 0.25
    assert test.baseline == 0.5
    assert test.final == 0.5
    assert test.gain == 0


def test_a_verdict_lapses_with_its_model(evolve):
    evolve()
    assert cli_json("export", "--to", "before")["verdict"] == "proven"
    cli("init", "--model", "openai:other")
    assert cli_json("export", "--to", "out")["verdict"] == "untested"


def test_rollback_steps_through_a_hand_edit(evolve):
    evolve(iterations=2)
    skill = Path("workspace/skills/routing/SKILL.md")
    skill.write_text(skill.read_text() + "MINE\n")
    evolve(iterations=3)
    for expected in (f"{rule('crash')}\nMINE", rule("crash"), ""):
        cli("rollback")
        assert wikiskill.load_skills() == expected


def test_a_larger_context_clears_overflow_failures(evolve, server):
    server.fault = lambda body: (400, {"error": "exceed_context_size_error"})
    assert evolve(iterations=0).test.final == 0
    server.fault = lambda body: None
    assert evolve(model={"context": 128_000}).test.final == 0.25


def test_a_busy_server_that_mentions_the_context_is_an_outage(evolve, server):
    server.fault = lambda body: (503, {"error": "Too many tokens in the context window, wait"})
    with pytest.raises(wikiskill.RunError, match="HTTP 503"):
        evolve(iterations=0, retries=1)


def test_another_model_inherits_neither_price_nor_key():
    role = {"spec": "openai:a", "price": {"input": 0}, "key_variable": "MY_KEY"}
    settings = Settings().updated({"model": role})
    assert settings.model.price.input == 0
    assert settings.model.key_variable == "MY_KEY"
    assert settings.updated({"model": "openai:b"}).model.price is None
    assert settings.updated({"model": "anthropic:b"}).model.key_variable is None


def test_openais_key_goes_to_openai_alone():
    official = {"base_url": "https://api.openai.com/v1"}
    settings = Settings(model="openai:a", base_url="http://localhost:1", optimizer=official)
    keys = [settings.role(name).key_variable for name in ("model", "optimizer")]
    assert keys == ["MODEL_API_KEY", "OPENAI_API_KEY"]


def test_editing_a_python_agents_helper_is_noticed_and_its_prints_spoil_no_json(job):
    source = (
        "def desk():\n    return {!r}\ndef agent(task, skills):\n    print(1)\n    return desk()"
    )
    for answer, score in (("billing", 0.25), ("junk", 0)):
        write("mine.py", source.format(answer))
        done = cli_json("evolve", *flags(job), "--agent", "mine:agent", "--iterations", 0)
        assert done["test"]["final"] == score


def test_eval_refuses_a_model_that_would_have_no_effect(job):
    cli("init", *flags(job), "--agent", program("a", "print(1)"))
    assert "its own model" in cli("eval", "--model", "openai:other", code=2).stderr


def test_half_an_emoji_is_no_obstacle():
    write("a.json", json.dumps([row | {"text": row["text"] + "\ud83d"} for row in tickets()]))
    assert "16 train" in cli("init", "--tasks", "a.json").stdout
