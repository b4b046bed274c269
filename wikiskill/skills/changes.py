"""What an edit did to a skill's text: the lines and placeholders it lost, and what it repeats."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from wikiskill.skills.skill import Skill
from wikiskill.util.text import fold

REWORDED_FROM_RATIO = 0.8
PASSAGE_SENTENCES = 8

_PLACEHOLDER = re.compile(
    r"""\$ARGUMENTS\[\d+\]
      | \$[A-Z][A-Z0-9_]+\b     # $ARGUMENTS, or a variable
      | \$\d(?![.,]?\d)         # $1, but not $15 or $1.50
      | \$\{[^{}\n]+\}
      | \{\{[^{}\n]+\}\}
    """,
    re.X,
)
_LIST_MARK = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+")


def placeholders(skill: Skill) -> list[str]:
    """What a client fills in when it loads the skill."""
    declared = re.findall(r"\w+", str(skill.frontmatter.get("arguments", "")))
    named = [f"${name}" for name in declared if re.search(rf"\${name}\b", skill.body)]
    return list(dict.fromkeys([*_PLACEHOLDER.findall(skill.body), *named]))


def lines_of(skill: Skill) -> list[str]:
    """Each different line that says something."""
    lines = (line.strip() for line in skill.body.splitlines())
    return list(dict.fromkeys(line for line in lines if re.search(r"\w", line)))


def missing_lines(lines: Iterable[str], skill: Skill) -> list[str]:
    """One that was only moved, wrapped, renumbered or added to is still there."""
    text = " ".join(map(_plain, skill.body.splitlines()))
    return [line for line in lines if not _occurs(_plain(line), text)]


def dropped_lines(lines: Iterable[str], old: Skill, new: Skill) -> list[str]:
    """The missing lines of which no new line is a rewording."""
    added = [_plain(line) for line in set(lines_of(new)) - set(lines_of(old))]
    dropped = []
    for line in missing_lines(lines, new):
        if rewordings := get_close_matches(_plain(line), added, 1, REWORDED_FROM_RATIO):
            added.remove(rewordings[0])
        else:
            dropped.append(line)
    return dropped


def repetition(text: str) -> tuple[int, int]:
    """How many sentences end a passage that came before, and how many there are in all.

    Whole passages are compared because worked examples rightly repeat single lines.
    """
    sentences = [
        sentence
        for line in text.splitlines()
        for sentence in re.split(r"(?<=[.!?。]) |(?<=。)", _plain(line))
        if sentence
    ]
    passages = [
        tuple(sentences[start : start + PASSAGE_SENTENCES])
        for start in range(len(sentences) - PASSAGE_SENTENCES + 1)
    ]
    return len(passages) - len(set(passages)), len(sentences)


def _plain(line: str) -> str:
    return fold(_LIST_MARK.sub("", line))


def _occurs(line: str, text: str) -> bool:
    return f" {line} " in f" {text} "
