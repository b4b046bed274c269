"""The user's own graders. One that crashes is an error, never a zero."""

import inspect
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wikiskill.core.errors import RunError
from wikiskill.core.plugins import wants_context
from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.graders import Grader, GraderInputs
from wikiskill.system.commands import check_program
from wikiskill.system.context import Context
from wikiskill.system.process import Finished, fresh_folder, run_process
from wikiskill.system.sandbox import Sandbox
from wikiskill.util.concurrency import call
from wikiskill.util.json_text import find_json
from wikiskill.util.text import clip

_CRASH = re.compile(
    r"\ATraceback \(most recent call last\).*\n(?!AssertionError)\S[^\n]*\s*\Z"
    r"|\A\S+: No module named",
    re.S,
)


COMMAND = "command:"


@dataclass
class FunctionGrader(Grader):
    """The user's function of a task and an answer, or object with such a `grade` method."""

    function: Callable[..., Any]

    @classmethod
    def build(cls, inputs: GraderInputs) -> Grader:
        return from_object(inputs.target)

    def describe(self) -> str:
        own_words = self.function.__doc__ if inspect.isroutine(self.function) else ""
        return inspect.cleandoc(own_words) if own_words else super().describe()

    async def evaluate(self, context: Context) -> Grade:
        task = context.task
        extras = {"context": context} if wants_context(self.function) else {}
        try:
            return as_grade(await call(self.function, task, context.attempt.answer, **extras))
        except Exception as error:
            raise RunError(
                f"The grader failed on task {task.id}: {type(error).__name__}: {error}. It is "
                "called as grader(task, answer) and returns a score from 0 to 1, or a score "
                "and feedback. Fix it and repeat the command."
            ) from error


def from_object(thing: Any) -> Grader:
    instance = thing() if isinstance(thing, type) else thing
    return FunctionGrader(getattr(instance, "grade", instance))


def as_grade(value: Any) -> Grade:
    if isinstance(value, tuple):
        return Grade(score=value[0], feedback=value[1])
    return Grade.model_validate(value if isinstance(value, Grade | dict) else {"score": value})


@dataclass
class CommandGrader(Grader):
    """A command run where the agent worked. Exit 0 passes, 1 fails, and others are errors."""

    command: str
    timeout: float
    sandbox: Sandbox | None = None
    """Set when the folder holds what a sandboxed model wrote, which the tests will run."""

    @classmethod
    def build(cls, inputs: GraderInputs) -> Grader:
        command = inputs.name.removeprefix(COMMAND)
        check_program(command)
        return cls(command, inputs.settings.agent_timeout, inputs.sandbox)

    async def evaluate(self, context: Context) -> Grade:
        task, answer = context.task, context.attempt.answer
        with fresh_folder() as given:
            names = {
                "WIKISKILL_INPUT": task.input,
                "WIKISKILL_EXPECTED": task.answer,
                "WIKISKILL_ANSWER": answer,
            }
            for name, text in names.items():
                (given / name).write_text(text, encoding="utf-8")
            variables = {name: str(given / name) for name in names}
            finished = await self._run(context, given, variables | {"WIKISKILL_TASK_ID": task.id})
        if finished.code is None:
            return Grade(score=0, feedback=f"The check did not end within {self.timeout:g} s.")
        # pytest exits with 2 when the code under test does not even import.
        is_verdict = finished.code in (0, 1) or " during collection " in finished.stdout
        if not is_verdict or (finished.code and self._crashed(finished.stderr, context.folder)):
            raise self._error(task, f"exit code {finished.code}: {finished.last_words}")
        last_line = finished.stdout.strip().rpartition("\n")[2]
        if last_line.startswith("{") and '"score"' in last_line:
            try:
                return as_grade(find_json(last_line))
            except ValueError:
                raise self._error(task, f"it printed {last_line[:200]}") from None
        return Grade(
            score=finished.code == 0, feedback=clip(finished.stdout + finished.stderr, 2000)
        )

    async def _run(self, context: Context, given: Path, variables: dict[str, str]) -> Finished:
        folder, answer = context.folder, context.attempt.answer
        if self.sandbox:
            named = [Path(word) for word in re.findall(r"(?<![\w.])/[^\s'\";|&]+", self.command)]
            return await self.sandbox.run(
                self.command, folder, self.timeout, answer, [given, *named], variables
            )
        return await run_process(
            ["sh", "-c", self.command], folder, self.timeout, answer, os.environ | variables
        )

    @staticmethod
    def _crashed(stderr: str, folder: Path) -> bool:
        """Python exits 1 for its own bugs too. Code under test fails in the attempt's folder."""
        return bool(_CRASH.search(stderr)) and str(folder) not in stderr

    @staticmethod
    def _error(task: Task, cause: str) -> RunError:
        return RunError(
            f"The grader command crashed on task {task.id} ({cause}). It must exit 0 for a pass "
            "and 1 for a failure. Fix it and repeat the command."
        )
