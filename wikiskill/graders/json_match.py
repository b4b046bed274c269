"""Which JSON value a reply gives, and how it differs from the expected one."""

import json
from contextlib import suppress
from typing import Any

from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.graders.base import TextGrader, check_parses
from wikiskill.graders.mentions import Mention, are_alternatives, between
from wikiskill.graders.stated import readings
from wikiskill.util.json_text import json_spans
from wikiskill.util.text import one_line


class JsonMatch(TextGrader):
    """Passes an answer whose JSON equals the expected value, whatever the order of keys."""

    def check(self, task: Task) -> None:
        check_parses(json.loads, task, "JSON")

    def judge(self, task: Task, answer: str) -> Grade:
        wanted = json.loads(task.answer)
        try:
            given = _given(answer, type(wanted))
        except ValueError as error:
            return Grade(score=0, feedback=f"The answer is not JSON: {error}.")
        found = [difference for got in given for difference in differences(wanted, got)]
        if found and len(given) > 1:
            found.insert(0, "The answer offers several values")
        return Grade(score=not found, feedback="; ".join(found[:5]) or "Correct.")


def _given(reply: str, kind: type) -> list[Any]:
    """The value that a reply gives as its answer: several, if it hedges."""
    for text in readings(reply):
        with suppress(ValueError, RecursionError):
            return [json.loads(text, strict=False)]
    spans = json_spans(reply)
    lower = "".join(letter.lower()[0] for letter in reply)  # Of the same length.
    mentions = [Mention(place, lower, span.start, span.end) for place, span in enumerate(spans)]
    offered = [m for m in mentions if not m.is_denied]
    if not offered:
        raise ValueError("no complete JSON object was found")

    def prominence(mention: Mention[int]) -> tuple[bool, ...]:
        value = spans[mention.value].value
        is_footnote = isinstance(value, list) and len(value) == 1 and isinstance(value[0], int)
        stands_alone = mention.starts_line and mention.ends_line
        is_stated = mention.is_answer or mention.is_correction
        return isinstance(value, kind), is_stated, stands_alone, not is_footnote

    chosen = max(reversed(offered), key=prominence)
    given = [chosen]
    for other in offered:
        if abs(other.value - chosen.value) == 1:
            first, second = sorted((chosen, other), key=lambda mention: mention.start)
            if are_alternatives(between(first, second).replace("json", "")):
                given.append(other)
    return [spans[mention.value].value for mention in given]


def differences(wanted: Any, got: Any, path: str = "$") -> list[str]:
    if isinstance(wanted, list) and isinstance(got, list):
        wanted, got = dict(enumerate(wanted)), dict(enumerate(got))
    if isinstance(wanted, dict) and isinstance(got, dict):
        found = [f"{path}.{key} is missing" for key in wanted if key not in got]
        found += [f"{path}.{key} is not expected" for key in got if key not in wanted]
        for key in wanted:
            if key in got:
                found += differences(wanted[key], got[key], f"{path}.{key}")
        return found
    same = wanted == got and isinstance(wanted, bool) == isinstance(got, bool)
    return [] if same else [one_line(f"{path} should be {wanted!r}, not {got!r}")]
