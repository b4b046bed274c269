"""Checks on a text. Each gives its claim in words, and whether it holds."""

import json
import re
from collections.abc import Callable
from typing import Any

import regex

from wikiskill.core.checks import Check
from wikiskill.core.errors import RunError
from wikiskill.core.task import Task
from wikiskill.graders.stated import readings
from wikiskill.graders.text import PATTERN_SECONDS, Exact
from wikiskill.util.json_text import json_spans
from wikiskill.util.text import one_line

Claim = tuple[str, bool]
_LETTERS = re.compile(r"\(?[A-Z]\)?(?:(?:\s*[,&]\s*|\s+)(?:and )?\(?[A-Z]\)?)*\.?")
_LETTER_WITH_TEXT = re.compile(r"\(?([A-Z])[).:] [^\n]*")


def _comparison(verb: str, holds: Callable[[str, str], bool]) -> Callable[[Check, str], Claim]:
    def compare(check: Check, text: str) -> Claim:
        values = check.values
        if check.ignore_case:
            text, values = text.lower(), [value.lower() for value in values]
        if check.kind == "contains-all":
            return f"{verb} {_listed(check, 'and')}", all(holds(text, value) for value in values)
        return f"{verb} {_listed(check, 'or')}", any(holds(text, value) for value in values)

    return compare


def _listed(check: Check, joint: str) -> str:
    return f" {joint} ".join(repr(one_line(value)) for value in check.values)


def matches(check: Check, text: str) -> Claim:
    pattern = check.values[0]
    try:
        count = len(regex.findall(pattern, text, timeout=PATTERN_SECONDS))
    except TimeoutError:
        raise RunError(
            f"The pattern {one_line(pattern)!r} passed its time limit of {PATTERN_SECONDS} "
            "seconds. Rewrite it without a repeat inside a repeat."
        ) from None
    return f"match {one_line(pattern)!r}{check.how_often}", check.allows(count)


def is_json(check: Check, text: str) -> Claim:
    try:
        json.loads(text, parse_constant=_refuse)
    except (ValueError, RecursionError):
        return "be JSON", False
    return "be JSON", True


def equals_json(check: Check, text: str) -> Claim:
    claim = f"be the JSON {one_line(check.values[0])}"
    if not is_json(check, text)[1]:
        return claim, False
    return claim, _comparable(json.loads(text)) == _comparable(json.loads(check.values[0]))


def _comparable(value: Any) -> Any:
    """To Python, true is 1."""
    if isinstance(value, dict):
        return {key: _comparable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_comparable(item) for item in value]
    return isinstance(value, bool), value


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def contains_json(check: Check, text: str) -> Claim:
    try:
        return "contain JSON", bool(json_spans(text))
    except ValueError:
        return "contain JSON", False


def is_answer(check: Check, text: str) -> Claim:
    """As the `exact` grader has it: apart from case, spacing and markup."""
    grades = (Exact().judge(Task(id="", input="", answer=value), text) for value in check.values)
    return f"be {_listed(check, 'or')}", any(grade.score for grade in grades)


def picks(check: Check, text: str) -> Claim:
    claim = f"pick {' and '.join(check.values)}, and nothing else"
    for reading in readings(text):
        if _LETTERS.fullmatch(reading):
            return claim, set(re.findall("[A-Z]", reading)) == set(check.values)
        lines = [_LETTER_WITH_TEXT.fullmatch(line.strip()) for line in reading.splitlines()]
        if lines and all(lines):
            letters = re.findall(r"(?<![^\s(,])([A-Z])\)|^\(?([A-Z])[.:]", reading, re.MULTILINE)
            return claim, {"".join(groups) for groups in letters} == set(check.values)
    return claim, False


KINDS: dict[str, Callable[[Check, str], Claim]] = {
    "equals": _comparison("be", str.__eq__),
    "equals-json": equals_json,
    "contains": _comparison("contain", str.__contains__),
    "contains-all": _comparison("contain", str.__contains__),
    "starts-with": _comparison("start with", str.startswith),
    "regex": matches,
    "is-json": is_json,
    "contains-json": contains_json,
    "answer": is_answer,
    "choices": picks,
}
