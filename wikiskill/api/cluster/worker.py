"""A Ray actor that runs many rollouts at once. Its budget and its cache are the driver's."""

import asyncio
import itertools
import os
import pickle
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from wikiskill.api.cluster.shipping import Shipment
from wikiskill.api.components import Components
from wikiskill.core.errors import RunError, WikiskillError
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.models.budget import Budget
from wikiskill.models.cache import Cache
from wikiskill.models.meter import Bill
from wikiskill.models.pool import ModelPool
from wikiskill.skills.skill import Skills, write_files

_job: ContextVar[int] = ContextVar("job")


@dataclass(frozen=True)
class Setup:
    """What a worker needs once."""

    settings: Settings
    labels: Sequence[str]
    objects: bytes
    """Pickled, since their modules can be imported only once the shipment is unpacked."""
    prompts: Mapping[str, bytes]
    shipment: Shipment
    keys: Mapping[str, str]
    """Not in `runtime_env`, which Ray logs."""


@dataclass(frozen=True)
class Job:
    """One rollout, with the task's files."""

    id: int
    task: Task
    files: Mapping[str, bytes]
    skills: Skills
    repeat: str


@dataclass(frozen=True)
class Request:
    """From a worker: a call of the driver's budget or cache, or `finish` with a job's outcome."""

    job: int
    method: str
    arguments: tuple[Any, ...]
    ticket: int | None = None
    """None if it needs no answer."""


class Mailbox:
    """Messages travel in batches, as each of Ray's calls costs about as much as a rollout."""

    def __init__(self) -> None:
        self._messages: list[Any] = []
        self._filled = asyncio.Event()

    def put(self, message: Any) -> None:
        self._messages.append(message)
        self._filled.set()

    async def take(self) -> list[Any]:
        await self._filled.wait()
        self._filled.clear()
        taken, self._messages = self._messages, []
        return taken


class DriverProxy(Budget, Cache):
    """A worker's budget and cache, both of which are really the driver's."""

    def __init__(self, outbox: Mailbox) -> None:
        Budget.__init__(self)
        self._outbox, self._tickets = outbox, itertools.count()
        self.waiting: dict[int, asyncio.Future[Any]] = {}

    async def recall(self, key: str) -> Any:
        return await self._ask("recall", key)

    async def remember(self, key: str, value: Any) -> None:
        self._outbox.put(Request(_job.get(), "remember", (key, value)))

    async def admit(self, worst: float | None) -> None:
        await self._ask("admit", worst)

    async def settle(self, worst: float | None, bill: Bill) -> None:
        self._outbox.put(Request(_job.get(), "settle", (worst, bill)))

    async def _ask(self, method: str, *arguments: Any) -> Any:
        ticket = next(self._tickets)
        answered = self.waiting[ticket] = asyncio.get_running_loop().create_future()
        self._outbox.put(Request(_job.get(), method, arguments, ticket))
        if isinstance(answer := await answered, WikiskillError):
            raise answer
        return answer


class Worker:
    """The driver calls `send` with jobs and answers, and `receive` for requests."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._outbox = setup, Mailbox()
        self._driver = DriverProxy(self._outbox)
        self._folder = tempfile.TemporaryDirectory(prefix="wikiskill-")
        self._running: set[asyncio.Task[None]] = set()

    async def send(self, messages: list[Any]) -> None:
        for message in messages:
            if isinstance(message, Job):
                self._running.add(running := asyncio.create_task(self._run(message)))
                running.add_done_callback(self._running.discard)
            elif not (answered := self._driver.waiting.pop(message[0])).cancelled():
                answered.set_result(message[1])

    async def receive(self) -> list[Request]:
        return await self._outbox.take()

    async def close(self) -> None:
        self._folder.cleanup()

    @cached_property
    def _components(self) -> Components:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(256))
        setup, root = self._setup, Path(self._folder.name)
        os.environ.update(setup.keys)
        write_files(root, setup.prompts)
        settings = setup.shipment.unpacked(setup.settings)
        models = ModelPool(settings, pickle.loads(setup.objects), self._driver, self._driver)
        return Components.build(root, setup.labels, models)

    async def _run(self, job: Job) -> None:
        _job.set(job.id)
        outcome: Any
        try:
            root = self._components.root
            write_files(root, {p: data for p, data in job.files.items() if not (root / p).exists()})
            outcome = await self._components.runner(job.task, job.skills, job.repeat)
        except WikiskillError as error:
            outcome = error
        except Exception as error:
            outcome = RunError(
                f"A Ray worker failed: {type(error).__name__}: {error}. Check that each node has "
                "the packages that your code imports."
            )
        self._outbox.put(Request(job.id, "finish", (outcome,)))
