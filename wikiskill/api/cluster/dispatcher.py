"""The driver's side: it hands out rollouts, and serves the workers' budget and cache."""

import asyncio
import itertools
from collections.abc import Callable
from typing import Any

from wikiskill.api.cluster.worker import Job, Mailbox, Request
from wikiskill.api.components import Components
from wikiskill.core.checks import Repository
from wikiskill.core.errors import InputError, RunError, WikiskillError
from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.models.meter import Bill
from wikiskill.models.pool import ModelPool
from wikiskill.skills.skill import Skills
from wikiskill.util.text import one_line

TRIES_AFTER_A_DEATH = 3


class WorkerLostError(RunError):
    """A worker or its node died."""


class Link:
    """The line to one worker."""

    def __init__(self, actor: Any, models: ModelPool) -> None:
        self.actor, self._models, self._outbox = actor, models, Mailbox()
        self.jobs: dict[int, asyncio.Future[Any]] = {}
        self._admitted: list[float | None] = []
        """The worst cases of its calls in flight."""
        self.serving = asyncio.create_task(self._serve())

    async def run(self, job: Job) -> Trace:
        finished = self.jobs[job.id] = asyncio.get_running_loop().create_future()
        self._outbox.put(job)
        try:
            outcome: Trace | WikiskillError = await finished
        finally:
            del self.jobs[job.id]
        if isinstance(outcome, WikiskillError):
            raise outcome
        return outcome

    async def _serve(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._send())
                while True:
                    for request in await self.actor.receive.remote():
                        group.create_task(self._answer(request))
        except* Exception as errors:
            cause = errors.exceptions[0]
            lost = WorkerLostError(
                f"Ray lost a worker: {one_line(str(cause)[-300:], 300)} The same command resumes."
            )
            for worst in self._admitted:
                await self._models.budget.settle(worst, Bill(worst))
            for finished in (job for job in self.jobs.values() if not job.done()):
                finished.set_result(cause if isinstance(cause, WikiskillError) else lost)

    async def _send(self) -> None:
        while True:
            await self.actor.send.remote(await self._outbox.take())

    async def _answer(self, request: Request) -> None:
        budget, cache, arguments = self._models.budget, self._models.cache, request.arguments
        if request.method == "finish":
            if request.job in self.jobs and not self.jobs[request.job].done():
                self.jobs[request.job].set_result(*arguments)
        elif request.method == "remember":
            await cache.remember(*arguments)
        elif request.method == "recall":
            self._outbox.put((request.ticket, await cache.recall(*arguments)))
        elif request.method == "settle":
            self._admitted.remove(arguments[0])
            await budget.settle(*arguments)
        else:
            self._outbox.put((request.ticket, await self._admit(*arguments)))

    async def _admit(self, worst: float | None) -> WikiskillError | None:
        try:
            await self._models.budget.admit(worst)
        except WikiskillError as error:
            return error
        self._admitted.append(worst)
        return None


class Dispatcher:
    """Gives each rollout to the least busy worker, and replaces one that has died."""

    def __init__(self, start_worker: Callable[[], Any], count: int, components: Components) -> None:
        self._start_worker, self._components = start_worker, components
        self._ids = itertools.count()
        self.links = [self._new_link() for _ in range(count)]

    async def __call__(self, task: Task, skills: Skills, repeat: str) -> Trace:
        if Repository.of(task):
            raise InputError("Tasks in a repository run on this machine only. Leave out --ray.")
        files = {path: (self._components.root / path).read_bytes() for path in task.stored}
        job = Job(next(self._ids), task, files, skills, repeat)
        for _ in range(TRIES_AFTER_A_DEATH - 1):
            try:
                return await self._least_busy().run(job)
            except WorkerLostError:
                continue
        return await self._least_busy().run(job)

    def _least_busy(self) -> Link:
        self.links = [self._new_link() if link.serving.done() else link for link in self.links]
        return min(self.links, key=lambda link: len(link.jobs))

    def _new_link(self) -> Link:
        return Link(self._start_worker(), self._components.models)
