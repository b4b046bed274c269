"""Rollouts on Ray. Workers only compute: the caps, the journal and git stay with the driver."""

import asyncio
import contextlib
import logging
import os
import uuid
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wikiskill.api.components import Components
from wikiskill.core.checks import Repository
from wikiskill.core.errors import InputError, RunError, WikiskillError, missing_extra
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.evaluation.runner import RolloutFunction
from wikiskill.models.budget import Budget
from wikiskill.models.cache import Cache
from wikiskill.models.meter import Bill
from wikiskill.models.pool import ModelPool
from wikiskill.skills.skill import Skills, write_files
from wikiskill.system.process import fresh_folder
from wikiskill.util.concurrency import block
from wikiskill.util.text import one_line

TRIES_AFTER_A_DEATH = 3


class Relay:
    """A Ray actor that carries workers' requests to the driver, and its answers back."""

    def __init__(self) -> None:
        self._requests: asyncio.Queue[Any] = asyncio.Queue()
        self._answers: dict[str, asyncio.Future[Any]] = {}

    async def ask(self, *request: Any) -> Any:
        ticket = uuid.uuid4().hex
        answer = self._answers[ticket] = asyncio.get_running_loop().create_future()
        await self._requests.put((ticket, *request))
        return await answer

    async def next(self) -> Any:
        return await self._requests.get()

    async def answer(self, ticket: str, value: Any) -> None:
        self._answers.pop(ticket).set_result(value)


class DriverProxy(Budget, Cache):
    """A worker's budget and cache, both of which are really the driver's."""

    def __init__(self, relay: Any, job: str) -> None:
        Budget.__init__(self)
        self._relay, self._job = relay, job

    async def recall(self, key: str) -> Any:
        return await self._ask("recall", key)

    async def remember(self, key: str, value: Any) -> None:
        await self._ask("remember", key, value)

    async def admit(self, worst: float | None) -> None:
        await self._ask("admit", worst)

    async def settle(self, worst: float | None, bill: Bill) -> None:
        await self._ask("settle", worst, bill)

    async def _ask(self, method: str, *arguments: Any) -> Any:
        answer = await self._relay.ask.remote(self._job, method, arguments)
        if isinstance(answer, WikiskillError):
            raise answer
        return answer


@dataclass
class Job:
    """All that a worker needs for one rollout."""

    id: str
    settings: Settings
    labels: Sequence[str]
    objects: Mapping[str, Any]
    files: Mapping[str, bytes]
    """The task's files and the workspace's prompts, as workers share no disk with the driver."""
    task: Task
    skills: Skills
    repeat: str


def _work(job: Job, relay: Any) -> Trace | WikiskillError:
    async def attempt() -> Trace:
        with fresh_folder() as root:
            write_files(root, job.files)
            driver = DriverProxy(relay, job.id)
            models = ModelPool(job.settings, job.objects, budget=driver, cache=driver)
            components = Components.build(root, job.labels, models)
            try:
                return await components.runner(job.task, job.skills, job.repeat)
            finally:
                await components.models.aclose()

    try:
        return block(attempt())
    except WikiskillError as error:
        return error


class Dispatcher:
    """Sends rollouts to workers, and serves their requests to the budget and the cache."""

    def __init__(self, ray: Any, components: Components) -> None:
        self._ray, self._components = ray, components
        self._work = ray.remote(max_retries=0)(_work)
        here = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(
            ray.get_runtime_context().get_node_id(), soft=True
        )
        self._relay = ray.remote(num_cpus=0, max_concurrency=100_000, scheduling_strategy=here)(
            Relay
        ).remote()
        self._admitted: dict[str, list[float | None]] = {}
        """For each running job, the worst cases of its calls in flight."""

    async def __call__(self, task: Task, skills: Skills, repeat: str) -> Trace:
        if Repository.of(task):
            raise InputError("Tasks in a repository run on this machine only. Leave out --ray.")
        components = self._components
        paths = [
            *task.stored,
            *(str(p.relative_to(components.root)) for p in components.root.glob("prompts/**/*.j2")),
        ]
        files = {path: (components.root / path).read_bytes() for path in paths}
        objects = {
            name: thing for name, thing in components.models.objects.items() if name != "tasks"
        }
        for _ in range(TRIES_AFTER_A_DEATH):
            job = Job(
                uuid.uuid4().hex,
                components.models.settings,
                components.labels,
                objects,
                files,
                task,
                skills,
                repeat,
            )
            self._admitted[job.id] = []
            try:
                result: Trace | WikiskillError = await self._work.remote(job, self._relay)
                break
            except self._ray.exceptions.RayError as error:
                result = RunError(
                    f"Ray lost task {task.id}: {one_line(str(error)[-300:], 300)} The same "
                    "command resumes."
                )
            finally:
                for worst in self._admitted.pop(job.id):
                    await components.models.budget.settle(worst, Bill(worst))
        if isinstance(result, WikiskillError):
            raise result
        return result

    async def serve(self) -> None:
        async with asyncio.TaskGroup() as group:
            while True:
                group.create_task(self._answer(*await self._relay.next.remote()))

    async def _answer(self, ticket: str, job: str, method: str, arguments: tuple[Any, ...]) -> None:
        budget, value = self._components.models.budget, None
        owner = budget if method in ("admit", "settle") else self._components.models.cache
        try:
            if job in self._admitted or method == "remember":
                if method == "settle":
                    self._admitted[job].remove(arguments[0])
                value = await getattr(owner, method)(*arguments)
                if method == "admit" and job in self._admitted:
                    self._admitted[job].append(arguments[0])
                elif method == "admit":  # Its worker died while it waited.
                    await budget.settle(arguments[0], Bill(0.0))
        except WikiskillError as error:
            value = error
        await self._relay.answer.remote(ticket, value)


@contextlib.asynccontextmanager
async def on_ray(address: str, components: Components) -> AsyncIterator[RolloutFunction]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise missing_extra("--ray", "ray") from None
    ours = not ray.is_initialized()
    if ours:
        local = (
            {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
            if address == "local"
            else {}
        )
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise RunError(f"Cannot reach Ray at {address}: {error}. Check --ray.") from None
    dispatcher = Dispatcher(ray, components)
    serving = asyncio.create_task(dispatcher.serve())
    try:
        yield dispatcher
    finally:
        serving.cancel()
        await asyncio.wait([serving])
        if ours:
            ray.shutdown()
