"""Rules and worked examples, laid out in the form that small models follow best."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from wikiskill.core.task import Task
from wikiskill.skills.skill import Skill, Skills
from wikiskill.strategies import Turn
from wikiskill.util.text import fold, one_line, slug

RULES = "## Rules"
EXAMPLES = "## Worked examples"
LONGEST_EXAMPLE = 600
WORD = re.compile(r"\w+")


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


def example_line(task: str, answer: str) -> str:
    return f"- {one_line(task, LONGEST_EXAMPLE)} -> {one_line(answer, LONGEST_EXAMPLE)}"


LAYOUTS = {"dialogue": example, "lines": example_line}


def layout_of(text: str) -> str:
    """The layout that a skill's examples have, so that further ones look the same."""
    return "lines" if f"{EXAMPLES}\n\n- " in text else "dialogue"


def with_examples(
    skill: Skill, tasks: Iterable[Task], max_chars: int, layout: str = "dialogue"
) -> tuple[Skill, int]:
    """As many of these tasks as fit, pasted in as worked examples, and how many that is."""
    chars_left = max_chars - len(skill.body) - len(EXAMPLES) - 4
    examples = []
    for task in tasks:
        is_whole = max(len(task.input), len(task.answer)) <= LONGEST_EXAMPLE
        text = LAYOUTS[layout](task.input, task.answer)
        if task.answer and is_whole and len(text) < chars_left and text not in skill.body:
            examples.append(text)
            chars_left -= len(text) + 1
    return extended(skill, [], examples), len(examples)


def unquoted(tasks: Iterable[Task], drafts: Iterable[Skills]) -> list[Task]:
    """A task that a draft quotes proves nothing about that draft."""
    files = {data for skills in drafts for data in skills.contents.values()}
    text = _words(" ".join(data.decode(errors="ignore") for data in files))
    return [task for task in tasks if _words(task.input[:LONGEST_EXAMPLE]) not in text]


def _words(text: str) -> str:
    return f" {' '.join(WORD.findall(fold(text)))} "
