"""From tasks to scored traces, each paid for once."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from wikiskill.agents import Agent
from wikiskill.agents.tools import OVERFLOWED
from wikiskill.core.errors import OverflowedError, RunError
from wikiskill.core.progress import Progress
from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt, Grade, Trace
from wikiskill.graders import Grader
from wikiskill.models.budget import Budget
from wikiskill.models.cache import Cache
from wikiskill.models.scope import scope
from wikiskill.skills.skill import Skills
from wikiskill.system.context import Context, new_attempt
from wikiskill.util.concurrency import each
from wikiskill.util.hashing import digest
from wikiskill.util.redact import Redactor

RolloutFunction = Callable[[Task, Skills, str], Awaitable[Trace]]
"""Runs and grades one task, here or on a cluster. The text tells repeats apart."""


@dataclass
class Runner:
    """Has the agent do one task, grades the attempt, and redacts the trace."""

    agent: Agent
    grader: Grader
    root: Path
    redact: Redactor

    async def __call__(self, task: Task, skills: Skills, repeat: str) -> Trace:
        with scope(task.id, repeat), new_attempt(task.files, self.root) as make_folder:
            try:
                unanswered = task.model_copy(update={"answer": ""})
                attempt = await self._attempt(Context(unanswered, make_folder), skills)
                grade = await self._grade(Context(task, make_folder, attempt))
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


@dataclass
class Rollouts:
    """Runs tasks under the budget, and reuses the trace of any that has run before."""

    attempt: RolloutFunction
    fingerprint: str
    """The experiment's, which is part of every key."""
    budget: Budget
    cache: Cache
    progress: Progress
    concurrency: int
    stored: Callable[[str], Trace | None]
    """Training traces in raw/, which a clone has though it has no journal."""

    async def one(
        self, task: Task, skills: Skills, repeat: str = "", counted: bool = True
    ) -> Trace:
        key = self._key(task, skills, repeat)
        if saved := await self.cache.recall(key):
            return Trace(**saved)
        if counted:
            self.budget.admit_rollout()
        trace = await self.attempt(task, skills, repeat)
        trace = trace.model_copy(update={"id": Trace.name(task.id, key)})
        await self.cache.remember(key, trace.model_dump(exclude_defaults=True))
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


class TrainingRollouts:
    """The part of `Rollouts` that a strategy may use. Every rollout counts against the budget."""

    def __init__(self, rollouts: Rollouts) -> None:
        self._rollouts = rollouts
        self.progress = rollouts.progress

    async def one(self, task: Task, skills: Skills, repeat: str = "") -> Trace:
        return await self._rollouts.one(task, skills, repeat)

    async def training(
        self, stage: str, tasks: Sequence[Task], skills: Skills, repeat: str = ""
    ) -> list[Trace]:
        return await self._rollouts.training(stage, tasks, skills, repeat)
