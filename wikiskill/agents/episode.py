"""What the two multi-step agents share: an environment for each attempt, and its grade."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

from wikiskill.agents import Agent, AgentInputs
from wikiskill.core.prompts import Prompts
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt
from wikiskill.environments import Environment, EnvironmentContext, Factory
from wikiskill.models.model import Model
from wikiskill.skills.skill import Skills
from wikiskill.system.context import Context, new_attempt


@dataclass
class EpisodeAgent(Agent, ABC):
    """A model that acts on an environment, step by step, until it answers."""

    calls_model = True
    has_environment = True

    model: Model
    prompts: Prompts
    instruction: str
    make_environment: Factory
    environment_context: EnvironmentContext
    max_steps: int

    @classmethod
    def from_inputs(cls, inputs: AgentInputs) -> Self:
        return cls(
            inputs.models.get("model"),
            inputs.prompts,
            inputs.settings.instruction,
            inputs.environment,
            inputs.environment_context,
            inputs.settings.max_steps,
        )

    @abstractmethod
    async def play(self, environment: Environment, task: Task, skills: Skills) -> Attempt: ...

    async def attempt(self, context: Context, skills: Skills) -> Attempt:
        own_context = replace(self.environment_context, make_folder=context.make_folder)
        if context.sandbox:
            own_context = replace(own_context, sandbox=context.sandbox)
        environment = self.make_environment(context.task, own_context)
        try:
            if self.skill_folders(skills, environment):
                skills.write(context.folder / "skills")
            attempt = await self.play(environment, context.task, skills)
            grade = None if attempt.failure else await environment.grade(attempt.answer)
        finally:
            await environment.close()
        return attempt.model_copy(update={"grade": grade})

    async def describe(self, example: Task) -> str:
        with new_attempt(example.files, self.environment_context.root) as make_folder:
            context = replace(self.environment_context, make_folder=make_folder)
            environment = self.make_environment(example.model_copy(update={"answer": ""}), context)
            await environment.close()
        tools = "".join(f"\n- {tool.signature}" for tool in environment.tools)
        return (
            f"A model that acts for up to {environment.horizon or self.max_steps} steps. Besides "
            f"its job and the skills, it is told: {environment.instructions}\nIts tools:{tools}"
        )

    @staticmethod
    def skill_folders(skills: Skills, environment: Environment) -> list[str]:
        """Scripts and references are of use only to an agent that can open files."""
        can_read = any(tool.name == "read" for tool in environment.tools)
        return [f"skills/{skill.name}/" for skill in skills if skill.files and can_read]
