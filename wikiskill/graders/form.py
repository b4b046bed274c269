"""Tell a right answer in the wrong form from a wrong answer."""

import ast
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import regex

from wikiskill.core.task import Task
from wikiskill.graders.json_match import JsonMatch, differences
from wikiskill.graders.labels import Label
from wikiskill.graders.mentions import Mention, ending
from wikiskill.graders.numerals import quantity
from wikiskill.graders.numeric import Numeric
from wikiskill.graders.stated import final_answer, readings
from wikiskill.graders.text import Contains, Exact, occurrences
from wikiskill.graders.words import UNSPACED, WORD, exact_fold, fold_lines

_ECHOED_WORDS = 4
_ANOTHER_ITEM = regex.compile(r",? (?:and|or) |, \w+(?:,|\.?$)")
_EARLIER_ITEM = regex.compile(r"(?:^|, )\w+, $|\w,? (?:and|or) $")
_MAY_BE_A_CODE = regex.compile(r"^0\d|^\d+\.\d+$")  # 007 is not 7, nor version 1.10 1.1.
_DOUBT = regex.compile(r"(?i)\b(?:could|might|may)(?: also)? be\b|\bor (?:maybe|perhaps)\b")
_STATES_AN_ANSWER = regex.compile(r"(?i)\banswer(?: is|:)")
_LINKS = r"\b(?:is|are|was|were|be|it's|in|at|on|of|to|by|from|for|with|as|but|the|an?|has|have)\b"
_OPENS = ending(rf"(?:{_LINKS}|\b(?:say|think|called|named|gets?)|[^\w\s]|{UNSPACED}) ?")
_GOES_ON = regex.compile(rf" ?(?:{_LINKS}|{UNSPACED})")
_UNREADABLE = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


def right_in_substance(task: Task, reply: str, labels: Sequence[str]) -> bool:
    """Whether a reply gives the expected answer, whatever its form."""
    answer = final_answer(reply)
    if not task.answer.strip() or _is_echo(task, answer):
        return False
    if Exact().judge(task, answer).score:
        return True
    with suppress(ValueError, RecursionError):
        if isinstance(wanted := json.loads(task.answer), dict | list):
            if JsonMatch().judge(task, answer).score:
                return True
            return any(not differences(wanted, value) for value in _rewrapped(answer))
    if labels or regex.fullmatch(r"(?i)yes|no|\(?[a-z]\)?", task.answer):
        return bool(Label(labels).judge(task, answer).score)
    if not _MAY_BE_A_CODE.search(task.answer):
        with suppress(ValueError):
            quantity(task.answer)
            return bool(Numeric(0).judge(task, answer).score)
    if not WORD.search(task.answer):  # "] ]" is a part of the wrong answer "] ] >".
        return False
    if _DOUBT.search(answer) or not Contains().judge(task, answer).score:
        return False
    mentions = list(occurrences(task.answer, fold_lines(answer)))
    if _STATES_AN_ANSWER.search(answer):
        mentions = [mention for mention in mentions if mention.is_answer]
    return any(_is_whole_answer(mention) for mention in mentions)


def _is_whole_answer(mention: Mention[str]) -> bool:
    """It is not a part of a longer name or of a list."""
    if _ANOTHER_ITEM.match(mention.after) or _EARLIER_ITEM.search(mention.before):
        return False
    opens = mention.starts_line or mention.is_bold or _OPENS.match(mention.before)
    is_figure = mention.value[-1].isdigit()  # A unit may follow it.
    return bool(opens and (is_figure or mention.ends_clause or _GOES_ON.match(mention.after)))


def _is_echo(task: Task, answer: str) -> bool:
    """The reply repeats the input or a passage of it, and gives the answer nowhere else."""
    source, said, wanted = (
        " ".join(WORD.findall(exact_fold(text))) for text in (task.input, answer, task.answer)
    )
    if not source or said == wanted or wanted not in source:
        return False
    if source in said:
        return wanted not in said.replace(source, " ")
    return said in source and said.count(" ") - wanted.count(" ") >= _ECHOED_WORDS


def _rewrapped(answer: str) -> Iterator[Any]:
    """The values of a reply that is a Python literal, quoted JSON, or JSON in an envelope."""
    for text in readings(answer):
        for parse in (json.loads, ast.literal_eval):
            with suppress(*_UNREADABLE):
                value = parse(text)
                yield value
                if isinstance(value, str):
                    yield json.loads(value)
                elif isinstance(value, dict) and len(value) == 1:
                    yield from value.values()
                elif isinstance(value, list) and len(value) == 1:
                    yield value[0]
