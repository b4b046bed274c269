"""The control that simply asks: the optimizer writes the skill once, from the training tasks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from wikiskill.core.schema import obj, string
from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.models.scope import scope
from wikiskill.models.structured import ask_json, within_context
from wikiskill.skills.skill import Skill
from wikiskill.skills.unwrapping import unwrapped
from wikiskill.strategies import Plan, Proposal, Turn
from wikiskill.strategies.controls import NoLearning
from wikiskill.strategies.descriptions import description_schema, redescribed
from wikiskill.strategies.examples import working_skill
from wikiskill.strategies.guards import checked_skill
from wikiskill.strategies.prompt_budget import PromptBudget
from wikiskill.util.text import one_line

SMALL_SKILL_CHARS, SMALL_REPLY_TOKENS = 800, 500
TASK_CHARS = 2000


class OneShot(NoLearning):
    """Sees no rollout. What it writes is added to the starting skill, if there is one."""

    needs_optimizer = True

    def plan(self, turn: Turn) -> Plan | None:
        return None if turn.history else Plan(turn.skills, [])

    async def propose(self, turn: Turn, traces: Sequence[Trace]) -> Proposal:
        # The same scope wherever it is asked for, so that the draft is paid for once.
        with scope("one-shot", turn.settings.seed):
            write = _describe if turn.scores_loading else _write
            return await within_context(turn.optimizer(), lambda chars: write(turn, chars))


def task_line(task: Task) -> str:
    shown = f"input: {one_line(task.input, TASK_CHARS)}"
    return f"{shown} | answer: {one_line(task.answer, TASK_CHARS)}" if task.answer else shown


async def _describe(turn: Turn, max_chars: int) -> Proposal:
    budget = PromptBudget(max_chars)
    briefing = turn.render(
        "description/briefing",
        skills=budget.items("skills", [skill.text for skill in turn.skills], 0.3),
        index="",
        rejections=[],
        requests=budget.items("training tasks", [task_line(task) for task in turn.tasks], 0.55),
    )
    budget.report(turn, "optimizer")
    prompt = f"{turn.render('description/advice')}\n\n{briefing}"
    return await ask_json(
        turn.optimizer(), prompt, description_schema(turn), lambda reply: redescribed(turn, reply)
    )


async def _write(turn: Turn, max_chars: int) -> Proposal:
    model, old = turn.optimizer(), working_skill(turn)
    budget = PromptBudget(max_chars)
    prompt = turn.render(
        "one_shot/write",
        tasks=budget.items("training tasks", [task_line(task) for task in turn.tasks], 0.7),
        skill=budget.text("the skill", old.body, 0.15),
    )
    budget.report(turn, "optimizer")
    schema = obj(description=string(), instructions=string(minLength=1))
    if model.small:  # It has to be told when to stop.
        instructions = string(minLength=1, maxLength=SMALL_SKILL_CHARS)
        schema = obj(description=string(maxLength=160), instructions=instructions)

    def accept(reply: dict[str, Any]) -> Proposal:
        written = Skill.parse(unwrapped(reply["instructions"]), old.name).body
        skill = replace(old, body=f"{old.body}\n\n{written}".strip())
        if not old.body:
            skill = replace(skill, description=one_line(reply["description"], 1000) or old.name)
        skill = checked_skill(turn, skill, turn.skills.get(old.name))
        summary = "Write the skill once, from the training tasks."
        return Proposal(turn.skills.with_skill(skill), skill.name, summary)

    return await ask_json(model, prompt, schema, accept, SMALL_REPLY_TOKENS)
