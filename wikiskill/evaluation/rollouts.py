"""From tasks to scored traces, each paid for once."""

import contextlib
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from wikiskill.core.errors import ContentRefusedError, RunError, TaskError
from wikiskill.core.progress import Progress
from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.evaluation.error_policy import ErrorPolicy, common_complaint, said, same_reply
from wikiskill.evaluation.runner import RolloutFunction
from wikiskill.models.budget import Budget
from wikiskill.models.cache import Cache
from wikiskill.skills.skill import Skills
from wikiskill.util.concurrency import each
from wikiskill.util.hashing import digest
from wikiskill.util.redact import Redactor
from wikiskill.util.text import one_line


@dataclass(frozen=True)
class Regrading:
    """How to reuse the answers that a grader scored before it was corrected."""

    old_fingerprint: str
    regrade: Callable[[Task, Trace], Awaitable[Trace]]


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
    redact: Redactor
    labels: Sequence[str]
    policy: ErrorPolicy = field(default_factory=ErrorPolicy)
    regrading: Regrading | None = None

    @contextlib.asynccontextmanager
    async def batch(
        self, tasks: Sequence[Task], skills: Skills, training: bool = False, counted: bool = True
    ) -> AsyncIterator["Batch"]:
        """Rollouts of some of these tasks. Their errors count as failures only if it ends well."""
        discarded = await self.cache.recall(self.discard_key(skills)) or 0
        batch = Batch(self, tasks, skills, training, counted, discarded)
        yield batch
        await batch.finish()

    async def training(
        self, stage: str, tasks: Sequence[Task], skills: Skills, repeat: str = ""
    ) -> list[Trace]:
        self.progress.stage(stage, len(tasks))
        async with self.batch(tasks, skills, training=True) as batch:

            async def work(task: Task) -> Trace:
                trace = await batch.run(task, repeat)
                self.progress.advance()
                return trace

            return await each(tasks, work, self.concurrency)

    def discard_key(self, skills: Skills) -> str:
        return f"discarded/{self.fingerprint}/{skills.version}"


@dataclass
class Batch:
    """One set of skills on some tasks, under the error policy."""

    rollouts: Rollouts
    tasks: Sequence[Task]
    skills: Skills
    training: bool
    counted: bool
    """Against `max_rollouts`, which leaves the test split out."""
    discarded: int
    """How often these skills' rollouts have been thrown away. It is part of their keys."""
    _results: list[tuple[Task, Trace]] = field(default_factory=list, init=False)
    _errors: dict[str, Trace] = field(default_factory=dict, init=False)

    async def run(self, task: Task, repeat: str = "") -> Trace:
        if self.discarded:
            repeat += f"/again-{self.discarded}"
        key = self._key(self.rollouts.fingerprint, task, repeat)
        trace = await self._saved(task, key) or await self._regraded(task, repeat, key)
        if trace is None:
            trace = await self._new(task, repeat, key)
        self._results.append((task, trace))
        return trace

    async def finish(self) -> None:
        await self._check_for_complaint()
        for key, trace in self._errors.items():
            await self._remember(key, trace)
            self.rollouts.progress.note(f"Task {trace.task} counts as failed. {trace.failure}")

    def _key(self, fingerprint: str, task: Task, repeat: str) -> str:
        return digest(fingerprint, task.model_dump_json(), self.skills.version, repeat)

    async def _saved(self, task: Task, key: str) -> Trace | None:
        if self.training and (stored := self.rollouts.stored(Trace.name(task.id, key))):
            return stored
        saved = await self.rollouts.cache.recall(key)
        return Trace(**saved) if saved else None

    async def _remember(self, key: str, trace: Trace) -> None:
        await self.rollouts.cache.remember(key, trace.model_dump(exclude_defaults=True))

    async def _regraded(self, task: Task, repeat: str, key: str) -> Trace | None:
        if (regrading := self.rollouts.regrading) is None:
            return None
        old = await self._saved(task, self._key(regrading.old_fingerprint, task, repeat))
        if old is None:
            return None
        trace = await regrading.regrade(task, old)
        return trace.model_copy(update={"id": Trace.name(task.id, key)})

    async def _new(self, task: Task, repeat: str, key: str) -> Trace:
        if self.counted:
            self.rollouts.budget.admit_rollout()
        try:
            trace = await self._with_retries(task, repeat)
        except TaskError as error:
            return self._failed(task, key, error)
        trace = trace.model_copy(update={"id": Trace.name(task.id, key)})
        await self._remember(key, trace)
        return trace

    async def _with_retries(self, task: Task, repeat: str) -> Trace:
        attempt = self.rollouts.attempt
        crash = TaskError()
        for _ in range(self.rollouts.policy.tries - 1):
            try:
                return await attempt(task, self.skills, repeat)
            except ContentRefusedError:
                raise
            except TaskError as error:
                crash = error
        await self._check_health(task, crash)
        return await attempt(task, self.skills, repeat)

    async def _check_health(self, crashed: Task, crash: TaskError) -> None:
        """The task is to blame only if the agent can do another one right now."""
        worked = [task for task, trace in reversed(self._results) if not trace.failure]
        others = {task.id: task for task in [*worked, *self.tasks] if task.id != crashed.id}
        for task in list(others.values())[: self.rollouts.policy.health_checks]:
            with contextlib.suppress(TaskError):
                await self._uncached(task, self.skills)
                return
        raise RunError(
            f"{_sentence(crash)} That happened on task {crashed.id} and on the others tried, so "
            "it is an error, not a wrong answer. Fix it and repeat the command, which resumes."
        ) from crash

    async def _uncached(self, task: Task, skills: Skills) -> Trace:
        return await self.rollouts.attempt(task, skills, f"check-{uuid.uuid4().hex}")

    def _failed(self, task: Task, key: str, error: TaskError) -> Trace:
        trace = self._errors[key] = Trace(
            id=Trace.name(task.id, key),
            task=task.id,
            input=self.rollouts.redact(task.input),
            expected=self.rollouts.redact(task.answer),
            answer="",
            score=0,
            feedback=_sentence(error),
            failure=_sentence(error),
        )
        names = sorted({failed.task for failed in self._errors.values()})
        if len(names) > self.rollouts.policy.allowed(len(self.tasks)):
            raise RunError(
                f"{_sentence(error)} Errors on {len(names)} of {len(self.tasks)} tasks "
                f"({', '.join(names[:5])}) are more than --max-error-share "
                f"{self.rollouts.policy.max_share:g} allows, so none was scored. Fix the cause "
                "and repeat the command, which resumes."
            ) from error
        return trace

    async def _check_for_complaint(self) -> None:
        rollouts = self.rollouts
        complaint = common_complaint(
            self._results, rollouts.labels, rollouts.policy.graded_on_reply
        )
        if complaint is None:
            return
        if len(self.skills):  # Skills that make the agent say this have earned their zero.
            bare = await self._uncached(self._results[0][0], Skills())
            if not same_reply(said(bare), complaint):
                return
        await rollouts.cache.remember(rollouts.discard_key(self.skills), self.discarded + 1)
        raise RunError(
            f"The agent replied {one_line(complaint)!r} to every task, which is no answer. "
            "Nothing was scored. Check that it works by itself, then repeat the command."
        )


def _sentence(error: TaskError) -> str:
    return f"{one_line(str(error), 800).rstrip('.')}."


class TrainingRollouts:
    """The part of `Rollouts` that a strategy may use. Every rollout counts against the budget."""

    def __init__(self, rollouts: Rollouts, tasks: Sequence[Task], validation: int = 0) -> None:
        """`validation` is how many rollouts it takes to validate a candidate."""
        self._validation = validation
        self.fingerprint = rollouts.fingerprint
        self._rollouts = rollouts
        self._tasks = tasks
        self.progress = rollouts.progress

    def affordable(self, wanted: int) -> int:
        """How many of these rollouts the caps allow, if a candidate is still to be validated."""
        budget, limits = self._rollouts.budget, [wanted]
        if budget.max_rollouts is not None:
            limits.append(budget.max_rollouts - budget.meter.rollouts - self._validation)
        if budget.max_calls is not None:
            calls = budget.max_calls - budget.reserved_calls - budget.meter.calls
            limits.append(calls - self._validation)
        return max(min(limits), 0)

    async def one(self, task: Task, skills: Skills, repeat: str = "") -> Trace:
        async with self._rollouts.batch(self._tasks, skills, training=True) as batch:
            return await batch.run(task, repeat)

    async def training(
        self, stage: str, tasks: Sequence[Task], skills: Skills, repeat: str = ""
    ) -> list[Trace]:
        return await self._rollouts.training(stage, tasks, skills, repeat)
