"""One attempt at one task, graded."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from wikiskill.agents import Agent
from wikiskill.clients.transcript import OVERFLOWED
from wikiskill.core.checks import for_agent
from wikiskill.core.errors import OverflowedError, RunError, TransientError
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt, Grade, Trace
from wikiskill.evaluation.workplace import Workplaces
from wikiskill.graders import Grader
from wikiskill.models.scope import scope
from wikiskill.skills.skill import Skills
from wikiskill.system.context import Context, new_attempt
from wikiskill.util.redact import Redactor

LONGEST_WAIT = 60

RolloutFunction = Callable[[Task, Skills, str], Awaitable[Trace]]
"""Runs and grades one task, here or on a cluster. The text tells repeats apart."""


@dataclass
class Runner:
    """Has the agent do one task, grades the attempt, and redacts the trace."""

    agent: Agent
    grader: Grader
    root: Path
    redact: Redactor
    retries: int = 0

    @cached_property
    def workplaces(self) -> Workplaces:
        return Workplaces(self.root)

    async def __call__(self, task: Task, skills: Skills, repeat: str) -> Trace:
        """A client that was rate-limited starts afresh, since it may have done half the work."""
        failures = 0
        while True:
            try:
                return await self._once(task, skills, repeat)
            except TransientError as error:
                failures += 1
                if failures > self.retries:
                    raise RunError(
                        f"{error} ({failures} tries). Wait for the limit to lift, or lower "
                        "--concurrency; the same command resumes."
                    ) from None
                await asyncio.sleep(min(2 ** (failures - 1), LONGEST_WAIT))

    async def _once(self, task: Task, skills: Skills, repeat: str) -> Trace:
        with scope(task.id, repeat), new_attempt(task.files, self.root) as make_folder:
            try:
                bare = Context(for_agent(task), make_folder)
                async with self.workplaces.prepared(task, bare) as context:
                    attempt = await self._attempt(context, skills)
                    if changes := await self.workplaces.changes(task, context, skills):
                        attempt = attempt.model_copy(update={"steps": attempt.steps + changes})
                    await self.workplaces.reveal(task, context)
                    grade = await self._grade(replace(context, task=task, attempt=attempt))
            except RunError as error:
                error.args = (self.redact(str(error)),)
                raise
        fields = attempt.model_dump(exclude={"grade"}) | grade.model_dump()
        fields |= {"input": task.input, "expected": task.answer}
        return Trace(id="", task=task.id, **self.redact.within(fields))

    async def _attempt(self, context: Context, skills: Skills) -> Attempt:
        try:
            return await self.agent.attempt(context, skills)
        except OverflowedError:  # A skill must not gain by pushing hard tasks out of the context.
            return Attempt(failure=OVERFLOWED)

    async def _grade(self, context: Context) -> Grade:
        if context.attempt.failure:
            return Grade(score=0, feedback=context.attempt.failure)
        return context.attempt.grade or await self.grader.evaluate(context)

    async def regrade(self, task: Task, trace: Trace) -> Trace:
        """Grade a saved answer again. Only for graders that read nothing but the answer."""
        attempt = Attempt(answer=trace.answer, failure=trace.failure)
        grade = await self._grade(Context(task, attempt=attempt))
        return trace.model_copy(update=self.redact.within(grade.model_dump()))
