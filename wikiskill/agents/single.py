"""The default agent: one model call, with the skills in its system prompt."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from wikiskill.core.prompts import Prompts
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt, Step
from wikiskill.models.messages import system, user
from wikiskill.models.model import Model
from wikiskill.skills.skill import Skills


@dataclass
class SingleCall:
    model: Model
    prompts: Prompts
    instruction: str
    labels: Sequence[str]
    _system: tuple[str, str] = field(default=("", ""), init=False)

    async def run(self, task: Task, skills: Skills) -> Attempt:
        if self._system[0] != skills.version:
            values = {
                "instruction": self.instruction,
                "labels": self.labels,
                "skills": skills.prompt,
            }
            self._system = skills.version, self.prompts.render("agent/single", **values)
        reply = await self.model.ask(
            [system(self._system[1]), user(task.input)], choices=self.labels
        )
        steps = [Step(kind="reasoning", text=reply.reasoning)] if reply.reasoning else []
        return Attempt(answer=reply.text, steps=steps, failure=reply.failure)
