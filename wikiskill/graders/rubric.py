"""Read how a rubric wants answers marked: from 0 to 1, on its own scale, or point by point."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from wikiskill.core.errors import InputError

_N = r"(?<![\w.])-?\d{1,4}(?:\.\d+)?"
_VERB = (
    r"\b(?:scor(?:e[sd]?|ing)|rat(?:e[sd]?|ing)|grad(?:e[sd]?|ing)|marks?|scale|award|assign"
    r"|(?<!(?:must|should|to|not) )give)"
)
_POINTS = r"(?:points?|pts|stars?|marks?)\b"
# A number after "if" or "has" is about the answer, as in "Score 1 if it has 2 to 3 parts".
_SCORING = rf"(?<={_VERB}\b(?:(?!\b(?:if|when|unless|has|have|is|are)\b)[^.\n]){{0,80}})"
# A plural follows a count, as in "3 to 5 short examples".
_NOT_A_COUNT = (
    rf"(?!\d|\.\d| (?!{_POINTS}|(?:means|for|on|by|to|in|of|where|with|and|if)\b)"
    r"(?:[a-z]+ )?(?!this)[a-z]{2,}[^\Wsu]s\b)"
)
_SPAN = (
    rf"(?P<low>{_N})%?(?: ?\([^()\n]{{1,40}}\))? ?"
    r"(?:to|through|-|\u2013|\u2014|\.\.\.?|(?<=between \S+ )and|bis|à|a|al|до|到) ?"
    r"\+?(?P<high>-?\d{1,4}(?:\.\d+)?)"
)
_RANGE = regex.compile(
    rf"(?:{_SCORING}|(?<=^|\()"
    r"|(?<=\b(?:escala|échelle|skala|notez|nota|puntúa|bewerte|оцени)\b[^.\n]{0,30})"
    rf"|(?<=^[\w ]{{1,30}}[:,] (?:from )?)){_SPAN}{_NOT_A_COUNT}"
    rf"|{_SPAN}(?=[ -](?:scale|rating|score|likert)|分)"
)
# With no word about scoring nearby, a range counts only if it is no demand on the answer.
_LOOSE_RANGE = regex.compile(
    r"(?<!\b(?:must|should|if|lists?|names?|contains?)\b[^.\n]{0,60})"
    rf"(?<!\b(?:is|are|has|have) (?:from |between )?){_SPAN}"
    rf"(?=[.,;:?)]?(?:\s|$)){_NOT_A_COUNT}"
)
_TOP = regex.compile(
    rf"(?:(?:{_SCORING}|(?<=^|, |\()|(?<=\btotal\b.{{0,12}}))(?:out of |(?<!\b0)/ ?)"
    rf"|{_SCORING}(?:up to|max(?:imum)?(?: of)?) "
    rf"|\bmax(?:imum)? (?:score|mark|points)(?: is|:)? |\btotal(?: of|:)? (?=\d+ {_POINTS}))"
    rf"(?P<high>\d{{1,4}}){_NOT_A_COUNT}"
)
_USUAL_SCALES = {(0, 1), (0, 5), (1, 5), (0, 10), (1, 10)}
_POINT_SCALE = regex.compile(r"\b(\d{1,3})[ -](?:point|star) (?:likert )?(?:scale|rating)")
_MARK = regex.compile(
    rf"(?:(?<=^|\n|[,;.:(] ?)[-*•| ]*(?:score )?(?P<mark>{_N})"
    r"(?:[-\u2013](?P<mark>\d+))?\**"
    rf"(?: {_POINTS})?(?: ?[=:|]| [-\u2013\u2014] | \("
    r"| (?:if|when|for|means|is|otherwise)\b)(?!\d)"
    rf"|(?:{_VERB}|\belse|\botherwise,?)(?: it)?(?: an?| of)? (?P<mark>{_N})(?: {_POINTS})?"
    rf"(?= (?:if|only|when|for|otherwise|unless)\b|[.,;:]?(?:\s*$|\n)|[.,;:] )"
    rf"|\((?P<mark>{_N})\)\**:"
    rf"|\b(?:and|or) (?P<mark>{_N}) (?:if|when|for|otherwise|is (?:the )?(?:best|worst))\b)"
)
_GOOD = r"(?:best|excellent|perfect|highest quality|very good|outstanding|fully correct)"
_BAD = r"(?:worst|very poor|poor|terrible|bad|useless|wrong)"
_ITEM = regex.compile(r"[ \t]*(?:[-*+•]|\(?\d+[.)]) +(?:\[[ x]\] )?(?P<text>\S.*)")
_ABOUT_MARKS = regex.compile(
    rf"(?i)^\W*(?:\d|(?:score|rate|grade|award|assign|give \d)\b)|\d {_POINTS}\W*$"
    r"|\(\d+(?: ?- ?\d+)?\)\W*(?::|$)|[,:] (?:score|give) \d"
)
_QUALITY = regex.compile(
    r"(?i)\W*(?:very |mostly |partly |partially |completely |fully )?(?:excellent|perfect"
    r"|great|good|fair|average|okay|ok|adequate|acceptable|poor|bad|terrible|wrong|incorrect"
    r"|correct|right|pass|fail)\W*?(?:$|[:,(=]| [-\u2013\u2014] | if\b)"
)
_UNCLEAR = regex.compile(
    rf"\bletter grade|{_VERB}\b[^.\n]{{0,30}}\ba ?(?:to|-|\u2013) ?[def]\b|\blikert\b"
    rf"|\b(?:on an?|the usual|a numeric) (?:\w+ )?scale\b|\b(?:in|give|award) (?:points|stars)\b"
)
_ADDS_UP = regex.compile(rf"\d {_POINTS} (?:for|each|per)\b|\(\d+ {_POINTS}\)")


@dataclass(frozen=True)
class Scale:
    """A rubric's own marks. The best may be the lower number."""

    worst: float
    best: float

    def share(self, mark: float) -> float:
        return abs((mark - self.worst) / (self.best - self.worst))

    @property
    def marks(self) -> list[float]:
        """The whole marks; on a long scale, about a hundred of them."""
        low, high = sorted((self.worst, self.best))
        step = max(int(high - low) // 100, 1)
        return sorted({*range(int(low) + 1, int(high), step), low, high})


@dataclass(frozen=True)
class Checklist:
    """Assertions that are judged one by one."""

    preamble: str
    assertions: tuple[str, ...]


def read_rubric(rubric: str) -> Scale | Checklist | None:
    """None stands for one score from 0 to 1. A scale that is unclear is refused."""
    checklist = _checklist(rubric)
    text = rubric
    if checklist:  # A number inside an assertion is about the answer.
        about_marks = filter(_ABOUT_MARKS.search, checklist.assertions)
        text = "\n".join([checklist.preamble, *about_marks])
    text = _in_digits(text.strip().lower())
    marks = {_mark(mark) for found in _MARK.finditer(text) for mark in found.captures("mark")}
    marks = {mark for mark in marks if mark <= 100}
    if limits := _limits(text, marks):
        low, high = limits
        if _is_reversed(text, low, high):
            return Scale(high, low)
        return None if limits == (0, 1) else Scale(low, high)
    if any(mark < 0 or mark > 1 for mark in marks) or _UNCLEAR.search(text):
        raise _refusal("does not say what its lowest and highest marks are")
    if checklist and all(_QUALITY.match(item) for item in checklist.assertions):
        return _numbered_grades(rubric, checklist.assertions)
    if checklist and not marks and _ADDS_UP.search(text):
        raise _refusal("gives points but no total")
    is_point_each = regex.search(r"\b(?:each|per)\b", text) and marks <= {0, 1}
    return checklist if not marks or is_point_each else None


def _numbered_grades(rubric: str, grades: Sequence[str]) -> Scale:
    if regex.search(r"(?m)^\s*1[.)] ", rubric):
        if regex.search(_BAD, grades[0].lower()):
            return Scale(1, len(grades))
        if regex.search(_BAD, grades[-1].lower()):
            return Scale(len(grades), 1)
    raise _refusal("lists grades but gives them no marks")


def _limits(text: str, marks: set[float]) -> tuple[float, float] | None:
    ranges = set()
    marks = set(marks)
    for found in list(_RANGE.finditer(text)) or _LOOSE_RANGE.finditer(text):
        low, high = sorted((_mark(found["low"]), _mark(found["high"])))
        if found.re is _LOOSE_RANGE and (low not in (0, 1) or high < 3):
            continue
        if regex.match(r" ?(?:[=:] *\w|if\b|when\b)", text[found.end() :]):
            marks |= {low, high}  # One band of the scale, or the scale that heads its marks.
        ranges.add((low, high))
    if totals := {_mark(found["high"]) for found in _TOP.finditer(text)}:
        top = max(totals)
        whole = [limits for limits in ranges if limits[1] == top and limits[0] <= 1]
        lowest = 1 if marks >= {1, top} and 0 not in marks and not _ADDS_UP.search(text) else 0
        if any(high > top for _, high in ranges) or (len(totals) > 1 and "total" not in text):
            raise _refusal("has more than one scale")
        ranges = set(whole) or {(lowest, top)}
    scales = {limits for limits in ranges if not marks >= set(limits)}
    if len(scales) > 1:
        widest = (min(low for low, _ in scales), max(high for _, high in scales))
        # The others are bands of the widest, unless one is a usual scale itself.
        if widest not in scales or (scales - {widest}) & _USUAL_SCALES:
            raise _refusal("has more than one scale")
        scales = {widest}
    if scales:
        low, high = scales.pop()
        if low == high or any(not low <= mark <= high for mark in marks):
            raise _refusal(f"has marks that do not fit its scale of {low:g} to {high:g}")
        return low, high
    if len(marks) > 1 and (min(marks) < 0 or max(marks) > 1):
        if _ADDS_UP.search(text) and 0 not in marks and not ranges:
            raise _refusal("gives points but no total")
        if min(marks) > 1 and not ranges:
            raise _refusal("does not say what its lowest mark is")
        return min(marks), max(marks)
    if points := _POINT_SCALE.search(text):
        top = int(points[1])
        return (1 if 1 < top < 100 else 0), top
    if regex.search(rf"{_SCORING}\bas a percentage\b|\bpercentage score\b", text):
        return 0, 100
    return (0, 1) if ranges else None


def _is_reversed(text: str, low: float, high: float) -> bool:
    means = r"\** ?(?:is|being|means|=|:|-|\() ?(?:the )?"
    return bool(
        regex.search(r"\blower(?: \w+)? (?:is|are) better", text)
        or regex.search(rf"(?<![\d.-]|to ){low:g}{means}{_GOOD}", text)
        or regex.search(rf"(?<![\d.]){high:g}{means}{_BAD}\b(?!.*{_GOOD})", text)
    )


def _checklist(rubric: str) -> Checklist | None:
    preamble: list[str] = []
    assertions: list[str] = []
    indent = 0
    for line in filter(str.strip, rubric.splitlines()):
        depth = len(line) - len(line.lstrip())
        item = _ITEM.fullmatch(line.rstrip())
        if assertions and depth > indent:  # A wrapped line, or a point under the last one.
            assertions[-1] += f" {line.strip()}"
        elif item:
            indent = depth
            assertions.append(item["text"])
        else:
            preamble.append(line.strip())
    return Checklist("\n".join(preamble), tuple(assertions)) if len(assertions) > 1 else None


def _in_digits(text: str) -> str:
    words = {"zero": "0", "one": "1", "three": "3", "four": "4", "five": "5", "ten": "10"}
    return regex.sub(r"\b\L<words>\b", lambda word: words[word[0]], text, words=list(words))


def _mark(text: str) -> float:
    mark = float(text)
    return int(mark) if mark.is_integer() else mark


def _refusal(fault: str) -> InputError:
    return InputError(
        f'The rubric {fault}. Name one scale in --rubric, such as "Score from 1 (worst) to 5 '
        '(best)", or write it as a list of assertions, one on each line after "- ".'
    )
