"""Which lines of a skill a person wrote, and which of those an edit took away."""

from collections.abc import Sequence

from wikiskill.skills.changes import lines_of, missing_lines
from wikiskill.skills.skill import Skills
from wikiskill.util.text import one_line


def removed_lines(edits: Sequence[tuple[Skills, Skills]], now: Skills, first: int = 0) -> list[str]:
    """`edits` are the skills before and after each accepted one. Those from `first` on count."""
    learned: set[tuple[str, str]] = set()
    by_hand: set[tuple[str, str]] = set()
    removed = []
    for number, (before, after) in enumerate(edits):
        by_hand |= _lines(before) - learned
        learned |= _lines(after) - by_hand
        if number >= first:
            gone = [entry for entry in _missing(before, after) if entry in by_hand]
            removed += [entry for entry in gone if entry in _missing(before, now)]
    return [f"{name}: {one_line(line, 400)}" for name, line in dict.fromkeys(removed)]


def _lines(skills: Skills) -> set[tuple[str, str]]:
    return {(skill.name, line) for skill in skills for line in lines_of(skill)}


def _missing(before: Skills, after: Skills) -> list[tuple[str, str]]:
    found = []
    for old in before:
        new = after.get(old.name)
        lines = missing_lines(lines_of(old), new) if new else lines_of(old)
        found += [(old.name, line) for line in lines]
    return found
