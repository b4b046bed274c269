"""What the graders that compare an answer with the expected text have in common."""

from collections.abc import Callable

import regex

from wikiskill.core.errors import InputError
from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.graders.stated import final_answer
from wikiskill.util.text import one_line


class TextGrader:
    """The base of the graders that compare an answer's text with the expected one."""

    def judge(self, task: Task, answer: str) -> Grade:
        raise NotImplementedError

    def check(self, task: Task) -> None:
        """Refuse an expected answer that this grader cannot use, before anything is spent."""

    async def grade(self, task: Task, answer: str) -> Grade:
        return self.judge(task, final_answer(answer))


def verdict(passed: bool, task: Task, got: str, kind: str = "") -> Grade:
    if passed:
        return Grade(score=1, feedback="Correct.")
    return Grade(
        score=0, feedback=f"Expected {kind}{one_line(task.answer)!r}, got {one_line(got)!r}."
    )


def check_parses(parse: Callable[[str], object], task: Task, kind: str) -> None:
    try:
        parse(task.answer)
    except (ValueError, regex.error, RecursionError) as error:
        raise InputError(
            f"The answer of task {task.id}, {one_line(task.answer, 60)!r}, is not {kind}: {error}. "
            "Fix it or choose another --grader."
        ) from None
