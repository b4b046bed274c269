"""Checks that run a command where the agent worked."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from wikiskill.core.checks import Check
from wikiskill.graders.own.finding import Finding
from wikiskill.system.context import Context
from wikiskill.system.process import Finished, run_process
from wikiskill.system.repositories import environment
from wikiskill.system.sandbox import Sandbox
from wikiskill.util.text import clip_around_error, one_line

OUTPUT_CHARS = 2400
_PYTEST_RESULT = re.compile(r"(?m)^(PASSED|XFAIL|XPASS|FAILED|ERROR) (.+?)(?: - .*)?$")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class Shell:
    """Runs a check's command in the attempt's folder, under the agent's sandbox if it had one."""

    context: Context
    timeout: float
    sandbox: Sandbox | None

    async def run(self, command: str) -> Finished:
        folder, variables = self.context.folder, {"WIKISKILL_TASK_ID": self.context.task.id}
        if self.sandbox:
            return await self.sandbox.run(command, folder, self.timeout, variables=variables)
        env = environment() | variables
        return await run_process(["sh", "-c", command], folder, self.timeout, env=env)

    def report(self, finished: Finished) -> str:
        ending = f"It exited with {finished.code}"
        if finished.code is None:
            ending = f"It did not end within {self.timeout:g} s"
        output = _COLOUR.sub("", finished.stdout + finished.stderr)
        output = output.replace(str(self.context.folder), ".")
        return f"{ending}:\n{clip_around_error(output, OUTPUT_CHARS)}"


async def command_passes(check: Check, shell: Shell) -> Finding:
    finished = await shell.run(check.values[0])
    subject = f"`{one_line(check.values[0])}`"
    return Finding(subject, "pass", finished.code == 0, shell.report(finished))


async def tests_pass(check: Check, shell: Shell) -> Finding:
    """The command prints pytest's `-rA` summary. A listed test that it does not name has failed."""
    command, *wanted = check.values
    finished = await shell.run(command)
    passed: dict[str, bool] = {}
    for status, name in _PYTEST_RESULT.findall(_COLOUR.sub("", finished.stdout)):
        for form in {name, name.split()[0]}:  # Public lists cut a test's name at its first space.
            passed[form] = passed.get(form, True) and status not in ("FAILED", "ERROR")
    skipped = set(re.findall(r"(?m)^(\S+::\S+).* SKIPPED\b", _COLOUR.sub("", finished.stdout)))
    # The first `at_least` have to pass. The others passed before, and may be skipped.
    failed = [
        name
        for number, name in enumerate(wanted)
        if not passed.get(name, number >= check.at_least and name in skipped)
    ]
    detail = f"These did not: {one_line(', '.join(failed), 400)}. {shell.report(finished)}"
    return Finding("The listed tests", "pass", not failed, detail)


KINDS: dict[str, Callable[[Check, Shell], Awaitable[Finding]]] = {
    "command": command_passes,
    "tests": tests_pass,
}
