"""A possible answer inside a reply, and what the words around it say of it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Generic, TypeVar

import regex

from wikiskill.graders.cues import (
    AND,
    ANSWER,
    BECAUSE,
    CORRECTION,
    FIELD,
    FILLER,
    IS,
    MAYBE,
    NOT,
    NOT_AFTER,
    NOT_MEANT,
    OR,
    REFUSAL,
    THEREFORE,
)

Value = TypeVar("Value", bound=Hashable)

# Only this many characters on each side are read, which keeps grading linear.
_WINDOW = 100
_MARKUP = regex.compile(
    r"""\\(?:text|textbf|mathrm|mathbf)\b|\\[()\[\]]|</?[a-z]{1,6}>|(?:```|~~~)[a-z]*(?=\n)"""
    r"""|[*_`"«»「」{}\p{Sc}]|(?<!\p{L})'|'(?!\p{L})"""
)
_SPACES = regex.compile(r" {2,}")


def ending(pattern: str) -> regex.Pattern[str]:
    """A pattern whose `match` is tried at the end of a text."""
    return regex.compile(f"(?r){pattern}")


_LEAD = rf"(?:[ (\[]*{FILLER}){{0,5}}[ (\[]*"
_STATES = rf"(?: to (?:the|this|your) \w+| here| final)? ?(?:{IS} ?:?|[:=\n]| [-\u2013\u2014])\s*"
_ANSWERED = ending(
    rf"(?:{NOT_MEANT}{ANSWER}{_STATES}"
    rf"|\\boxed ?|(?:^|\n)#### ?){_LEAD}"
)
_FIELD = ending(rf"{FIELD}{_STATES}{_LEAD}")
_DENIED = ending(
    rf"{NOT}-?{_LEAD}"
    r"|(?:\bnot|n't) (?:think|believe)(?: (?!(?:but|so|because|and)\b)[\w']+){1,6} "
)
_DENIED_AFTER = regex.compile(rf"\)? ?{NOT_AFTER}")
_CONDITION = ending(rf"\b(?:whether|if) (?:(?:the|this|it) \w+ )?{_LEAD}")
_REFUSED = ending(rf"{REFUSAL}(?:(?!\bbut\b)[^.,;:!?\n]){{0,60}}")
_WITHDRAWN = regex.compile(rf"\? ?i(?:'m| am| have)? {REFUSAL}")
_CORRECTED = ending(rf"{CORRECTION}(?:[ ,:.!\u2014-]*no\b)?[ ,:.!\u2014-]*{_LEAD}")
_CONCLUDED = ending(rf"(?:{THEREFORE},?|\b(?:i choose|i pick|go with|i'd say|i would say)){_LEAD}")
_DOUBTED = ending(rf"(?:{MAYBE}|(?:^|[.,;?\n(]) ?or\b),?{_LEAD}")
_LINE_START = ending(r"(?:^|\n)[ #>(\[|•\p{So}-]*")
_LINE_END = regex.compile(r"[^\w\n]*(?:\n|$)")
_CLAUSE_END = regex.compile(
    rf" ?(?:$|[\n.,;:!?()\[\]|\u2013\u2014\u3001\u3002\u0964\u060c]|- |{BECAUSE}|です|입니다|है)"
)
_ALTERNATIVE = regex.compile(
    rf"[\s,;?()\[\]]*(?:(?:{OR}|{MAYBE}|and/or)[\s,(\[]*(?:{FILLER}[ (\[]*){{0,3}}){{1,3}}"
)
_NEXT_ITEM = regex.compile(rf" ?(?:{OR}|{AND})")
_LISTED = regex.compile(rf"[ )\]]*(?:[,;+\u3001\u060c]? ?{AND}|[,;+\u3001\u060c])?[ (\[]*")


@dataclass
class Mention(Generic[Value]):
    """One place where a folded reply names a label, a number or another possible answer."""

    value: Value
    text: str
    """The whole reply."""
    start: int
    end: int

    @cached_property
    def before(self) -> str:
        return plain(self.text[max(self.start - _WINDOW, 0) : self.start])

    @cached_property
    def after(self) -> str:
        return plain(self.text[self.end : self.end + _WINDOW])

    @property
    def is_denied(self) -> bool:
        """It is negated, struck out, or only a part of a refusal."""
        return bool(
            _DENIED.match(self.before)
            or _DENIED_AFTER.match(self.after)
            or _REFUSED.match(self.before)
            or _WITHDRAWN.match(self.after)
            or (self.before.endswith("~~") and self.after.startswith("~~"))
        )

    @property
    def is_condition(self) -> bool:
        return bool(_CONDITION.match(self.before))

    @property
    def is_answer(self) -> bool:
        """It follows "Answer:" or the like, or is boxed."""
        return bool(_ANSWERED.match(self.before))

    @property
    def is_field(self) -> bool:
        """It follows a weaker cue, such as "Category:"."""
        return bool(_FIELD.match(self.before))

    @property
    def is_correction(self) -> bool:
        return bool(_CORRECTED.match(self.before))

    @property
    def is_conclusion(self) -> bool:
        return bool(_CONCLUDED.match(self.before))

    @property
    def is_second_guess(self) -> bool:
        return bool(_DOUBTED.match(self.before))

    @property
    def is_bold(self) -> bool:
        opening = self.text[max(self.start - 3, 0) : self.start]
        is_opened = opening.rstrip("$(").endswith("**")
        return is_opened and "**" in self.text[self.end : self.end + 20]

    @property
    def starts_line(self) -> bool:
        return bool(_LINE_START.match(self.before))

    @property
    def starts_reply(self) -> bool:
        return self.start < _WINDOW and not any(map(str.isalnum, self.before))

    @property
    def ends_line(self) -> bool:
        return bool(_LINE_END.match(self.after))

    @property
    def ends_reply(self) -> bool:
        return len(self.text) - self.end < _WINDOW and not any(map(str.isalnum, self.after))

    @property
    def ends_clause(self) -> bool:
        return bool(_CLAUSE_END.match(self.after))


def plain(text: str) -> str:
    return _SPACES.sub(" ", _MARKUP.sub("", text))


def between(first: Mention[Value], second: Mention[Value]) -> str:
    return plain(first.text[first.end : min(second.start, first.end + _WINDOW)])


def are_alternatives(gap: str) -> bool:
    return bool(_ALTERNATIVE.fullmatch(gap))


def are_listed(gap: str) -> bool:
    return bool(_LISTED.fullmatch(gap))


def hedged(mentions: Sequence[Mention[Value]]) -> set[int]:
    """The starts of the mentions that are offered together with another answer."""
    starts = set()
    for first, second in pairwise(mentions):
        gap = between(first, second)
        # In "No, other charges apply" the second belongs to the explanation.
        is_list = are_listed(gap) and ("," not in gap or _ends_item(second))
        are_questions = gap == "? " and second.after.startswith("?")
        if first.value != second.value and (is_list or are_questions or are_alternatives(gap)):
            starts |= {first.start, second.start}
    return starts


def _ends_item(mention: Mention[Value]) -> bool:
    return mention.ends_clause or bool(_NEXT_ITEM.match(mention.after))
