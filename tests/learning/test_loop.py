import json
from pathlib import Path

import pytest
import scripted
from conftest import all_text, cli, cli_json, flags, git, verdicts, write, write_csv
from scripted import BROAD, append, calling, completion, create, finish, prompt_of, rule, tickets

import wikiskill


def test_a_broad_skill_is_rejected_and_the_next_proposal_is_shown_that(job, server):
    result = cli_json("evolve", *flags(job))

    assert [i["verdict"] for i in result["iterations"]] == ["rejected", *["accepted"] * 3]
    assert result["validation"] == {"baseline": 0.25, "best": 1.0}
    assert result["test"]["final"] == 1.0
    assert result["test"]["verdict"] == "proven"
    assert result["stopped"] == "perfect"
    assert result["usage"]["calls"] == len(server.requests)
    first, _, second, *_ = map(prompt_of, server.seen("proposer"))
    assert BROAD not in first
    assert BROAD in second
    assert BROAD in Path("workspace/wiki/proposals/001.md").read_text()
    assert BROAD not in all_text("workspace/skills")


def test_git_and_the_commands_tell_the_same_story(evolve):
    evolve(iterations=2)
    subjects = git("workspace", "log", "--reverse", "--format=%s").splitlines()

    assert subjects[2:6] == [
        "Iteration 1: found wrong-desk",
        "Iteration 1: rejected routing (validation ≤0.25, best was 0.25)",
        "Iteration 2: found wrong-desk",
        "Iteration 2: accepted routing (validation 0.50, best was 0.25)",
    ]
    assert [commit["subject"] for commit in cli_json("log")["commits"]] == subjects
    assert f"+{BROAD}" in cli("diff", 1).stdout
    assert f"+{rule('crash')}" in cli("diff").stdout
    status = cli_json("status")
    assert status["validation"]["best"] == 0.5
    assert status["broken_links"] == []
    assert status["orphans"] == []
    assert git("workspace", "status", "--porcelain") == ""


def test_held_out_tasks_and_the_wiki_stay_where_they_belong(evolve, server):
    evolve()
    readable = all_text("workspace/wiki", "workspace/raw", "workspace/skills")
    readable += "".join(map(prompt_of, server.seen("curator") + server.seen("proposer")))
    for split in ("validation", "test"):
        lines = Path(f"workspace/tasks/{split}.jsonl").read_text().splitlines()
        assert len(lines) == 12
        for line in lines:
            assert json.loads(line)["input"] not in readable
    first_training_task = Path("workspace/tasks/train.jsonl").read_text().splitlines()[0]
    assert json.loads(first_training_task)["input"] in readable
    assert "Wrong desk" in readable
    assert not any("Wrong desk" in prompt_of(body) for body in server.seen("agent"))
    assert git("workspace", "log", "--diff-filter=MD", "--format=%h", "--", "raw") == ""
    assert "](../../raw/traces/t-" in Path("workspace/wiki/patterns/wrong-desk.md").read_text()


@pytest.mark.parametrize(
    "path", ["tasks/test.jsonl", "wiki/../tasks/test.jsonl", "../tickets.csv", "wiki/link", "a\0b"]
)
def test_the_proposer_reads_only_its_three_folders(evolve, server, path):
    evolve(iterations=0)
    Path("workspace/wiki/link").symlink_to("../tasks/test.jsonl")
    server.proposer = lambda b: (
        finish(action="no_action") if b["messages"][2:] else calling("read_file", path=path)
    )

    assert verdicts(evolve(iterations=1)) == ["no_action"]
    assert server.seen("proposer")[-1]["messages"][-1]["content"].startswith("Error:")


@pytest.mark.parametrize(
    ("target", "complaint"), [("nowhere", "not found"), ("Think", "ambiguous")]
)
def test_a_bad_anchor_applies_nothing_and_goes_back_to_the_model(evolve, server, target, complaint):
    write("routing/SKILL.md", "Think.\nThink again.")
    edits = [
        {"op": "append", "content": "HALF"},
        {"op": "replace", "target": target, "content": ""},
    ]
    server.proposer = lambda b: (
        append(rule("crash"))
        if complaint in b["messages"][-1]["content"]
        else finish(action="patch", name="routing", edits=edits)
    )

    assert verdicts(evolve(iterations=1, skill="routing")) == ["accepted"]
    assert "HALF" not in all_text("workspace/skills")


def test_a_repeated_candidate_is_not_paid_for_again(evolve, server):
    server.proposer = lambda body: create(BROAD)
    evolve(iterations=1)
    paid = len(server.seen("agent"))

    assert "identical" in evolve(iterations=3).iterations[-1].reason
    assert len(server.seen("agent")) == paid


@pytest.mark.parametrize(
    "reply",
    [
        "I refuse.",
        finish(action="create"),
        completion(calls=[("finish", {"proposal": {"action": "no_action"}})], ending="length"),
    ],
)
def test_an_unusable_proposal_is_invalid_and_the_run_goes_on(evolve, server, reply):
    server.proposer = lambda body: reply
    server.curator = lambda body: '{"create_patterns": ['

    assert verdicts(evolve(iterations=2)) == ["invalid", "invalid"]
    assert "curator's reply could not be used" in Path("workspace/wiki/log.md").read_text()


@pytest.mark.parametrize("native", [(400, {"error": "tools are not supported"}), "Sure!"])
def test_without_native_tools_each_turn_is_json_under_a_schema(evolve, server, native):
    def proposer(body):
        if "tools" in body:
            return native
        assert "anyOf" in body["response_format"]["json_schema"]["schema"]
        call = scripted.proposer(body)["choices"][0]["message"]["tool_calls"][0]["function"]
        return json.dumps({"tool": call["name"], "arguments": json.loads(call["arguments"])})

    server.proposer = proposer
    assert verdicts(evolve(iterations=2)) == ["rejected", "accepted"]
    assert sum("tools" in body for body in server.requests) == 1


def small_optimizer(body):
    prompt = prompt_of(body)
    if prompt.startswith("What are these texts"):
        return json.dumps({"topic": prompt.split("about a ")[1].split()[0]})
    if "tools" in body:
        names = body["tools"][-1]["function"]["parameters"]["properties"]["proposal"]["properties"]
        return finish(action="patch", patterns=names["patterns"]["items"]["enum"])
    topic = body["messages"][-1]["content"].split()[-1]
    return scripted.DESKS[topic] if f"for: {topic}." in prompt else "billing"


@pytest.mark.parametrize("examples", [True, False])
def test_a_small_optimizer_answers_narrow_questions(evolve, server, examples):
    server.agent = small_optimizer
    result = evolve(optimizer={"context": 4096}, examples=examples)

    skill = next(Path("workspace/skills").glob("*/SKILL.md")).read_text()
    assert verdicts(result) == ["accepted"]
    assert result.test.final == 1.0
    assert "- Answer engineering for: crash." in skill
    assert ("Ticket " in skill) == examples
    assert skill.split("---\n\n")[1].strip() in server.requests[-1]["messages"][0]["content"]


def test_a_small_optimizer_adds_no_example_twice_and_keeps_one_layout(evolve, server):
    def follows_lines(body):
        prompt = prompt_of(body)
        if prompt.startswith("What are these texts"):
            return json.dumps({"topic": "something else"})
        if "tools" in body:
            return small_optimizer(body)
        is_crash = body["messages"][-1]["content"].endswith("crash")
        return "engineering" if is_crash and "crash -> " in prompt else "billing"

    server.agent = follows_lines
    result = evolve(tasks=tickets(120), optimizer={"context": 8192}, iterations=5)

    assert verdicts(result) == ["accepted", "no_action", "no_action"]
    assert "as lines" in result.iterations[0].summary
    assert "Pattern missed-engineering:" in cli("why", "crash -> engineering").stdout


def test_what_the_optimizer_reads_is_cut_to_its_context_and_says_so(evolve, server):
    rows = [row | {"text": row["text"] + " padding" * 3000} for row in tickets()]
    evolve(
        tasks=write_csv("long.csv", rows), iterations=1, optimizer={"context": 8192, "small": False}
    )

    assert max(len(prompt_of(body)) for body in server.seen("curator")) < 6144 * 3
    assert "Cut to fit" in Path("workspace/wiki/log.md").read_text()


def test_totals_make_a_repeat_harmless_and_more_goes_on(job, server):
    cli("evolve", *flags(job), "--iterations", 1)
    calls = len(server.requests)
    head = git("workspace", "rev-parse", "HEAD")
    cli("evolve", *flags(job), "--iterations", 1)

    assert len(server.requests) == calls
    assert git("workspace", "rev-parse", "HEAD") == head
    assert len(cli_json("evolve", "--more", 1)["iterations"]) == 2
    later = cli("evolve", "--more", 1).stdout
    assert "look 2 at the test split" in later


def test_it_leaves_an_enclosing_repository_alone(evolve, monkeypatch):
    git(".", "init", "-q")
    monkeypatch.setenv("GIT_INDEX_FILE", str(Path(".git/index").absolute()))
    evolve(iterations=1)

    assert not Path(".git/index").exists()
    assert git(".", "rev-list", "--all") == ""
    assert "not a workspace" in cli("init", ".", "--tasks", "tickets.csv", code=2).stderr


def test_a_clone_is_a_whole_workspace(evolve, server):
    first = evolve(iterations=1)
    Path("elsewhere").mkdir()
    git(".", "clone", "-q", "workspace", "elsewhere/copy")
    before = len(server.seen("agent"))
    again = wikiskill.evolve("elsewhere/copy", progress=False)

    assert again.test == first.test
    assert again.usage == first.usage
    assert len(server.seen("agent")) == before
    assert verdicts(wikiskill.evolve("elsewhere/copy", more=1, progress=False))[-1] == "accepted"


def test_a_hand_edit_is_committed_as_the_users_and_scored_again(evolve, server):
    evolve(iterations=2)
    skill = Path("workspace/skills/routing/SKILL.md")
    skill.write_text(skill.read_text() + rule("parcel") + "\n")

    def edits_meanwhile(body):
        if "MINE" not in skill.read_text():
            skill.write_text(skill.read_text() + "MINE\n")
        return scripted.proposer(body)

    server.proposer = edits_meanwhile
    result = evolve(iterations=3)

    assert result.iterations[-1].best_before == 0.75
    assert result.validation.best == 1.0
    assert "MINE" in skill.read_text()
    assert git("workspace", "log", "--format=%an: %s").count("workspace owner: Hand edit") == 2


def test_no_skill_starting_and_final_scores_are_reported_apart(evolve, server):
    write("mine/routing/SKILL.md", f"---\nname: routing\nowner: me\n---\n{rule('crash')}")
    write("mine/routing/references/desks.md", "Desks.")
    server.proposer = lambda body: append(rule("login"))
    test = evolve(skill="mine", iterations=1).test

    assert test.no_skill == 0.25
    assert test.baseline == 0.5
    assert test.final == 0.75
    assert "owner: me" in Path("workspace/skills/routing/SKILL.md").read_text()
    assert Path("workspace/skills/routing/references/desks.md").exists()


def test_a_changed_task_file_keeps_old_splits_and_measures_again(evolve):
    evolve(iterations=2)
    before = {
        s: set(Path(f"workspace/tasks/{s}.jsonl").read_text().splitlines())
        for s in ("train", "test")
    }
    write_csv(
        "tickets.csv", tickets(40) + [row for row in tickets(120)[40:] if "parcel" in row["text"]]
    )

    # Half of the 12 old validation tasks pass, and none of the 6 new parcel tickets.
    assert evolve(seed=7, iterations=3).iterations[2].best_before == pytest.approx(6 / 18)
    for split, lines in before.items():
        assert lines < set(Path(f"workspace/tasks/{split}.jsonl").read_text().splitlines())


def test_eval_is_a_ci_check_and_saves_no_flag(evolve):
    evolve(iterations=2)
    settings = Path("workspace/wikiskill.yaml").read_text()

    assert (
        cli_json("eval", "--model", "openai:other").items()
        >= {"split": "test", "n": 12, "score": 0.5, "errors": 0}.items()
    )
    assert cli_json("eval", "--split", "validation", "--no-skills")["score"] == 0.25
    cli("eval", "--min-score", 0.5)
    cli("eval", "--min-score", 0.6, code=1)
    assert Path("workspace/wikiskill.yaml").read_text() == settings


def test_early_stops_and_reuse_make_the_same_decisions_as_the_papers_procedure(evolve):
    quick = evolve("a", concurrency=1)
    whole = evolve("b", exhaustive=True)

    assert [(i.verdict, i.best) for i in quick.iterations] == [
        (i.verdict, i.best) for i in whole.iterations
    ]
    assert quick.iterations[0].score_is_bound
    assert not whole.iterations[0].score_is_bound
    race = 5 * 6 + 2 * 6
    training = 16 + 16 + 12  # The third batch rechecks only four of eight passes.
    assert quick.rollouts == 12 + training + race + 9 + 3 * 12
    assert whole.rollouts == 12 + 4 * (16 + 12)


def test_repeats_run_each_held_out_task_again(evolve, server):
    evolve(iterations=0, repeats=3)
    assert len(server.seen("agent")) == 3 * (12 + 12)


def test_futility_gives_up_on_a_harmful_edit_sooner(evolve, server):
    def agent(body):
        ticket = body["messages"][-1]["content"]
        right = int(ticket.split()[1]) % 3 == 0 and BROAD not in prompt_of(body)
        return scripted.DESKS[ticket.split()[-1]] if right else "none"

    server.agent = agent
    server.writer = lambda body: scripted.writing(BROAD)
    many = {
        "tasks": write_csv("many.csv", tickets(300)),
        "iterations": 1,
        "batch": 5,
        "examples": False,
        "concurrency": 1,
    }
    assert evolve("a", futility=True, **many).rollouts < evolve("b", **many).rollouts - 20


def test_a_workspace_can_override_a_prompt(evolve, server):
    write("workspace/prompts/agent/single.j2", "Mine. {{ skills }}")
    evolve(iterations=0)
    assert server.requests[0]["messages"][0]["content"] == "Mine."
    write("workspace/prompts/agent/single.j2", "{{ missing }}")
    with pytest.raises(wikiskill.InputError, match="missing"):
        evolve()
