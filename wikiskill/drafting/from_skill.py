"""Tasks for a skill that has none: each tests one of its rules, in one of several ways."""

from itertools import cycle, islice
from pathlib import Path
from typing import Any

from wikiskill.core.errors import ContentRefusedError, InputError, ReplyError
from wikiskill.core.progress import Progress
from wikiskill.core.prompts import Prompts
from wikiskill.core.schema import array, obj, string
from wikiskill.drafting.rows import MODEL_WRITTEN, Drafted, Rows
from wikiskill.models.model import Model
from wikiskill.models.scope import scope
from wikiskill.models.structured import ask_json
from wikiskill.skills.rules import brief, rules_of
from wikiskill.skills.skill import Skill, Skills
from wikiskill.tasks.table import cell_text
from wikiskill.util.hashing import digest
from wikiskill.util.text import clip, fold, one_line

STYLES = (
    "an everyday case, with concrete details",
    "short and informal",
    "a case at the very edge of the rule",
    "a message with some details that do not matter",
    "from someone who expects the opposite of the rule",
    "from someone who is annoyed or in a hurry",
    "a case that touches a second rule too",
)
TRIES_A_TASK, EARLIER_SHOWN, SHORTEST_RULE = 2, 8, 3


async def from_skill(
    skills: Skills, to: Path, limit: int, model: Model, progress: Progress
) -> Drafted:
    rules = [
        (skill, brief(rule))
        for skill in skills
        for rule in rules_of(skill)
        if len(rule.split()) >= SHORTEST_RULE and not rule.startswith(("```", "<!--"))
    ]
    if not rules:
        raise InputError("That skill has no instructions to test. Write some in its SKILL.md.")
    # Spread over the whole skill, where it has more rules than there will be tasks.
    rules = rules[:: max(len(rules) // limit, 1)]
    file, skipped = Rows(to), {}
    first, wanted = len(file.done), max(limit - len(file.rows), 0)
    progress.stage("Writing tasks", wanted)
    for number, (skill, rule) in islice(
        enumerate(cycle(rules)), first, first + TRIES_A_TASK * wanted
    ):
        if len(file.rows) >= limit:
            break
        style = STYLES[(number // len(rules) + number % len(rules)) % len(STYLES)]
        try:
            with scope("draft", number):
                request, assertions = await _written(skill, rule, style, file, model)
        except (ReplyError, ContentRefusedError) as error:
            skipped[str(number)] = f"the reply could not be used: {one_line(str(error))}"
            continue
        file.add(f"drafted-{digest(request)[:8]}", request, "", assertions, MODEL_WRITTEN)
        file.save()
        progress.advance()
    return Drafted(file=str(to), tasks=len(file.rows), skipped=skipped, source="draft")


async def _written(
    skill: Skill, rule: str, style: str, file: Rows, model: Model
) -> tuple[str, list[str]]:
    def accept(reply: dict[str, Any]) -> tuple[str, list[str]]:
        message = reply["message"].strip()
        if file.has(message):
            raise ReplyError("That message was written before. Write another.")
        if fold(rule).rstrip(".") in fold(message):
            raise ReplyError("The message gives the rule away. A user does not know it.")
        return message, list(dict.fromkeys(reply["assertions"]))

    earlier = [one_line(cell_text(row.get("input")), 120) for row in file.rows[-EARLIER_SHOWN:]]
    prompt = Prompts().render(
        "draft/small_task" if model.small else "draft/task",
        description=skill.description,
        skill=clip(skill.body, model.prompt_chars // 2),
        rule=rule,
        style=style,
        earlier=earlier,
    )
    assertion = string(minLength=10, maxLength=300)
    schema = obj(
        message=string(minLength=10, maxLength=400 if model.small else 4000),
        assertions=array(assertion, minItems=1, maxItems=1 if model.small else 3),
    )
    return await ask_json(model, prompt, schema, accept, 250)
