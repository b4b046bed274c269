import json
from pathlib import Path

import pytest
from conftest import cli, cli_json, flags, program, write, write_csv
from scripted import prompt_of, tickets

import wikiskill
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.graders.registry import TEXT_GRADERS
from wikiskill.util.concurrency import block


@pytest.mark.parametrize(
    ("grader", "expected", "answer", "score"),
    [
        ("exact", "Paris", "So <answer> paris </answer>", 1),
        ("exact", "Paris", "not Paris", 0),
        ("exact", "] ]", ") )", 0),
        ("label", "card", "**Label:** Card.", 1),
        ("label", "card", "card_lost", 0),
        ("label", "card_lost", "This is card lost, I think", 1),
        ("label", "card", "card or loan", 0),
        ("label", "card", "It is not card", 0),
        ("label", "1", "Sentiment: -1.", 0),
        ("label", "A", "**A-**", 0),
        ("label", "card", "non-card", 0),
        ("contains", "ris", "Paris", 0),
        ("regex", r"^\d+$", "12a", 0),
        ("numeric", "1,200", "3 times 400 is $1200.00.", 1),
        ("numeric", "5", "-5", 0),
        ("numeric", "10000001", "10000002", 0),
        ("f1", "the red fox", "a fox", 2 / 3),
        ("f1", "yes", "yes indeed", 0),
        ("json", '{"a": [1], "b": 2}', '```json\n{"b": 2, "a": [1]}\n```', 1),
        ("json", '{"a": 1}', '{"a": true}', 0),
        ("json", '{"a": 1}', '{"b": {"a": 1}, ', 0),
    ],
)
def test_text_graders(grader, expected, answer, score):
    made = TEXT_GRADERS[grader](Settings(), ["card", "card_lost", "loan"])
    grade = block(made.grade(Task(id="t", input="", answer=expected), answer))
    assert grade.score == pytest.approx(score)


@pytest.mark.parametrize("grader", ["exact", "contains", "regex", "label", "f1"])
def test_feedback_on_a_wrong_answer_names_both_answers(grader):
    made = TEXT_GRADERS[grader](Settings(), ["card", "loan"])
    grade = block(made.grade(Task(id="t", input="", answer="card"), "loan"))
    assert grade.score == 0
    assert "card" in grade.feedback
    assert "loan" in grade.feedback


def test_an_ambiguous_number_is_refused_before_spending():
    rows = [row | {"label": "1,5"} for row in tickets()]
    assert (
        "decimal point"
        in cli("init", "--tasks", write_csv("a.csv", rows), "--grader", "numeric", code=2).stderr
    )


def test_a_judges_feedback_reaches_the_curator(evolve, server):
    ruling = json.dumps({"score": 0.5, "feedback": "Too curt."})
    server.fault = lambda body: "Rubric: Be kind." in prompt_of(body) and ruling
    assert evolve(grader="judge", rubric="Be kind.", iterations=1).test.final == 0.5
    assert "Too curt." in prompt_of(server.seen("curator")[0])


def test_a_command_grades_in_the_folder_where_the_agent_worked(job):
    write("check.sh", 'cmp made.txt "$WIKISKILL_EXPECTED"')
    job |= {"agent": "printf shipping > made.txt", "grader": "sh check.sh", "iterations": 0}
    assert cli_json("evolve", *flags(job))["test"]["final"] == 0.25


@pytest.mark.parametrize(
    "source",
    [
        "raise KeyError('bug')",
        "raise SystemExit(2)",
        "from os import nope",
        """print('{"score": 7}')""",
    ],
)
def test_a_crashing_command_is_an_error_not_a_zero(job, source):
    assert (
        "grader command crashed"
        in cli("evolve", *flags(job), "--grader", program("g", source), code=1).stderr
    )
    assert not Path("workspace/results/validation").exists()


def test_a_function_grades_and_editing_it_is_noticed(job, evolve):
    write("mine.py", "def grade(task, answer):\n    return 0.5, 'Half.'")
    assert evolve(grader="mine:grade", iterations=0).test.final == 0.5
    write("mine.py", "def grade(task, answer):\n    return 0.125, 'An eighth.'")
    assert evolve().test.final == 0.125
    with pytest.raises(wikiskill.RunError, match="ZeroDivisionError"):
        evolve(grader=lambda task, answer: 1 / 0)
