"""From tasks to scored traces, each paid for once."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from wikiskill.agents import Agent
from wikiskill.agents.tools import OVERFLOWED
from wikiskill.core.errors import BudgetError, OverflowedError, RunError
from wikiskill.core.progress import Progress
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt, Grade, Trace
from wikiskill.graders import Grader
from wikiskill.models.meter import Meter
from wikiskill.models.scope import scope
from wikiskill.skills.skill import Skills
from wikiskill.system.attempt_folder import new_attempt
from wikiskill.util.concurrency import each
from wikiskill.util.hashing import digest
from wikiskill.util.redact import Redactor

RolloutFunction = Callable[[Task, Skills, str], Awaitable[Trace]]
"""Runs and grades one task, here or on a cluster. The text tells repeats apart."""


@dataclass
class Runner:
    agent: Agent
    grader: Grader
    root: Path
    redact: Redactor

    async def __call__(self, task: Task, skills: Skills, repeat: str) -> Trace:
        with scope(task.id, repeat), new_attempt(task.files, self.root):
            try:
                attempt = await self._attempt(task, skills)
                failed = Grade(score=0, feedback=attempt.failure) if attempt.failure else None
                grade = failed or attempt.grade or await self.grader.grade(task, attempt.answer)
            except RunError as error:
                error.args = (self.redact(str(error)),)
                raise
        fields = attempt.model_dump(exclude={"grade"}) | grade.model_dump()
        fields |= {"input": task.input, "expected": task.answer}
        return Trace(id="", task=task.id, **self.redact.within(fields))

    async def _attempt(self, task: Task, skills: Skills) -> Attempt:
        try:
            return await self.agent.run(task.model_copy(update={"answer": ""}), skills)
        except OverflowedError:  # A skill must not gain by pushing hard tasks out of the context.
            return Attempt(failure=OVERFLOWED)


@dataclass
class Rollouts:
    attempt: RolloutFunction
    fingerprint: str
    """Covers the agent, its model, its prompts and the grader."""
    meter: Meter
    progress: Progress
    concurrency: int
    stored: Callable[[str], Trace | None]
    """Training traces in raw/, which a clone has though it has no journal."""
    limit: int | None = None

    async def one(
        self, task: Task, skills: Skills, repeat: str = "", counted: bool = True
    ) -> Trace:
        key = self._key(task, skills, repeat)
        if saved := await self.meter.recall(key):
            return Trace(**saved)
        if counted and self.limit is not None and self.meter.rollouts >= self.limit:
            raise BudgetError(f"The next rollout would pass max_rollouts {self.limit}.")
        self.meter.rollouts += counted
        trace = await self.attempt(task, skills, repeat)
        trace = trace.model_copy(update={"id": Trace.name(task.id, key)})
        await self.meter.remember(key, trace.model_dump(exclude_defaults=True))
        return trace

    async def training(
        self, stage: str, tasks: Sequence[Task], skills: Skills, repeat: str = ""
    ) -> list[Trace]:
        async def work(task: Task) -> Trace:
            stored = self.stored(Trace.name(task.id, self._key(task, skills, repeat)))
            trace = stored or await self.one(task, skills, repeat)
            self.progress.advance()
            return trace

        self.progress.stage(stage, len(tasks))
        return await each(tasks, work, self.concurrency)

    def _key(self, task: Task, skills: Skills, repeat: str) -> str:
        return digest(self.fingerprint, task.model_dump_json(), skills.version, repeat)
