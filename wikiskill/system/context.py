"""What an agent and a grader are told about one attempt at one task."""

import contextlib
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from wikiskill.core.task import Task
from wikiskill.core.trace import Attempt
from wikiskill.system.process import fresh_folder
from wikiskill.system.sandbox import Sandbox

_current: ContextVar[Callable[[], Path]] = ContextVar("attempt_folder")


def attempt_folder() -> Path:
    """The running attempt's folder, for plug-ins whose signature has no `Context`."""
    return _current.get()()


@dataclass(frozen=True)
class Context:
    """One attempt: its task, its folder and, once the agent has finished, what the agent did."""

    task: Task
    """An agent gets it without the answer."""
    make_folder: Callable[[], Path] = attempt_folder
    attempt: Attempt = field(default_factory=Attempt)
    sandbox: Sandbox | None = None
    """Where commands have to run, if the task brings a file system of its own."""

    @property
    def folder(self) -> Path:
        """A fresh folder with the task's files, shared by the agent and the grader."""
        return self.make_folder()


@contextlib.contextmanager
def new_attempt(files: Mapping[str, str], root: Path) -> Iterator[Callable[[], Path]]:
    """Yields a function that makes the folder, since most attempts never need one."""
    with contextlib.ExitStack() as stack:

        @cache
        def make_folder() -> Path:
            folder = stack.enter_context(fresh_folder())
            for name, stored in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(root / stored, folder / name)
            return folder

        stack.callback(_current.reset, _current.set(make_folder))
        yield make_folder
