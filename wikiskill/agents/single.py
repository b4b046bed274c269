"""The default agent: one model call, with the skills in its system prompt."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from wikiskill.agents import Agent, AgentInputs
from wikiskill.agents.retrieval import with_retrieval
from wikiskill.core.prompts import Prompts
from wikiskill.core.trace import Attempt, Step
from wikiskill.models.messages import system, user
from wikiskill.models.model import Model
from wikiskill.skills.skill import Skills
from wikiskill.system.context import Context


@dataclass
class SingleCall(Agent):
    """Asks the model once. The system prompt is rendered once for each version of the skills."""

    calls_model = True

    model: Model
    prompts: Prompts
    instruction: str
    labels: Sequence[str]
    _system: tuple[str, str] = field(default=("", ""), init=False)

    @classmethod
    def build(cls, inputs: AgentInputs) -> Agent:
        model = inputs.models.get("model")
        agent = cls(model, inputs.prompts, inputs.settings.instruction, inputs.labels)
        return with_retrieval(agent, inputs.settings)

    async def attempt(self, context: Context, skills: Skills) -> Attempt:
        if self._system[0] != skills.version:
            values = {
                "instruction": self.instruction,
                "labels": self.labels,
                "skills": skills.prompt,
            }
            self._system = skills.version, self.prompts.render("agent/single", **values)
        reply = await self.model.ask(
            [system(self._system[1]), user(context.task.input)], choices=self.labels
        )
        steps = [Step(kind="reasoning", text=reply.reasoning)] if reply.reasoning else []
        return Attempt(answer=reply.text, steps=steps, failure=reply.failure)
