"""Whether a candidate replaces the best skills so far. Pure functions of paired scores."""

from collections.abc import Callable

from wikiskill.evaluation.statistics import TIE, Paired

Gate = Callable[[Paired, int], bool]
"""Takes the differences and which try this is against the same skills, counted from 1."""

FALSE_ACCEPTANCE = 0.10


def strict(paired: Paired, attempt: int) -> bool:
    return paired.total > TIE


def no_regression(paired: Paired, attempt: int) -> bool:
    return strict(paired, attempt) and paired.broken == 0


def confident(paired: Paired, attempt: int) -> bool:
    # These shares add up to one, so the error rate holds however many tries follow.
    share = 6 / ((attempt + 5) * (attempt + 6))
    return paired.interval(FALSE_ACCEPTANCE * share)[0] > 0


GATES: dict[str, Gate] = {"strict": strict, "confident": confident, "no-regression": no_regression}
