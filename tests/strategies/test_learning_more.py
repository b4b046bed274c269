"""What the optimizer sees, what it may try, and where rollouts go."""

import json
import re
from pathlib import Path

import pytest
import scripted
from conftest import cli, cli_json, flags, verdicts, write
from scripted import DESKS, append, calling, create, finish, prompt_of, rule, tickets

import wikiskill
from wikiskill.core.trace import Step, Trace


def briefing(server, position=0):
    openings = [body for body in server.seen("proposer") if len(body["messages"]) == 2]
    return prompt_of(openings[position])


def tasks_of(split):
    lines = Path(f"workspace/tasks/{split}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def copying_agent(body):
    """Follows rules, and examples in the form of a dialogue."""
    system, ticket = (message["content"] for message in body["messages"])
    shown = re.search(rf"a {ticket.split()[-1]}\nassistant\n(\w+)", system)
    return shown[1] if shown else scripted.route(system, ticket)


def writes_once(server, text):
    server.writer = lambda body: scripted.writing(text)


def test_the_first_iteration_takes_examples_in_the_layout_that_the_agent_follows(evolve, server):
    server.agent = copying_agent
    result = evolve(tasks=tickets(120), iterations=1)
    assert (verdicts(result), result.validation.best) == (["accepted"], 1)
    assert wikiskill.load_skills().count("\nassistant\n") == len(tasks_of("train"))
    assert "examples as lines 2 of 6" in Path("workspace/wiki/proposals/001.md").read_text()


def test_the_first_iteration_takes_a_better_one_shot_draft(evolve, server):
    writes_once(server, "\n".join(map(rule, DESKS)))
    result = evolve(controls=True)
    assert [i.summary for i in result.iterations] == [
        "Write the skill once, from the training tasks."
    ]
    assert (result.test.controls["one-shot"].score, result.test.controls["one-shot"].gain) == (1, 0)
    assert sum(prompt_of(body).startswith("Write a skill") for body in server.requests) == 1


def test_the_controls_show_what_the_loop_added(job, server):
    writes_once(server, rule("crash"))
    test = cli_json("evolve", *flags(job), "--controls")["test"]
    scores = {name: (c["score"], c["gain"]) for name, c in test["controls"].items()}
    assert scores == {"few-shot": (0.25, 0.75), "one-shot": (0.5, 0.5)}
    assert test["controls"]["few-shot"]["interval"][0] > 0
    assert test["looks"] == 1
    paid = len(server.requests)
    assert "The one-shot control scores 0.50" in cli("evolve").stdout
    assert len(server.requests) == paid


def test_one_shot_sees_every_training_task_and_no_other(evolve, server):
    writes_once(server, rule("crash"))
    result = evolve(strategy="one-shot")
    assert (verdicts(result), result.test.final) == (["accepted"], 0.5)
    [prompt] = [prompt_of(b) for b in server.requests if "Write a skill" in prompt_of(b)]
    assert prompt.count("input: Ticket") == 16
    assert all(
        f"{task['input']} | answer: {task['answer']}" in prompt for task in tasks_of("train")
    )


def test_the_optimizer_sees_every_failure_the_real_prompt_and_the_last_edits_effect(evolve, server):
    evolve(tasks=tickets(200), iterations=3)
    failures = [task for task in tasks_of("train") if task["answer"] != "billing"]
    assert len(failures) == 60
    for prompt in (prompt_of(server.seen("curator")[0]), briefing(server)):
        for task in failures:
            assert f"{task['input']} | answered: billing | expected: {task['answer']}" in prompt
        assert "## Expected shipping: 20 failed" in prompt
        assert "Answer with exactly one of these labels: accounts" in prompt
        assert "It must name the expected label" in prompt
    assert "It fixed 20: T-" in briefing(server, 2)


def test_the_optimizer_is_told_the_agents_tools_and_a_graders_own_words(evolve, server):
    def grader(task, answer):
        """Only the first word counts."""
        return 0.5

    evolve(environment="documents", grader=grader, iterations=1, limit=3)
    assert "- read(path, offset: integer)" in briefing(server)
    assert "Only the first word counts." in briefing(server)


def test_a_long_trace_is_cut_around_its_error():
    steps = [Step(kind="observation", text=f"line {n} is fine") for n in range(2000)]
    steps[900] = Step(kind="observation", text="KeyError: 'total'")
    trace = Trace(id="t", task="t", input="Sum.", expected="", answer="", score=0, steps=steps)
    shown = trace.render(3000)
    assert len(shown) <= 3000
    assert all(text in shown for text in ("line 0 ", "line 899 ", "KeyError", "line 1999 "))


def test_the_proposer_can_try_a_draft_on_training_tasks_only(evolve, server):
    evolve(iterations=0)
    crash = next(task["id"] for task in tasks_of("train") if task["answer"] == "engineering")
    draft = {"action": "create", "name": "routing", "skill_md": rule("crash")}
    named = [[tasks_of("test")[0]["id"]], [crash], []]
    replies = iter([calling("try_draft", proposal=draft, tasks=ids) for ids in named])
    server.proposer = lambda body: next(replies, finish(**draft))
    assert verdicts(evolve(iterations=1)) == ["accepted"]
    messages = server.seen("proposer")[-1]["messages"]
    held_out, tried, one_too_many = (m["content"] for m in messages if m["role"] == "tool")
    assert "There is no training task" in held_out
    assert re.fullmatch(r"traces/\S+ passed .* answered: engineering \| before: failed.*", tried)
    assert "No trial is left" in one_too_many


def test_candidates_race_on_tasks_that_they_do_not_quote(evolve, server):
    server.proposer = lambda body: finish(action="no_action")
    evolve(iterations=1)
    quoted = [task for task in tasks_of("train") if task["answer"] != "billing"][:8]
    crib = "\n".join(f"{task['input']}: {task['answer']}" for task in quoted)

    def proposer(body):
        if "take this angle" not in prompt_of(body):
            return create(crib)
        return create(
            rule("parcel") + rule("login") if "examples, with" in prompt_of(body) else "No."
        )

    def agent(body):
        system, ticket = (message["content"] for message in body["messages"])
        looked_up = re.search(rf"{ticket}: (\w+)", system)
        return looked_up[1] if looked_up else scripted.agent(body)

    server.proposer, server.agent = proposer, agent
    result = evolve(more=1, candidates=3)
    assert (verdicts(result)[-1], result.validation.best) == ("accepted", 0.75)
    assert len(list(Path("workspace/results/validation").iterdir())) == 2


def test_a_rejection_says_which_edit_fixed_and_which_broke(evolve, server):
    write("routing/SKILL.md", "Route tickets.")
    harmful = "- A refund goes to legal."
    writes_once(server, harmful)

    def agent(body):
        is_misled = harmful in prompt_of(body) and "refund" in body["messages"][-1]["content"]
        return "legal" if is_misled else scripted.agent(body)

    def proposer(body):
        helped = re.search(r"The edit that writes '(.*)' fixed T-.* broke none", prompt_of(body))
        return append(helped[1] if helped else f"{rule('crash')}\n{harmful}")

    server.agent, server.proposer = agent, proposer
    assert verdicts(evolve(skill="routing", iterations=2, examples=False)) == [
        "rejected",
        "accepted",
    ]
    page = Path("workspace/wiki/proposals/001.md").read_text()
    assert "broke 4." in page
    assert f"writes '{harmful}' fixed none and broke T-" in page
    assert wikiskill.load_skills() == f"Route tickets.\n{rule('crash')}"


def test_rollouts_go_to_untried_tasks_and_only_a_sample_of_the_passes(evolve, server):
    write("routing/SKILL.md", rule("crash"))
    server.proposer = lambda body: append(rule("login"))
    evolve(tasks=tickets(200), skill="routing", batch=40, iterations=2)
    first, second = (
        json.loads(line)["memory"]["passed"]
        for line in Path("workspace/results/studies.jsonl").read_text().splitlines()
    )
    before = [first.get(task) for task in second]
    assert [before.count(result) for result in (False, True, None)] == [20, 4, 16]


def test_it_stops_when_no_training_task_fails(evolve, server):
    rows = [
        row | {"split": "train" if "refund" in row["text"] else ["val", "test"][n // 4 % 2]}
        for n, row in enumerate(tickets())
    ]
    result = evolve(tasks=rows)
    assert (result.stopped, verdicts(result)) == ("strategy", ["no_action"])
    assert server.seen("curator") + server.seen("proposer") == []


def test_a_proposer_that_declines_is_not_asked_on_and_on_at_the_cap(evolve, server):
    server.proposer = lambda body: finish(action="no_action")
    result = evolve(tasks=tickets(200), batch=20, max_rollouts=130, iterations=12)
    assert (result.stopped, set(verdicts(result))) == ("budget", {"no_action"})


def test_a_wrong_answer_is_reported_and_not_chased_until_it_is_corrected(evolve, server):
    rows = [
        row | {"split": ["train", "train", "val", "test"][n // 4 % 4]}
        for n, row in enumerate(tickets(64))
    ]
    rows[1]["label"] = "shipping"
    write("routing/SKILL.md", rule("crash"))
    server.proposer = lambda body: append(rule("login"))
    result = evolve(tasks=rows, skill="routing", iterations=1)
    assert list(result.suspect_answers) == ["T-1001"]
    assert "Ticket 1 is" not in briefing(server)
    assert "Check the answer of task T-1001" in cli("evolve").stdout
    rows[1]["label"] = "engineering"
    assert evolve(tasks=rows).suspect_answers == {}


@pytest.mark.parametrize("strategy", ["wikiskill", "few-shot"])
def test_no_skill_passes_the_size_limit_and_the_summary_gives_its_tokens(job, server, strategy):
    server.agent = copying_agent
    server.proposer = lambda b: create(rule("crash") if b["messages"][2:] else "Long. " * 99)
    settings = job | {"strategy": strategy, "max_skill_chars": 300, "iterations": 1}
    summary = cli("evolve", *flags(settings)).stdout
    size = len(wikiskill.load_skills())
    assert 200 < size <= 300
    assert f"add about {round(size / 4)} tokens" in summary


def test_the_first_draft_builds_on_the_one_shot_draft(evolve, server):
    writes_once(server, rule("crash"))
    evolve(iterations=2)
    assert rule("crash") in briefing(server).partition("# A first draft")[2]
    assert "# A first draft" not in briefing(server, 1)


def test_under_a_cap_the_first_batch_is_only_large_enough_to_show_failures(evolve, server):
    evolve(tasks=tickets(200), iterations=1, max_rollouts=500)
    first = json.loads(Path("workspace/results/studies.jsonl").read_text().splitlines()[0])
    assert len(first["traces"]) == 16
    assert all(task["input"] in briefing(server) for task in tasks_of("train"))


def test_the_few_shot_control_gets_the_layout_that_learning_chose(evolve, server):
    def agent(body):
        system, ticket = (message["content"] for message in body["messages"])
        shown = re.search(rf"a {ticket.split()[-1]} -> (\w+)", system)
        return shown[1] if shown else "billing"

    server.agent = agent
    test = evolve(tasks=tickets(120), iterations=1, controls=True).test
    assert (test.final, test.controls["few-shot"].score) == (1, 1)


def start_from_every_training_task(evolve, server, **settings):
    """A skill that quotes them all, for an agent that copies only what is quoted."""
    evolve(iterations=0, **settings)
    crib = "\n".join(f"{task['input']}: {task['answer']}" for task in tasks_of("train"))
    write("workspace/skills/routing/SKILL.md", f"---\nname: routing\ndescription: x\n---\n{crib}")

    def agent(body):
        system, ticket = (message["content"] for message in body["messages"])
        looked_up = re.search(rf"{ticket}: (\w+)", system)
        return looked_up[1] if looked_up else scripted.agent(body)

    server.agent = agent


def test_practice_tasks_find_the_failures_that_quoted_tasks_hide(evolve, server):
    start_from_every_training_task(evolve, server)
    written = [{"input": f"Mine is about a {t}", "answer": desk} for t, desk in DESKS.items()]

    def proposer(body):
        if len(body["messages"]) == 2:
            return calling("try_draft", proposal={"action": "no_action"}, practice_tasks=written)
        failed = re.findall(r"failed .* about a (\w+)", body["messages"][-1]["content"])
        return append("\n".join(map(rule, failed)))

    server.proposer = proposer
    result = evolve(iterations=1, examples=True)
    assert (verdicts(result), result.validation.best) == (["accepted"], 1)
    first = json.loads(Path("workspace/results/studies.jsonl").read_text().splitlines()[0])
    assert (len(first["traces"]), first["train_score"]) == (4, 1)


def test_practice_ends_when_the_proposer_declines_twice(evolve, server):
    start_from_every_training_task(evolve, server)
    server.proposer = lambda body: finish(action="no_action")
    result = evolve(iterations=9)
    assert (result.stopped, verdicts(result)) == ("strategy", ["no_action"] * 2)


def test_a_users_grader_is_never_given_a_task_that_a_model_wrote(evolve, server):
    def grader(task, answer):
        assert task.id.startswith("T-")
        return float(answer == task.answer)

    start_from_every_training_task(evolve, server, grader=grader)
    result = evolve(iterations=2, grader=grader)
    assert (result.stopped, server.seen("proposer")) == ("strategy", [])
