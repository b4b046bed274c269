"""One attempt at one task, graded."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from wikiskill.agents import Agent
from wikiskill.agents.tools import OVERFLOWED
from wikiskill.core.checks import Repository, for_agent, has_own_checks
from wikiskill.core.errors import OverflowedError, RunError
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt, Grade, Step, Trace
from wikiskill.graders import Grader
from wikiskill.models.scope import scope
from wikiskill.skills.skill import Skills
from wikiskill.system.checkouts import Checkouts
from wikiskill.system.context import Context, new_attempt
from wikiskill.system.hidden_files import put_in_place
from wikiskill.util.redact import Redactor
from wikiskill.util.text import clip

DIFF_CHARS = 30_000

RolloutFunction = Callable[[Task, Skills, str], Awaitable[Trace]]
"""Runs and grades one task, here or on a cluster. The text tells repeats apart."""


@dataclass
class Runner:
    """Has the agent do one task, grades the attempt, and redacts the trace."""

    agent: Agent
    grader: Grader
    root: Path
    redact: Redactor

    @cached_property
    def checkouts(self) -> Checkouts:
        return Checkouts.of_workspace(self.root)

    async def __call__(self, task: Task, skills: Skills, repeat: str) -> Trace:
        with scope(task.id, repeat), new_attempt(task.files, self.root) as make_folder:
            try:
                context = Context(for_agent(task), make_folder)
                if repository := Repository.of(task):
                    attempt = await self._in_checkout(task, repository, context, skills)
                else:
                    attempt = await self._attempt(context, skills)
                if has_own_checks(task) or repository:
                    self._reveal(task, context)
                grade = await self._grade(Context(task, make_folder, attempt))
            except RunError as error:
                error.args = (self.redact(str(error)),)
                raise
        fields = attempt.model_dump(exclude={"grade"}) | grade.model_dump()
        fields |= {"input": task.input, "expected": task.answer}
        return Trace(id="", task=task.id, **self.redact.within(fields))

    async def _in_checkout(
        self, task: Task, repository: Repository, context: Context, skills: Skills
    ) -> Attempt:
        template = await self.checkouts.template(repository)
        await asyncio.to_thread(template.copy_to, context.folder)
        put_in_place(self._contents(task.files), context.folder)
        attempt = await self._attempt(context, skills)
        context.folder.mkdir(exist_ok=True)  # An agent may remove even that.
        diff = await asyncio.to_thread(template.diff, context.folder, skills.names, [*task.files])
        step = Step(kind="diff", text=clip(diff, DIFF_CHARS) or "No file was changed.")
        return attempt.model_copy(update={"steps": [*attempt.steps, step]})

    def _reveal(self, task: Task, context: Context) -> None:
        if task.hidden:
            put_in_place(self._contents(task.hidden), context.folder)

    def _contents(self, stored: Mapping[str, str]) -> dict[str, bytes]:
        return {name: (self.root / path).read_bytes() for name, path in stored.items()}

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
