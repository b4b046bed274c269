"""Choose a grader from the look of the answers, where the user names none."""

import json
from collections.abc import Sequence
from contextlib import suppress

import regex

from wikiskill.core.errors import InputError
from wikiskill.core.task import Task
from wikiskill.graders.numerals import quantity
from wikiskill.graders.words import FULL_STOPS, UNSPACED
from wikiskill.tasks.splits import labels_of
from wikiskill.util.text import one_line

_PROSE_SHARE = 0.25
# Leading zeros, inner spaces and slashes suggest a code, a telephone number or a date.
_AMOUNT = regex.compile(r"[-+\u2212]?\p{Sc}?-?(?!0\d)[\d,.]+(?:[eE][-+]?\d+)? ?%?")
_DECORATION = regex.compile(r"^\+|[,\p{Sc} ]")
_SENTENCE_END = regex.compile(
    rf"(?r)(?:\p{{Ll}}{{2}}|[\p{{Lo}}\p{{M}}])[{FULL_STOPS}!?\uff01\uff1f]"
)


def obvious_grader(tasks: Sequence[Task]) -> str:
    """Raises InputError where no grader is sure to be right."""
    labels = labels_of(tasks)
    answers = [task.answer.strip() for task in tasks]
    if _are_amounts(answers):
        return "label" if 0 < len(labels) <= 5 else "numeric"
    with suppress(ValueError, RecursionError):
        if all(isinstance(json.loads(answer), dict | list) for answer in answers):
            return "json"
    if labels:
        return "label"
    prose = [answer for answer in answers if _is_prose(answer)]
    if prose and len(prose) >= _PROSE_SHARE * len(answers):
        raise InputError(
            f"The answers are long, such as {one_line(prose[0], 60)!r}, and a right reply may use "
            "other words. Choose --grader judge (a model compares the meaning), --grader f1 "
            "(the share of words in common), or --grader exact if the wording must be the same."
        )
    return "exact"


def _are_amounts(answers: Sequence[str]) -> bool:
    """All are numbers, and none is written in two ways, as the versions 1.1 and 1.10 are."""
    if not all(_AMOUNT.fullmatch(answer) for answer in answers):
        return False
    try:
        values = {quantity(answer) for answer in set(answers)}
    except ValueError:
        return False
    spellings = {_DECORATION.sub("", answer).replace("\u2212", "-") for answer in answers}
    return len(values) == len(spellings)


def _is_prose(answer: str) -> bool:
    # About two letters make a word in the scripts that have no spaces.
    words = max(len(regex.findall(r"\p{L}\S*", answer)), len(regex.findall(UNSPACED, answer)) // 2)
    return words >= 7 or (words >= 4 and bool(_SENTENCE_END.match(answer)))
