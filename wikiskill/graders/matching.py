"""The graders that compare an answer with the expected text, under the names that users import."""

from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.graders.base import TextGrader, verdict
from wikiskill.graders.json_match import JsonMatch
from wikiskill.graders.labels import Label
from wikiskill.graders.numerals import number
from wikiskill.graders.numeric import Numeric
from wikiskill.graders.stated import final_answer
from wikiskill.graders.text import Contains, Exact, Regex, TokenF1

__all__ = [
    "Contains",
    "Exact",
    "JsonMatch",
    "Label",
    "Numeric",
    "Regex",
    "TextGrader",
    "TokenF1",
    "figure_or_text",
    "final_answer",
    "number",
    "verdict",
]


def figure_or_text(task: Task, answer: str) -> Grade:
    """For sets whose answers are mostly formatted figures: within 0.1%, or else exact."""
    try:
        number(task.answer)
    except ValueError:
        return Exact().judge(task, final_answer(answer))
    return Numeric(0.001, scale_is_unit=True).judge(task, final_answer(answer))
