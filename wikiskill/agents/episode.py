"""What the two multi-step agents share: an environment for each attempt, and its grade."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from wikiskill.core.prompts import Prompts
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt
from wikiskill.environments import Environment, EnvironmentContext, Factory
from wikiskill.models.model import Model
from wikiskill.skills.skill import Skills
from wikiskill.system.attempt_folder import attempt_folder


@dataclass
class EpisodeAgent(ABC):
    model: Model
    prompts: Prompts
    instruction: str
    make_environment: Factory
    environment_context: EnvironmentContext
    max_steps: int

    @abstractmethod
    async def play(self, environment: Environment, task: Task, skills: Skills) -> Attempt: ...

    async def run(self, task: Task, skills: Skills) -> Attempt:
        environment = self.make_environment(task, self.environment_context)
        try:
            if self.skill_folders(skills, environment):
                skills.write(attempt_folder() / "skills")
            attempt = await self.play(environment, task, skills)
            grade = None if attempt.failure else await environment.grade(attempt.answer)
        finally:
            await environment.close()
        return attempt.model_copy(update={"grade": grade})

    @staticmethod
    def skill_folders(skills: Skills, environment: Environment) -> list[str]:
        """Scripts and references are of use only to an agent that can open files."""
        can_read = any(tool.name == "read" for tool in environment.tools)
        return [f"skills/{skill.name}/" for skill in skills if skill.files and can_read]
