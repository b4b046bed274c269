"""Whether two spellings are one word, mistyped."""

import re
from collections.abc import Iterable

from wikiskill.tasks.disjoint_sets import DisjointSets
from wikiskill.tasks.wording import UNSPACED

MAX_WORD_CHARS = 120
MIN_CLAUSE_CHARS = 6

_DECISIVE = re.compile(
    r"no|not|never|none|(?:do|does|did|is|ca|wo)nt|cannot|minus|point|half|oh?|zero"
    r"|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|first|second|third|fifth"
    r"|eighth|ninth|twelfth|(?:twen|thir|for|four|fif|six|seven|eigh|nine)(?:teen|ty|tieth)"
    r"|hundred|thousand|[mb]illion|trillion)(?:th)?s?"
)
_NEGATIONS = set("不没沒未无無非")


def is_decisive(word: str) -> bool:
    """A number, a negation or an operator, which changes a task however short it is."""
    if word.isascii():
        return not word.isalpha() or bool(_DECISIVE.fullmatch(word))
    return any(char.isnumeric() or char in _NEGATIONS for char in word)


def lookalikes(vocabulary: Iterable[str]) -> dict[str, str]:
    """One stand-in for all the words that single edits link. It only proposes candidates."""
    sets = DisjointSets[str]()
    owners: dict[str, str] = {}
    for word in vocabulary:
        if len(word) > MAX_WORD_CHARS or (word.isascii() and not word.isalpha()):
            continue
        # Two words that are one edit apart are equal once each has lost at most one letter.
        shortened = [word[:n] + word[n + 1 :] for n in range(len(word))] if len(word) > 1 else []
        for form in (word, *shortened):
            owner = owners.setdefault(form, word)
            if owner != word:
                sets.join(owner, word)
    return {word: sets.find(word) for word in sets}


def difference(one: str, other: str) -> tuple[str, str]:
    """What is left of two words without their common start and end."""
    start = _shared(one, other)
    end = _shared(one[start:][::-1], other[start:][::-1])
    return one[start : len(one) - end], other[start : len(other) - end]


def _shared(one: str, other: str) -> int:
    size = min(len(one), len(other))
    return next((n for n in range(size) if one[n] != other[n]), size)


def is_typo(one: str, other: str, in_sentence: bool) -> bool:
    """One letter is added, dropped, replaced or swapped with the next.

    A very short word counts only in a sentence, where it is a small part of the whole.
    """
    left, right = difference(one, other)
    is_swap = len(left) == 2 and left == right[::-1]
    if not is_swap and max(len(left), len(right)) > 1:
        return False
    length = max(len(one), len(other))
    if UNSPACED.search(left + right):
        return length >= MIN_CLAUSE_CHARS and not is_decisive(left + right)
    decisive = is_decisive(one) + is_decisive(other)
    if decisive == 2 or (decisive and not is_swap and (length < 5 or left + right == "t")):
        return False
    if (left + right).isascii() and not (left + right).isalpha():
        return False
    shortest = 2 if in_sentence else 3
    if len(left) == len(right) == 1:
        shortest += 1
    return length >= shortest
