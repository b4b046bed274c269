"""Which number a reply gives, and whether it is the expected one."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import regex

from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.graders.base import TextGrader, check_parses, verdict
from wikiskill.graders.cues import BECAUSE
from wikiskill.graders.mentions import Mention, are_alternatives, are_listed, between, ending
from wikiskill.graders.numerals import Quantity, quantities, quantity

Number = Mention[Quantity]

_UNIT = r"(?: ?[\p{L}°][\p{L}/^\d]*){0,1}"
_WORDS = r"(?: ?[\p{L}°/'-]++(?:\^\d)?){0,3}"
_OPERATOR = regex.compile(
    rf"{_WORDS}[ )]*(?:[-+\u00d7÷/\u2013]|\b(?:times|plus|minus|divided by)\b)[ (]*"
)
_EQUALS = regex.compile(rf"{_WORDS}[ )]*(?:[=≈]|\bequals\b)[ (]*")
_RANGE = regex.compile(rf"{_UNIT} ?(?:[-~\u2013\u2014]|\.\.|to|through) ?")
_AFTER_UNIT = regex.compile(r"(?: ?(?!(?:or|and|maybe|perhaps|possibly)\b)[\p{L}°]++)?")
_NOT_AN_AMOUNT = ending(
    r"\b(?:step|note|footnote|page|section|figure|table|question|method) #?\[?"
    r"|\bconfidence(?: is|:)? |\bout of |(?:±|\+/-) ?|(?:^|\b(?:is|be|it's) |: )"
    r"(?:(?:more|less|fewer|greater) than |[<>] ?(?<!^> ))"
)
_CONFIDENCE = regex.compile(r" (?:sure|certain|confident)\b")
_AFTER_AN_ITEM = ending(r"\d[,;]? ")
_ITEM_END = regex.compile(r"\W*(?:$|\n)|[,;] (?:\d|or |and )")
_LIST_MARK = regex.compile(r"[.)] \S")
_BRACKETED = ending(r"[(\[][^()\[\]\n]*")
_EXPLAINING = ending(
    r"(?:\d%?(?: \p{L}+){0,3},? (?:because|since)"
    r"|(?:^|\n|[.!] |\b(?:i|to|we can|let me) )(?:double.)?(?:check(?:ed|ing)?|verif\w+))\b"
    r"(?:(?!\b(?:so|therefore)\b|, \p{L}|\. )[^\n])*"
)
_SHORT_CLAUSE = regex.compile(rf"{_UNIT} ?(?:$|[\n.,;!(\u2014\u3002]|- |{BECAUSE})")
_ALONE = regex.compile(rf"{_UNIT}[ .]*(?:\n|$)")
_THEN_EXPLAINED = regex.compile(rf"{_UNIT}(?:\. |,? ?{BECAUSE}| [-\u2013\u2014] \p{{L}})")
_RESULT = ending(r"(?:[=≈]|\b(?:is|are|be|was|total of)) ?")
_COMPARED = regex.compile(rf"{_UNIT} (?:more|less|fewer){_UNIT} than ")
_CIRCUMSTANCE = regex.compile(
    rf"{_WORDS} (?:for|in|after|over|per|across|during|within)(?: (?:the|all|those|these))? "
)


def given_numbers(reply: str) -> list[Number]:
    """The number that a reply gives as its answer: none, or several if it hedges."""
    numbers = _amounts(list(quantities(reply)))
    operands = _operands(numbers)
    offered = [n for n in numbers if not n.is_denied]
    results = [n for n in offered if n.start not in operands]
    if not results or (offered[-1].start in operands and offered[-1].is_answer):
        return offered[-2:] if len(offered) > 1 else []
    chosen = _stated(offered, operands) or _most_prominent(results)
    later = [n for n in results if n.start > chosen.start]
    for number in later:
        if number.is_correction:
            chosen = number
    guesses = [n for n in later if n.start > chosen.start and n.is_second_guess]
    return [chosen, *_rivals(chosen, numbers), *guesses]


def _amounts(numbers: Sequence[Number]) -> list[Number]:
    """Without the numbers of steps, notes and list items."""
    kept = []
    item = 0
    for number in numbers:
        figure = number.value.figure
        if figure in (1, item + 1) and number.starts_line and _LIST_MARK.match(number.after):
            item = int(figure)
            if len(numbers) > 1:
                continue
        if not (_NOT_AN_AMOUNT.match(number.before) or _CONFIDENCE.match(number.after)):
            kept.append(number)
    return kept


def _operands(numbers: Sequence[Number]) -> set[int]:
    starts = set()
    for first, second in pairwise(numbers):
        if _OPERATOR.fullmatch(between(first, second)):
            starts |= {first.start, second.start}
    return starts


def _stated(offered: Sequence[Number], operands: set[int]) -> Number | None:
    """The last number after "Answer:" or the like, or the result of the sum that stands there."""
    places = [place for place, number in enumerate(offered) if number.is_answer]
    if not places:
        return None
    chain = [offered[places[-1]]]
    rest = offered[places[-1] + 1 :]
    for number in rest:
        gap = between(chain[-1], number)
        if not (_OPERATOR.fullmatch(gap) or _EQUALS.fullmatch(gap)):
            break
        chain.append(number)
    stated = ([n for n in chain if n.start not in operands] or chain)[-1]
    # "Answer:" may also open the working.
    opens_working = len(chain) > 1 or not _SHORT_CLAUSE.match(stated.after)
    if opens_working and any(n.is_conclusion or n.before.endswith(("=", "= ")) for n in rest):
        return None
    return stated


def _most_prominent(results: Sequence[Number]) -> Number:
    first = results[0]
    main = [n for n in results if not _BRACKETED.match(n.before)] or results
    main = [n for n in main if not _EXPLAINING.match(n.before)] or main
    last = main[-1]
    if last.starts_line and _ALONE.match(last.after):
        return last
    if bold := [n for n in main if n.is_bold and not n.after.startswith(":")]:
        later = [n for n in main if n.start > bold[-1].start]
        if not any(_RESULT.match(n.before) or n.is_conclusion for n in later):
            return bold[-1]
    is_headline = _ALONE.match(first.after) or _THEN_EXPLAINED.match(first.after)
    if first.starts_reply and is_headline and not (last.is_conclusion or last.is_field):
        return first
    for number in main[-3:-1]:
        is_same_sentence = not regex.search(r"[.=\n]", between(number, last))
        if _RESULT.match(number.before) and _COMPARED.match(number.after) and is_same_sentence:
            return number
    if len(main) > 1 and _CIRCUMSTANCE.fullmatch(between(main[-2], last)):
        earlier = main[-2]
        is_money = earlier.text[earlier.start] == "$" and last.text[last.start] != "$"
        if _RESULT.match(earlier.before) or earlier.starts_reply or is_money:
            return earlier
    return last


def _rivals(chosen: Number, numbers: Sequence[Number]) -> list[Number]:
    """The neighbours with which it forms a choice, a range or a bare list."""
    rivals = []
    for first, second in pairwise(numbers):
        if chosen is not first and chosen is not second:
            continue
        gap = between(first, second)
        joint = _AFTER_UNIT.sub("", gap, count=1)
        opens = first.starts_line or first.is_answer
        is_in_list = opens or _AFTER_AN_ITEM.match(first.before)
        is_list = is_in_list and are_listed(gap) and _ITEM_END.match(second.after)
        is_column = opens and first.ends_line and second.ends_line and not gap.strip(" \n-")
        is_range = _RANGE.fullmatch(gap) and not first.before.endswith("from ")
        is_between = first.before.endswith("between ") and are_listed(joint)
        is_choice = are_alternatives(gap) or are_alternatives(joint)
        # "90 minutes, or 1.5 hours" says one thing twice.
        if is_choice and gap != joint and _unit_of(second) not in ("", _unit_of(first)):
            continue
        if is_list or is_column or is_range or is_between or is_choice:
            rivals.append(second if chosen is first else first)
    return rivals


def _unit_of(number: Number) -> str:
    unit = _AFTER_UNIT.match(number.after)
    return unit[0].strip().removesuffix("s") if unit else ""


@dataclass
class Numeric(TextGrader):
    """Passes an answer whose number is within `tolerance` of the expected one."""

    tolerance: float
    scale_is_unit: bool = False
    """The questions name the scale ("in millions"), so 2.5 million may stand for 2.5."""

    def check(self, task: Task) -> None:
        check_parses(quantity, task, "a number")

    def judge(self, task: Task, answer: str) -> Grade:
        given = given_numbers(answer)
        if not given:
            return verdict(False, task, answer, "the number ")
        expected = quantity(task.answer)
        passed = all(self.agrees(number.value, expected) for number in given)
        if len(given) > 1:
            return verdict(passed, task, answer, "one number only, ")
        return verdict(passed, task, given[0].text[given[0].start : given[0].end])

    def agrees(self, got: Quantity, expected: Quantity) -> bool:
        if self._is_close(got.value, expected.value):
            return True
        if got.scale == 1:  # 25 for 25%.
            is_unit = expected.is_percentage or expected.scale_may_be_unit or self.scale_is_unit
        elif expected.scale != 1:
            is_unit = False
        elif got.is_percentage:  # 25% for 25, but 0.25 is a share already, so not 0.25% for it.
            is_unit = abs(expected.figure) >= 1 or self.scale_is_unit
        else:
            is_unit = got.scale_may_be_unit or self.scale_is_unit
        return is_unit and self._is_close(got.figure, expected.figure)

    def _is_close(self, got: Fraction, expected: Fraction) -> bool:
        error = abs(got - expected)
        if expected.denominator == 1 and (error <= 1e-9 or self.tolerance <= 1e-6):
            return error <= 1e-9
        return error <= Fraction(str(self.tolerance)) * max(abs(got), abs(expected))
