"""Agents do one task with one set of skills. None of them ever sees the wiki."""

from typing import Protocol

from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt
from wikiskill.skills.skill import Skills


class Agent(Protocol):
    async def run(self, task: Task, skills: Skills) -> Attempt:
        """Raise RunError for a fault that is not the agent's own; it is never scored."""
