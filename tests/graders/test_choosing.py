import pytest

from wikiskill.core.errors import InputError
from wikiskill.core.task import Task
from wikiskill.graders.choosing import obvious_grader


def chosen(answers):
    return obvious_grader([Task(id=str(n), input="", answer=a) for n, a in enumerate(answers)])


@pytest.mark.parametrize(
    ("answers", "grader"),
    [
        (["1.1", "1.2", "1.10"], "exact"),
        (["1.1", "1.2", "1.10"] * 2, "label"),
        (["007", "7", "8"], "exact"),
        (["02134", "10001"], "exact"),
        (["1,000", "1000", "$2.5", "-3"], "numeric"),
        (["25%", "30%"], "numeric"),
        (["12345678901234567891", "12345678901234567892"], "numeric"),
        (["1", "2"] * 3, "label"),
        (['{"a": 1}', "[true]"], "json"),
        (["Paris", "Mondelez International, Inc.", "from 1986 to 2013"], "exact"),
        (["] ] ) } > ] ] )", ")"], "exact"),
        (["北京", "上海"], "exact"),
    ],
)
def test_the_grader_follows_the_answers(answers, grader):
    assert chosen(answers) == grader


@pytest.mark.parametrize(
    "answers",
    [
        ["Please restart the router.", "We sent a refund."],
        ["the parcel left our depot on Monday and is late", "ok"],
        ["请重新启动路由器然后再试一次。", "我们已经把退款发给您了。"],
    ],
)
def test_prose_is_a_question(answers):
    with pytest.raises(InputError, match=r"--grader judge.*--grader f1"):
        chosen(answers)
