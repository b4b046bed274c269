"""Progress on standard error: live bars on a terminal, plain lines anywhere else."""

import contextlib
import sys
import time
from collections.abc import Iterator

from wikiskill.core.history import Iteration
from wikiskill.core.progress import Progress
from wikiskill.core.results import Usage
from wikiskill.system.time_left import TimeLeft
from wikiskill.util.text import one_line

HEARTBEAT_SECONDS = 30


def for_stderr() -> Progress:
    return Live() if sys.stderr.isatty() else Plain()


def iteration_row(iteration: Iteration) -> str:
    score = "" if iteration.score is None else iteration.score_text
    what = one_line(iteration.summary or iteration.reason, 70)
    verdict = f"{'vetoed' if iteration.vetoed else iteration.verdict:<9} {score:>5}"
    return f"{iteration.number:>3}  {verdict}  best {iteration.best:.2f}  {what}"


class Plain(Progress):
    """Progress as plain lines on standard error, for logs and pipes."""

    def __init__(self) -> None:
        self._usage = Usage()
        self.stage("", None)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """A download says nothing about how long the stage's tasks take."""
        began = time.monotonic()
        yield
        self._began += time.monotonic() - began

    def stage(self, name: str, total: int | None = None) -> None:
        self._name = name
        self._total = total or 0
        self._done = 0
        self._left = TimeLeft(self._total)
        self._began = self._last_printed = time.monotonic()
        if name and total != 0:
            self.note(f"{name} ({total} tasks)" if total else name)

    def advance(self) -> None:
        self._done += 1
        now = time.monotonic()
        self._left.advance(now - self._began)
        if now - self._last_printed > HEARTBEAT_SECONDS:
            self._last_printed = now
            where = ", ".join(filter(None, [f"{self._done}/{self._total}", self._left.text]))
            self.note(f"  {where}; {self._usage.text}")

    def spent(self, usage: Usage) -> None:
        self._usage = usage

    def note(self, message: str) -> None:
        if "\x1b" in message:
            message = one_line(message, 2000)
        print(message, file=sys.stderr, flush=True)

    def iteration(self, iteration: Iteration) -> None:
        self.note(iteration_row(iteration))


class Live(Progress):
    """Progress as a live bar on a terminal."""

    def __init__(self) -> None:
        from rich import progress as bars
        from rich.console import Console

        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._bars = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(16),
            bars.TaskProgressColumn("{task.completed:.0f}/{task.total:.0f}"),
            bars.TextColumn("{task.fields[left]}", style="cyan", markup=False),
            bars.TextColumn("{task.fields[spent]}", style="dim", markup=False),
            console=self._console,
            transient=True,
            refresh_per_second=4,
        )
        self._spent = ""

    def __exit__(self, *error: object) -> None:
        self._bars.stop()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self._bars.stop()
        yield
        if self._bars.tasks:
            self._bars.start()

    def stage(self, name: str, total: int | None = None) -> None:
        for old in self._bars.task_ids:
            self._bars.remove_task(old)
        self._bars.add_task(name, total=total, spent=self._spent, left="")
        self._left = TimeLeft(total or 0)
        self._bars.start()

    def advance(self) -> None:
        task = self._bars.tasks[-1]
        self._left.advance(task.elapsed or 0)
        self._bars.update(task.id, advance=1, left=self._left.text)

    def spent(self, usage: Usage) -> None:
        self._spent = usage.text
        for task in self._bars.task_ids:
            self._bars.update(task, spent=self._spent)

    def note(self, message: str) -> None:
        self._console.print(one_line(message, 2000), style="dim")

    def iteration(self, iteration: Iteration) -> None:
        style = {"accepted": "bold green", "rejected": "red"}.get(iteration.verdict, "yellow")
        self._console.print(
            iteration_row(iteration), style=style, no_wrap=True, overflow="ellipsis"
        )
