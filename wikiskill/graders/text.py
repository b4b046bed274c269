"""Graders for free text: the same text, a part of it, a pattern, or shared words."""

import string
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.graders.base import TextGrader, check_parses, verdict
from wikiskill.graders.cues import MAYBE
from wikiskill.graders.labels import index_with, key_of
from wikiskill.graders.mentions import Mention, ending, hedged
from wikiskill.graders.stated import readings
from wikiskill.graders.words import LETTER, UNSPACED, exact_fold, fold_lines

PATTERN_SECONDS = 2

_LETTER = regex.compile(LETTER)
_OR_ANOTHER = regex.compile(rf"(?:, \w+){{0,9}},? or (?:{MAYBE} )?\w+ ?(?:$|[\n.,?!])")
_ANOTHER_OR = ending(rf"(?:^|[\n:,]|\b(?:is|be|either|it's|maybe)) ?\w+,? or (?:{MAYBE} )?")
_NO_AS_AN_ARTICLE = regex.compile(r" (?:idea|clue|way|one)\b")
_PUNCTUATION = regex.compile(rf"[\p{{P}}{regex.escape(string.punctuation)}]")
_UNSPACED_LETTER = regex.compile(rf"{UNSPACED}\p{{M}}*")


class Exact(TextGrader):
    """Passes an answer equal to the expected one, apart from case, spacing and markup."""

    def judge(self, task: Task, answer: str) -> Grade:
        expected = exact_fold(task.answer)
        return verdict(any(exact_fold(text) == expected for text in readings(answer)), task, answer)


@dataclass
class Contains(TextGrader):
    """Passes an answer that has the expected text as whole words, not denied or among others."""

    labels: Sequence[str] = ()
    """The answers that repeat in the task set."""

    def judge(self, task: Task, answer: str) -> Grade:
        text = fold_lines(answer)
        found = [m for m in occurrences(task.answer, text) if not (m.is_denied or _has_rival(m))]
        if found and self.labels and not self._singles_out(task.answer, text, found):
            return verdict(False, task, answer, "one answer only, ")
        return verdict(bool(found) or not task.answer.strip(), task, answer, "text containing ")

    def _singles_out(self, expected: str, text: str, found: Sequence[Mention[str]]) -> bool:
        index, key = index_with(self.labels, expected), key_of(expected)
        mentions = index.mentions(text)
        if all(mention.value == key for mention in mentions):
            return True
        given = index.given(text)
        if len(given) == 1:
            return key in given
        hedges = hedged(mentions)
        names_many = len(given) >= min(3, len(index.keys))
        return not names_many and any(mention.start not in hedges for mention in found)


def occurrences(expected: str, text: str) -> Iterator[Mention[str]]:
    """Where the folded `text` has the expected text, other than inside a word or a number."""
    wanted = exact_fold(expected)
    if not wanted:
        return
    one_line = text.replace("\n", " ")
    start = one_line.find(wanted)
    while start >= 0:
        end = start + len(wanted)
        if _stands_apart(wanted, text[max(start - 2, 0) : start], text[end : end + 6]):
            yield Mention(wanted, text, start, end)
        start = one_line.find(wanted, start + 1)
    if "\n\n" in text and " " in wanted:  # The expected text may span a blank line.
        yield from occurrences(expected, " ".join(text.split()))


def _stands_apart(wanted: str, before: str, after: str) -> bool:
    if wanted[0].isdigit() and regex.search(r"(?:\d[.,/]|(?<!\w)[-.])$", before):
        return False
    if _LETTER.match(wanted[0]) and _LETTER.match(before[-1:]):
        return False
    if wanted[-1].isdigit():  # A unit may follow, and zeros after the point change nothing.
        return not regex.match(r"\d|[,/^]\d|\.0*[1-9]", after)
    if wanted == "no" and _NO_AS_AN_ARTICLE.match(after):
        return False
    if len(wanted) > 3:
        after = regex.sub(r"^(?:e?s|e?d|ing)\b", "", after)
    if _LETTER.match(wanted[-1]):
        return not (_LETTER.match(after) or after.startswith(("++", "#")))
    return not regex.match(r"\p{M}", after)


def _has_rival(mention: Mention[str]) -> bool:
    return bool(_OR_ANOTHER.match(mention.after) or _ANOTHER_OR.match(mention.before))


class Regex(TextGrader):
    """Passes an answer that matches the task's expected answer, read as a regular expression."""

    def check(self, task: Task) -> None:
        check_parses(regex.compile, task, "a regular expression")

    def judge(self, task: Task, answer: str) -> Grade:
        try:
            found = regex.search(task.answer, answer, timeout=PATTERN_SECONDS)
        except TimeoutError:
            return Grade(
                score=0,
                feedback=f"The pattern passed its time limit of {PATTERN_SECONDS} seconds on this "
                "answer. Rewrite it without a repeat inside a repeat.",
            )
        return verdict(bool(found), task, answer, "a match for ")


class TokenF1(TextGrader):
    """Scores the F1 overlap between the words of the answer and of the expected one."""

    def judge(self, task: Task, answer: str) -> Grade:
        grades = (_overlap(task, text) for text in readings(answer))
        return max(grades, key=lambda grade: grade.score)


def _overlap(task: Task, answer: str) -> Grade:
    got, wanted = _tokens(answer), _tokens(task.answer)
    if not wanted:
        return verdict(exact_fold(answer) == exact_fold(task.answer), task, answer)
    if got == wanted or {" ".join(got), " ".join(wanted)} & {"yes", "no"}:
        return verdict(got == wanted, task, answer)
    shared = (Counter(got) & Counter(wanted)).total()
    feedback = f"{verdict(False, task, answer).feedback} {shared} words match."
    return Grade(score=2 * shared / (len(got) + len(wanted)), feedback=feedback)


def _tokens(text: str) -> list[str]:
    words = _UNSPACED_LETTER.sub(r" \g<0> ", _PUNCTUATION.sub("", exact_fold(text))).split()
    return [word for word in words if word not in ("a", "an", "the")]
