"""A task's image, run by the user's Docker or Podman."""

import asyncio
import contextlib
import shutil
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wikiskill.core.checks import Container
from wikiskill.core.errors import InputError, RunError
from wikiskill.system.hidden_files import put_in_place
from wikiskill.system.mounted import Mounted
from wikiskill.system.process import Finished, fresh_folder, run_process
from wikiskill.system.sandbox import Sandbox
from wikiskill.system.watchdog import watched
from wikiskill.util.hashing import digest

ENGINE_SECONDS = 3600
# The folder belongs to the user, and git refuses that to the container's root.
_TRUSTING_GIT = {
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "safe.directory",
    "GIT_CONFIG_VALUE_0": "*",
}
_BEST_SHELL = 'PATH="${2:+$2:}$PATH"; exec "$(command -v bash || echo sh)" -c "$1"'


@dataclass(frozen=True)
class InContainer(Sandbox):
    """Runs commands in a container that has the attempt's folder as its working folder."""

    engine: str = ""
    name: str = ""
    first_on_path: str = ""

    async def run(
        self,
        command: str,
        folder: Path,
        timeout: float,
        stdin: str = "",
        readable: Sequence[Path] = (),
        variables: Mapping[str, str] | None = None,
    ) -> Finished:
        words = [self.engine, "exec", "--interactive", "--workdir", self.workdir]
        for name, value in {**_TRUSTING_GIT, **(variables or {})}.items():
            words += ["--env", f"{name}={value}"]
        words += [self.name, "sh", "-c", _BEST_SHELL, "sh", command, self.first_on_path]
        return await run_process(words, folder, timeout, stdin)

    @property
    def way_in(self) -> str:
        return f"{self.engine} exec --workdir {self.workdir} {self.name}"


@dataclass
class Containers:
    """Gives each attempt the place that its task needs. An image is built once."""

    _locks: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))

    @contextlib.asynccontextmanager
    async def started(
        self, container: Container, hidden: Mapping[str, bytes], folder: Path
    ) -> AsyncIterator[Sandbox]:
        if not container.needs_image and shutil.which("bwrap"):
            with fresh_folder() as root:
                yield Mounted.made(container, under(Container.BEFORE, hidden), folder, root)
            return
        if not container.image and not under(Container.BUILD, hidden):
            raise InputError("These tasks run under bubblewrap (bwrap), on Linux. Install it.")
        engine = next(filter(shutil.which, ("docker", "podman")), None)
        if engine is None:
            raise InputError(
                "These tasks need their container image, and neither docker nor podman is "
                "installed. Install one of them."
            )
        image = container.image or await self._built(engine, under(Container.BUILD, hidden))
        name = f"wikiskill-{uuid.uuid4().hex[:12]}"
        idle = ["--name", name, "--entrypoint", "sleep"]
        if not container.has_network:
            idle += ["--network", "none"]
        try:
            await _engine(engine, "create", *idle, "--", image, "infinity")
            # An image need not have its working folder yet.
            copy = [engine, "cp", f"{name}:{container.workdir}/.", str(folder)]
            await run_process(copy, folder, ENGINE_SECONDS)
            await _engine(engine, "rm", name)
            volume = ["--volume", f"{folder}:{container.workdir}:z"]
            await _engine(engine, "run", "--detach", *idle, *volume, "--", image, "infinity")
            with watched([engine, "rm", "--force", name]):
                yield InContainer(
                    workdir=container.workdir,
                    engine=engine,
                    name=name,
                    first_on_path=container.first_on_path,
                )
        finally:
            # What the container's root wrote could not be removed otherwise.
            release = ["exec", name, "chmod", "-R", "a+rwX", container.workdir]
            await run_process([engine, *release], Path(), 60)
            await run_process([engine, "rm", "--force", name], Path(), 60)

    async def _built(self, engine: str, files: Mapping[str, bytes]) -> str:
        tag = f"wikiskill-task:{digest({name: data.hex() for name, data in files.items()})[:16]}"
        async with self._locks[tag]:
            if (await run_process([engine, "image", "inspect", tag], Path(), 60)).code != 0:
                with fresh_folder() as context:
                    put_in_place(files, context)
                    (context / "skills").mkdir(exist_ok=True)  # A Dockerfile may copy it.
                    await _engine(engine, "build", "--tag", tag, str(context))
        return tag


def under(prefix: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name.removeprefix(prefix): files[name] for name in files if name.startswith(prefix)}


async def _engine(*command: str) -> None:
    finished = await run_process(command, Path(), ENGINE_SECONDS)
    if finished.code != 0:
        raise RunError(
            f"`{command[0]} {command[1]}` failed: {finished.last_words}. Check that "
            f"`{command[0]} info` works, and that the task's image can be built or pulled."
        )
