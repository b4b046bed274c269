"""What people and evaluators said of a conversation, as a score and feedback."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.util.text import one_line

Scale = tuple[float, float]

_SCALES: tuple[Scale, ...] = ((0, 1), (-1, 1), (1, 5), (0, 5), (1, 10), (0, 10), (0, 100))
_NUMBER = re.compile(r"-?\d{1,9}(?:\.\d{1,20})?")
_FIVE_STARS = re.compile(r"(?i)star|csat|likert")
_NO_QUALITY = re.compile(r"(?i)latency|cost|token|length|duration|count\b|topic|language|categor")
_MORE_IS_WORSE = re.compile(
    r"(?i)hallucinat|toxic|harmful|unsafe|bias|frustrat|complain|error|fail|incorrect|wrong"
    r"|irrelevan|jailbreak|injection|violat|dislike|thumbs?.?down|escalat|refus"
)
_DENIED = re.compile(r"(?i)^(?:no|not|non|un)[ _-]|[ _-]free$|up.*down")
_GOOD = re.compile(
    r"(?i)correct|good|pass(?:ed)?|positive|helpful|(?:thumbs.?)?up|like|factual|\U0001f44d.?"
)
_BAD = re.compile(
    r"(?i)incorrect|wrong|bad|fail(?:ed)?|negative|unhelpful|(?:thumbs.?)?down|dislike|hallucinated"
    r"|\U0001f44e.?"
)


@dataclass(frozen=True)
class Rating:
    """One judgement. Any part of it may be missing."""

    name: str = ""
    value: Any = None
    """A number, a truth value or a label."""
    comment: str = ""
    correction: str = ""
    """What the reply should have been."""

    @property
    def number(self) -> float | None:
        is_number = isinstance(self.value, int | float) or _NUMBER.fullmatch(str(self.value))
        return float(self.value) if is_number and not _NO_QUALITY.search(self.name) else None

    def score(self, scales: Mapping[str, Scale]) -> float | None:
        if isinstance(self.value, str) and self.number is None:
            if _GOOD.fullmatch(self.value):
                return 1
            return 0 if _BAD.fullmatch(self.value) else None
        if self.number is None or self.name not in scales:
            return None
        low, high = scales[self.name]
        if not low <= self.number <= high:
            return None
        share = (self.number - low) / (high - low)
        return 1 - share if _is_reversed(self.name) else share


def _is_reversed(name: str) -> bool:
    return bool(_MORE_IS_WORSE.search(name)) and not _DENIED.search(name)


def scales_of(ratings: Iterable[Rating]) -> dict[str, Scale]:
    """No format records a range, and a 1 is the best of 0 to 1 but the worst of 1 to 5."""
    values, plain = defaultdict(list), set()
    for rating in ratings:
        if isinstance(rating.value, bool) or _FIVE_STARS.search(rating.name):
            plain.add(rating.name)
        if rating.number is not None and math.isfinite(rating.number):
            values[rating.name].append(rating.number)
    scales = {}
    for name, numbers in values.items():
        if "rating" in name.lower() and set(numbers) == {1} and name not in plain:
            continue
        possible = _SCALES[2:] if _FIVE_STARS.search(name) else _SCALES
        for low, high in possible:
            if all(low <= number <= high for number in numbers):
                scales[name] = low, high
                break
    return scales


def named_scale(text: str) -> tuple[str, Scale]:
    match = re.fullmatch(rf"(.+)=({_NUMBER.pattern}):({_NUMBER.pattern})", text)
    if not match or float(match[2]) >= float(match[3]):
        raise InputError(f"'{text}' is no scale. Write NAME=LOW:HIGH, as in --scale rating=1:5.")
    return match[1], (float(match[2]), float(match[3]))


def unread_notes(ratings: Iterable[Rating], scales: Mapping[str, Scale]) -> list[str]:
    unread = {
        rating.name: rating
        for rating in ratings
        if rating.value not in (None, "", rating.comment) and rating.score(scales) is None
    }
    return [
        f"The rating '{name}' gives no score where it is {one_line(str(rating.value), 40)}."
        + ("" if rating.number is None else f" State its range, as in --scale {name}=1:5.")
        for name, rating in unread.items()
        if not _NO_QUALITY.search(name)
    ]


def scale_notes(scales: Mapping[str, Scale]) -> list[str]:
    notes = []
    for name, (low, high) in scales.items():
        worst, best = (high, low) if _is_reversed(name) else (low, high)
        notes.append(f"The rating '{name}' is read from {worst:g} (worst) to {best:g} (best).")
    return notes


def score_of(ratings: Sequence[Rating], scales: Mapping[str, Scale]) -> float | None:
    """The worst, since a reply that is polite and wrong is wrong."""
    scores = [score for rating in ratings if (score := rating.score(scales)) is not None]
    if not scores and any(rating.correction for rating in ratings):
        return 0
    return min(scores, default=None)


def feedback_of(ratings: Sequence[Rating]) -> str:
    texts = [rating.correction for rating in ratings] + [rating.comment for rating in ratings]
    return "\n".join(dict.fromkeys(filter(None, texts)))
