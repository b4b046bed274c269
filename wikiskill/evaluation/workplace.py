"""What a task brings for the agent to work on: a checkout, a container, and hidden files."""

import asyncio
import base64
import contextlib
import io
import tarfile
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from wikiskill.core.checks import Container, Repository, has_own_checks
from wikiskill.core.errors import TaskError
from wikiskill.core.task import Task
from wikiskill.core.trace import Step
from wikiskill.skills.skill import Skills
from wikiskill.system.checkouts import Checkouts
from wikiskill.system.containers import Containers, under
from wikiskill.system.context import Context
from wikiskill.system.hidden_files import put_in_place
from wikiskill.system.repository_tests import restore_tests
from wikiskill.system.sandbox import Sandbox
from wikiskill.util.text import clip

DIFF_CHARS = 30_000
COPY_SECONDS = 300


@dataclass
class Workplaces:
    """Prepares an attempt's folder before the agent starts, and for the grader afterwards."""

    root: Path
    containers: Containers = field(default_factory=Containers)

    @cached_property
    def checkouts(self) -> Checkouts:
        return Checkouts.of_workspace(self.root)

    @contextlib.asynccontextmanager
    async def prepared(self, task: Task, context: Context) -> AsyncIterator[Context]:
        if repository := Repository.of(task):
            template = await self.checkouts.template(repository)
            await asyncio.to_thread(template.copy_to, context.folder)
        container = Container.of(task)
        if repository or container:
            put_in_place(self._contents(task.files), context.folder)
        if container is None:
            yield context
            return
        hidden = self._contents(task.hidden)
        async with self.containers.started(container, hidden, context.folder) as sandbox:
            if container.setup:
                await sandbox.run(container.setup, context.folder, COPY_SECONDS)
            yield replace(context, sandbox=sandbox)

    async def changes(self, task: Task, context: Context, skills: Skills) -> list[Step]:
        """The agent's diff, if it worked in a repository."""
        if repository := Repository.of(task):
            context.folder.mkdir(exist_ok=True)  # An agent may remove even that.
            template = await self.checkouts.template(repository)
            given = list(task.files)
            diff = await asyncio.to_thread(template.diff, context.folder, skills.names, given)
        elif context.sandbox and (context.folder / ".git").exists():
            diff = (await context.sandbox.run("git diff", context.folder, COPY_SECONDS)).stdout
        else:
            return []
        return [Step(kind="diff", text=clip(diff, DIFF_CHARS) or "No file was changed.")]

    async def reveal(self, task: Task, context: Context) -> None:
        """A benchmark's hidden files are for its environment, which reads them itself."""
        if (repository := Repository.of(task)) and repository.restores_tests:
            template = await self.checkouts.template(repository)
            await asyncio.to_thread(restore_tests, template, context.folder)
        if not task.hidden or not has_own_checks(task):
            return
        hidden = self._contents(task.hidden)
        of_container = (Container.BUILD, Container.BEFORE, Container.AFTER)
        plain = {name: hidden[name] for name in hidden if not name.startswith(of_container)}
        context.folder.mkdir(exist_ok=True)
        put_in_place(plain, context.folder)
        if context.sandbox and (late := under(Container.AFTER, hidden)):
            await _unpack(late, context.sandbox, context.folder)

    def _contents(self, stored: Mapping[str, str]) -> dict[str, bytes]:
        return {name: (self.root / path).read_bytes() for name, path in stored.items()}


async def _unpack(files: Mapping[str, bytes], sandbox: Sandbox, folder: Path) -> None:
    """From the inside, where a link that the agent left cannot lead out."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o755
            archive.addfile(member, io.BytesIO(content))
    command = "find /tests -mindepth 1 -delete; base64 -d | tar -x -m -o -C / -f -"
    text = base64.encodebytes(packed.getvalue()).decode()
    finished = await sandbox.run(command, folder, COPY_SECONDS, text)
    if finished.code != 0:
        raise TaskError(f"The task's tests could not be copied in: {finished.last_words}")
