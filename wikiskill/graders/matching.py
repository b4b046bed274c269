"""Graders that compare an answer with the expected text."""

import json
import math
import re
import string
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.util.json_text import find_json
from wikiskill.util.text import fold, label_key, one_line

_NUMBER = re.compile(
    r"(?:(?<![\w.])-)?[$€£]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:[eE][-+]?\d+)?"
)


def final_answer(reply: str) -> str:
    """What is inside the last `<answer>` tag, or else the whole reply."""
    _, opened, rest = reply.rpartition("<answer>")
    return (rest.partition("</answer>")[0] if opened else reply).strip()


def verdict(passed: bool, task: Task, got: str, kind: str = "") -> Grade:
    complaint = f"Expected {kind}{one_line(task.answer)!r}, got {one_line(got)!r}."
    return Grade(score=passed, feedback="Correct." if passed else complaint)


class TextGrader:
    """The base of the graders that compare an answer's text with the expected one."""

    def judge(self, task: Task, answer: str) -> Grade:
        raise NotImplementedError

    def check(self, task: Task) -> None:
        """Refuse an expected answer that this grader cannot use, before anything is spent."""

    async def grade(self, task: Task, answer: str) -> Grade:
        return self.judge(task, final_answer(answer))


class Exact(TextGrader):
    """Passes an answer equal to the expected one, ignoring case, spacing and curly quotes."""

    def judge(self, task: Task, answer: str) -> Grade:
        return verdict(fold(answer) == fold(task.answer), task, answer)


class Contains(TextGrader):
    """Passes an answer that contains the expected text, ignoring case and spacing."""

    def judge(self, task: Task, answer: str) -> Grade:
        return verdict(fold(task.answer) in fold(answer), task, answer, "text containing ")


class Regex(TextGrader):
    """Passes an answer that matches the task's expected answer, read as a regular expression."""

    def check(self, task: Task) -> None:
        _parsed(re.compile, task, "a regular expression")

    def judge(self, task: Task, answer: str) -> Grade:
        return verdict(bool(re.search(task.answer, answer)), task, answer, "a match for ")


@dataclass
class Label(TextGrader):
    """Passes an answer that names the expected label out of `labels`."""

    labels: Sequence[str]

    def judge(self, task: Task, answer: str) -> Grade:
        """The reply may decorate its label or explain it, but not offer several."""
        if label_key(answer) == label_key(task.answer):
            return verdict(True, task, answer)
        known = {_words(label) for label in (*self.labels, task.answer)}
        if label_key(answer) in map(label_key, self.labels):
            return verdict(False, task, answer)
        lines = [line for line in answer.splitlines() if line.strip()] or [""]
        alone = {_words(line.rpartition(":")[2]) for line in (lines[0], lines[-1])} & known
        named = alone or _mentioned(_words(answer), known)
        if len(named) > 1:
            return verdict(False, task, answer, "one label only, ")
        return verdict(named == {_words(task.answer)}, task, answer)


def _words(text: str) -> str:
    return " ".join(
        re.findall(r"(?:(?<!\w)-(?=\d))?[^\W_]+(?:[+#]+|-(?!\w))?", fold(text))
    ) or fold(text)


def _mentioned(text: str, labels: set[str]) -> set[str]:
    found = set()
    text = f" {text} "
    for label in sorted(labels, key=lambda label: (-len(label), label)):
        if f" {label} " in text and len(label) > 1:  # "a" is a word more often than a choice.
            if not re.search(rf" (?:not|non|isn t|no) (?:an? |the )?{re.escape(label)} ", text):
                found.add(label)
            text = text.replace(f" {label} ", " | ")
    return found


def number(text: str) -> float:
    """A whole text as a number. Commas must group thousands: 1,5 is refused, not read as 15."""
    plain = text.strip().replace("\u2212", "-").rstrip("%").strip().lstrip("+")
    if not _NUMBER.fullmatch(plain):
        raise ValueError("write it like 1234.5, with a decimal point")
    return float(re.sub(r"[,$€£]", "", plain))


@dataclass
class Numeric(TextGrader):
    """Passes an answer whose number is within `tolerance` of the expected one."""

    tolerance: float

    def check(self, task: Task) -> None:
        _parsed(number, task, "a number")

    def judge(self, task: Task, answer: str) -> Grade:
        numbers = _NUMBER.findall(answer.replace("\u2212", "-"))
        if not numbers:
            return verdict(False, task, answer, "the number ")
        expected = number(task.answer)
        allowed = 0 if self.tolerance <= 1e-6 and expected.is_integer() else self.tolerance
        close = math.isclose(number(numbers[-1]), expected, rel_tol=allowed, abs_tol=1e-9)
        return verdict(close, task, numbers[-1])


class TokenF1(TextGrader):
    """Scores the F1 overlap between the words of the answer and of the expected one."""

    def judge(self, task: Task, answer: str) -> Grade:
        got, wanted = _tokens(answer), _tokens(task.answer)
        if got == wanted or not wanted or {" ".join(got), " ".join(wanted)} & {"yes", "no"}:
            return verdict(
                got == wanted and bool(wanted or fold(answer) == fold(task.answer)), task, answer
            )
        shared = (Counter(got) & Counter(wanted)).total()
        feedback = f"{verdict(False, task, answer).feedback} {shared} words match."
        return Grade(score=2 * shared / (len(got) + len(wanted)), feedback=feedback)


def _tokens(text: str) -> list[str]:
    words = fold(text).translate(str.maketrans("", "", string.punctuation)).split()
    return [word for word in words if word not in ("a", "an", "the")]


class JsonMatch(TextGrader):
    """Passes an answer whose JSON equals the expected value, whatever the order of keys."""

    def check(self, task: Task) -> None:
        _parsed(json.loads, task, "JSON")

    def judge(self, task: Task, answer: str) -> Grade:
        try:
            got = (
                json.loads(answer)
                if answer[:1] not in "{[" and "{" not in answer and "[" not in answer
                else find_json(answer)
            )
        except ValueError as error:
            return Grade(score=0, feedback=f"The answer is not JSON: {error}.")
        differences = _differences(json.loads(task.answer), got, "$")
        return Grade(score=not differences, feedback="; ".join(differences[:5]) or "Correct.")


def _differences(wanted: Any, got: Any, path: str) -> list[str]:
    if isinstance(wanted, list) and isinstance(got, list):
        wanted, got = dict(enumerate(wanted)), dict(enumerate(got))
    if isinstance(wanted, dict) and isinstance(got, dict):
        return [
            *(f"{path}.{key} is missing" for key in wanted if key not in got),
            *(f"{path}.{key} is not expected" for key in got if key not in wanted),
            *(
                d
                for k in wanted
                if k in got
                for d in _differences(wanted[k], got[k], f"{path}.{k}")
            ),
        ]
    same = wanted == got and isinstance(wanted, bool) == isinstance(got, bool)
    return [] if same else [one_line(f"{path} should be {wanted!r}, not {got!r}")]


def _parsed(parse: Callable[[str], object], task: Task, kind: str) -> None:
    try:
        parse(task.answer)
    except (ValueError, re.error, RecursionError) as error:
        raise InputError(
            f"The answer of task {task.id}, {one_line(task.answer, 60)!r}, is not {kind}: {error}. "
            "Fix it or choose another --grader."
        ) from None


def figure_or_text(task: Task, answer: str) -> Grade:
    """For sets whose answers are mostly formatted figures: within 0.1%, or else exact."""
    try:
        number(task.answer)
    except ValueError:
        return Exact().judge(task, final_answer(answer))
    return Numeric(0.001).judge(task, final_answer(answer))
