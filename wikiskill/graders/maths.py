"""Mathematical equality of LaTeX answers, by math-verify."""

import importlib.util
import re
import threading

from wikiskill.core.errors import missing_extra
from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.graders.base import TextGrader, verdict


class Maths(TextGrader):
    """Passes an answer that math-verify finds equivalent to the expected one."""

    def check(self, task: Task) -> None:
        if not importlib.util.find_spec("math_verify"):
            raise missing_extra("The math grader", "math")

    def judge(self, task: Task, answer: str) -> Grade:
        from math_verify import parse, verify

        # Its time limits use signals, which only the main thread may set.
        limit = 5 if threading.current_thread() is threading.main_thread() else None
        marked = answer if re.search(r"\\boxed|(?<!\\)\$", answer) else f"\\boxed{{{answer}}}"
        wanted, got = (
            parse(text, parsing_timeout=limit) for text in (f"\\boxed{{{task.answer}}}", marked)
        )
        return verdict(verify(wanted, got, timeout_seconds=limit), task, answer)
