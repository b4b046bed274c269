"""Rules and worked examples, laid out in the form that small models follow best."""

from collections.abc import Sequence
from dataclasses import replace

from wikiskill.skills.skill import Skill
from wikiskill.strategies import Turn
from wikiskill.util.text import one_line, slug

RULES = "## Rules"
EXAMPLES = "## Worked examples"
LONGEST_EXAMPLE = 600


def example(task: str, answer: str) -> str:
    return (
        f"user\n{one_line(task, LONGEST_EXAMPLE)}\nassistant\n{one_line(answer, LONGEST_EXAMPLE)}"
    )


def extended(skill: Skill, rules: Sequence[str], examples: Sequence[str]) -> Skill:
    body = _add(skill.body, RULES, [f"- {rule}" for rule in rules])
    return replace(skill, body=_add(body, EXAMPLES, examples))


def _add(body: str, heading: str, items: Sequence[str]) -> str:
    new = "\n".join(item for item in dict.fromkeys(items) if item not in body)
    if not new:
        return body
    if heading not in body:
        return f"{body}\n\n{heading}\n\n{new}".strip()
    end = body.find("\n\n#", body.index(heading))
    return f"{body}\n{new}" if end < 0 else f"{body[:end]}\n{new}{body[end:]}"


def working_skill(turn: Turn, preferred: Sequence[str] = ()) -> Skill:
    """The skill to edit: the one that the traces used most, the first, or a new empty one."""
    names = sorted(turn.skills.names, key=lambda name: -list(preferred).count(name))
    skill = turn.skills.get(names[0]) if names else None
    if skill:
        return skill
    job = one_line(turn.settings.instruction, 900)
    words = [
        word for word in slug(job, "").split("-") if word not in ("the", "a", "an", "each", "this")
    ]
    return Skill(
        slug(" ".join(words[:3]), "learned-skill"),
        f"Use when asked to: {job or 'do this kind of task'}",
        "",
    )
