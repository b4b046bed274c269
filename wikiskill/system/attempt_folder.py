"""The fresh folder of one attempt, shared by its agent and its grader, made only if asked for."""

import contextlib
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from wikiskill.system.process import fresh_folder

_current: ContextVar[Callable[[], Path]] = ContextVar("attempt_folder")


def attempt_folder() -> Path:
    return _current.get()()


@contextlib.contextmanager
def new_attempt(files: Mapping[str, str], root: Path) -> Iterator[None]:
    with contextlib.ExitStack() as stack:

        @cache
        def make() -> Path:
            folder = stack.enter_context(fresh_folder())
            for name, stored in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(root / stored, folder / name)
            return folder

        stack.callback(_current.reset, _current.set(make))
        yield
