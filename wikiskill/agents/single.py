"""The default agent: one model call, with the skills in its system prompt."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from wikiskill.agents import Agent, AgentInputs
from wikiskill.agents.images import data_url, image_names
from wikiskill.agents.retrieval import with_retrieval
from wikiskill.core.prompts import Prompts
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt, Step
from wikiskill.models.messages import Message, system, user
from wikiskill.models.model import Model
from wikiskill.skills.skill import Skills
from wikiskill.system.context import Context
from wikiskill.util.markdown import fenced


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
            self._system = skills.version, self.system_prompt(skills.prompt)
        messages = _conversation(self._system[1], context.task)
        if images := [data_url(context.folder / name) for name in image_names(context.task)]:
            messages[-1] = messages[-1] | {"images": images}
        reply = await self.model.ask(messages, choices=self.labels, lead_in=self._lead_in)
        steps = [Step(kind="reasoning", text=reply.reasoning)] if reply.reasoning else []
        return Attempt(answer=reply.text, steps=steps, failure=reply.failure)

    async def describe(self, example: Task) -> str:
        size = "a small model" if self.model.small else "a model"
        return (
            f"One call to {size}, with no tools. The task is the user message, and this is the "
            f"system prompt:\n{fenced(self.system_prompt('[the text of the skills]'))}"
        )

    def system_prompt(self, skills: str) -> str:
        """Small models garble the answer tags that the usual prompt asks for."""
        is_small = self.model.small and not self.prompts.is_overridden("agent/single")
        return self.prompts.render(
            "agent/small" if is_small else "agent/single",
            instruction=self.instruction,
            labels=self.labels,
            skills=skills,
        )

    @cached_property
    def _lead_in(self) -> str:
        if self.model.small and self.labels:
            return self.prompts.render("agent/small_lead_in")
        return ""


def _conversation(system_prompt: str, task: Task) -> list[Message]:
    """Many servers take one system message only, so a task's own join ours."""
    given = task.data.get("chat_messages") or [user(task.input)]
    turns = [message for message in given if message["role"] != "system"]
    if not turns:
        return [system(system_prompt), user(task.input)]
    rules = [message["content"] for message in given if message["role"] == "system"]
    return [system("\n\n".join([system_prompt, *rules])), *turns]
