"""Graders turn an answer into a score, and into feedback that the curator reads."""

from typing import Protocol

from wikiskill.core.task import Task
from wikiskill.core.trace import Grade


class Grader(Protocol):
    async def grade(self, task: Task, answer: str) -> Grade: ...
