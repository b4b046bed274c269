import json

import pytest
from conftest import cli, flags
from scripted import prompt_of

from wikiskill.core.errors import InputError
from wikiskill.graders.rubric import Checklist, Scale, read_rubric


@pytest.mark.parametrize(
    ("rubric", "worst", "best"),
    [
        ("Score from 1 to 10", 1, 10),
        ("Rate helpfulness 1-5.", 1, 5),
        ("Rate 1\u20135 stars", 1, 5),
        ("0-100", 0, 100),
        ("Helpfulness, 1 to 7", 1, 7),
        ("Helpfulness (1-5)", 1, 5),
        ("Use a 0-10 scale.", 0, 10),
        ("On a scale of one to ten, how kind is it?", 1, 10),
        ("Give a mark out of 5.", 0, 5),
        ("Kindness, out of 5", 0, 5),
        ("Score /10", 0, 10),
        ("Score between 1 and 4 for politeness", 1, 4),
        ("Score 1 to 10 based on facts and completeness.", 1, 10),
        ("Score 1-10 for correctness", 1, 10),
        ("Rate from 1 (poor) to 5 (excellent).", 1, 5),
        ("Rate from 1 (best) to 5 (worst).", 5, 1),
        ("Score 1 to 6, where 1 is the best.", 6, 1),
        ("Score 0 to 10; lower is better.", 10, 0),
        ("Score from -2 to 2.", -2, 2),
        ("Use a 5-point scale.", 1, 5),
        ("Score it as a percentage.", 0, 100),
        ("Score from 0% to 100%.", 0, 100),
        ("How good is the answer, from 1 to 10?", 1, 10),
        ("Score 1 to 5. A good answer has 2 to 3 sentences.", 1, 5),
        ("Score 1 to 10. Give 1 if wrong and 10 if perfect.", 1, 10),
        ("Score 1 to 10. Give 5 if it is half right.", 1, 10),
        ("Give 2 if right, 1 if partly right, 0 otherwise.", 0, 2),
        ("1 = wrong, 3 = partly right, 5 = right", 1, 5),
        ("- 1: wrong\n- 2: partly right\n- 3: right", 1, 3),
        ("5 - excellent\n3 - fair\n1 - poor", 1, 5),
        ("Score 1-3:\n1. Wrong\n2. Partly right\n3. Right", 1, 3),
        ("1. Poor\n2. Fair\n3. Good\n4. Excellent", 1, 4),
        ("Score 1-10:\n- 1-3: poor\n- 4-7: fair\n- 8-10: good", 1, 10),
        ("- 0-3: poor\n- 4-7: fair\n- 8-10: good", 0, 10),
        ("Score from 1 to 5, considering:\n- tone\n- accuracy", 1, 5),
        ("Score out of 10: 4 points for tone, 6 points for facts.", 0, 10),
        ("Assess accuracy. Use 0 to 100.", 0, 100),
        ("Score 10 for a perfect answer and 0 for a wrong one.", 0, 10),
        ("- Excellent (5): all facts\n- Poor (1): none", 1, 5),
        ("Rate 1-10. 1-3 is poor, 4-7 is fair, 8-10 is great.", 1, 10),
        ("Bewerte von 1 bis 10.", 1, 10),
    ],
)
def test_a_rubrics_own_scale_is_found(rubric, worst, best):
    assert read_rubric(rubric) == Scale(worst, best)


@pytest.mark.parametrize(
    "rubric",
    [
        "",
        "Be kind.",
        "Score from 0 to 1.",
        "Score 0.0-1.0 for tone:\n- polite\n- brief",
        "Score 1 if it is right, 0.5 if partly right, 0 otherwise.",
        "- 1: right\n- 0: wrong",
        "Score 1 if it has 2 to 3 sentences.",
        "Score 1 if the number is between 5 and 10, else 0.",
        "It must give 3 to 5 examples.",
        "The reply should be from 1 to 3 sentences long.",
        "It names at least 4 out of 5 facts.",
        "It says that the rate is 5.",
        "Score 1 only if all hold:\n- polite\n- brief",
        "The answer must give 42.",
        "Should list 3-5 points.",
        "The answer must be a number from 1 to 10.",
        "Score 1 if the number is between 1 and 10.",
        "It covers the years 1990-1995.",
        "For example: 404 means not found.",
    ],
)
def test_other_numbers_are_no_scale(rubric):
    assert read_rubric(rubric) is None


@pytest.mark.parametrize(
    "rubric",
    [
        "Give 5 if it is perfect.",
        "Give a letter grade.",
        "Grade A-F.",
        "Rate it on a scale.",
        "Score tone from 1 to 5 and facts from 1 to 10.",
        "Score 1 to 5. Give 10 if it is perfect.",
        "Give 2 points for tone, 3 points for facts.",
        "- Excellent: all facts\n- Poor: none",
    ],
)
def test_an_unclear_scale_is_refused(rubric):
    with pytest.raises(InputError, match="--rubric"):
        read_rubric(rubric)


@pytest.mark.parametrize(
    ("rubric", "assertions"),
    [
        ("- Is polite\n- Is brief", ("Is polite", "Is brief")),
        ("1. Is polite\n2) Has 2 to 3 sentences", ("Is polite", "Has 2 to 3 sentences")),
        ("The reply:\n* [ ] is polite\n  and warm\n* is brief", ("is polite and warm", "is brief")),
        ("- Gives a rating from 1 to 5\n- Is brief", ("Gives a rating from 1 to 5", "Is brief")),
        (
            "- Says that 2 is even\n- Total: 30 is given",
            ("Says that 2 is even", "Total: 30 is given"),
        ),
        ("One point for each:\n- Correct date\n- Good tone", ("Correct date", "Good tone")),
    ],
)
def test_a_list_of_assertions_is_found(rubric, assertions):
    method = read_rubric(rubric)
    assert isinstance(method, Checklist)
    assert method.assertions == assertions


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize(("mark", "score"), [(1, 0), (4, 0.75), (5, 1)])
def test_marks_are_rescaled(evolve, server, job, small, mark, score):
    ruling = json.dumps({"score": mark, "feedback": "So."})
    server.fault = lambda body: "from 1 (worst) to 5 (best)" in prompt_of(body) and ruling
    judge = {"spec": "openai:m", "base_url": job["base_url"], "small": small}
    result = evolve(grader="judge", judge=judge, rubric="Score from 1 to 5", iterations=0)
    assert result.test.final == score


def test_assertions_are_judged_one_by_one(evolve, server):
    def judge(body):
        if "Rubric: Is polite" in prompt_of(body):
            return json.dumps({"score": 1, "feedback": "Warm."})
        return "Rubric: Is brief" in prompt_of(body) and '{"score": 0, "feedback": "Wordy."}'

    server.fault = judge
    assert evolve(grader="judge", rubric="- Is polite\n- Is brief", iterations=1).test.final == 0.5
    assert "Not met: Is brief (Wordy.)" in prompt_of(server.seen("curator")[0])


def test_an_unclear_scale_is_refused_at_set_up(job):
    arguments = flags(job | {"grader": "judge", "rubric": "Grade A-F."})
    assert "lowest and highest" in " ".join(cli("init", *arguments, code=2).stderr.split())
