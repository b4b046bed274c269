"""Agents do one task with one set of skills. None of them ever sees the wiki."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from wikiskill.core.prompts import Prompts
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt
from wikiskill.environments import EnvironmentContext, Factory
from wikiskill.models.pool import ModelPool
from wikiskill.skills.skill import Skills
from wikiskill.system.context import Context


@dataclass(frozen=True)
class AgentInputs:
    """What any kind of agent is built from."""

    settings: Settings
    labels: Sequence[str]
    prompts: Prompts
    models: ModelPool
    environment: Factory
    environment_context: EnvironmentContext
    target: Any
    """The user's Python object, if the `agent` setting names one."""


class Agent(Protocol):
    """A kind of agent. `registry.AGENTS` lists them."""

    calls_model: ClassVar[bool] = False
    """It calls `--model` with our prompts. Otherwise it is the user's, and brings its own."""
    has_environment: ClassVar[bool] = False
    """It acts on the `environment` setting, over several steps."""
    has_shell: ClassVar[bool] = False
    """It can open a skill's files and run its scripts, whatever the environment."""
    has_state: ClassVar[bool] = False
    """It runs on the state runtime, so a skill may bring a state schema."""

    @classmethod
    def build(cls, inputs: AgentInputs) -> "Agent":
        """For an agent that needs nothing. Most take what they need from `inputs`."""
        return cls()

    async def attempt(self, context: Context, skills: Skills) -> Attempt:
        """Raise TaskError for a crash on this task, and RunError to stop the run unscored."""

    async def describe(self, example: Task) -> str:
        """For the optimizer: what this agent is told, and what it can do."""
        return "A program of the user's. It gets each task and the text of the skills."

    async def run(self, task: Task, skills: Skills) -> Attempt:
        """`attempt`, for a plug-in that wraps this agent and has no `Context`."""
        return await self.attempt(Context(task), skills)
