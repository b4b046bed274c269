"""Graders turn an answer into a score, and into feedback that the curator reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from wikiskill.core.prompts import Prompts
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt, Grade
from wikiskill.models.pool import ModelPool
from wikiskill.system.context import Context
from wikiskill.system.sandbox import Sandbox


@dataclass(frozen=True)
class GraderInputs:
    """What any kind of grader is built from."""

    name: str
    settings: Settings
    labels: Sequence[str]
    prompts: Prompts
    models: ModelPool
    sandbox: Sandbox | None
    target: Any
    """The user's Python object, if the `grader` setting names one."""


class Grader(Protocol):
    """A kind of grader. `registry.grader_type` finds it by name."""

    calls_judge: ClassVar[bool] = False
    """It asks the `judge` model."""

    @classmethod
    def build(cls, inputs: GraderInputs) -> "Grader": ...

    async def evaluate(self, context: Context) -> Grade:
        """Raise RunError if it cannot tell; that is never scored."""

    def describe(self) -> str:
        """For the optimizer: what makes an answer right."""
        return "A check of the user's scores it. Its feedback is in the results."

    async def grade(self, task: Task, answer: str) -> Grade:
        """`evaluate`, for a caller that has only a task and an answer."""
        return await self.evaluate(Context(task, attempt=Attempt(answer=answer)))
