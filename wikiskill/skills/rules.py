"""A skill's body as a list of rules: the units that `why` explains and pruning removes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from wikiskill.skills.skill import Skill

_RULE = re.compile(
    r"""^(?P<fence>```+).*?^(?P=fence)[ \t]*$     # a code block
      | ^user\n[^\n]*\nassistant\n[^\n]*          # a worked example
      | ^(?!\#|\s*$)[^\n]+(?:\n[ \t]+[^\n]+)*     # a line, with those indented under it
    """,
    re.M | re.S | re.X,
)


def rules_of(skill: Skill) -> list[str]:
    return list(dict.fromkeys(match[0] for match in _RULE.finditer(skill.body)))


def example_in(rule: str) -> tuple[str, str] | None:
    """The task and the answer, if the rule is a worked example."""
    match = re.fullmatch(r"user\n(.*)\nassistant\n(.*)", rule)
    return (match[1], match[2]) if match else None


def brief(rule: str) -> str:
    if example := example_in(rule):
        return " → ".join(example)
    return rule.removeprefix("- ")


def pieces(skill: Skill) -> list[tuple[str, bool]]:
    """The whole body in order: each text, and whether it is a rule."""
    found = []
    position = 0
    for match in _RULE.finditer(skill.body):
        found += [(skill.body[position : match.start()].strip(), False), (match[0], True)]
        position = match.end()
    found.append((skill.body[position:].strip(), False))
    return [(text, is_rule) for text, is_rule in found if text]


def without(skill: Skill, rules: Sequence[str]) -> Skill:
    body = _RULE.sub(lambda match: "\0" if match[0] in rules else match[0], skill.body)
    body = re.sub(r"(?m)(?<=\n\n)\0\n\n|\0\n?", "", body)
    return replace(skill, body=body.strip())
