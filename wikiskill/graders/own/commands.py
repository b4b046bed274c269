"""Checks that run a command where the agent worked."""

import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from statistics import fmean

from wikiskill.core.checks import Check
from wikiskill.core.errors import TaskError
from wikiskill.graders.own.finding import Finding
from wikiskill.system.context import Context
from wikiskill.system.process import Finished, run_process
from wikiskill.system.repositories import environment
from wikiskill.system.sandbox import Sandbox
from wikiskill.util.text import clip_around_error, one_line

OUTPUT_CHARS = 2400
_PYTEST_RESULT = re.compile(
    r"(?m)^(PASSED|XFAIL|XPASS|FAILED|ERROR) ([^[\n]+?(?:\[.*?\])?)(?: - .*)?$"
)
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


async def full_reward(check: Check, shell: Shell) -> Finding:
    """Harbor's verifier: /tests/test.sh writes the reward, and its exit code means nothing."""
    finished = await shell.run(
        "rm -rf /logs/verifier; mkdir -p /logs/verifier; bash /tests/test.sh"
    )
    if finished.code is None:
        return Finding("The tests", "give a full reward", False, shell.report(finished))
    written = await shell.run("cd /logs/verifier && { cat reward.json || cat reward.txt; }")
    reward = _reward(written.stdout)
    if reward is None:
        raise TaskError(
            f"The tests of task {shell.context.task.id} wrote no reward from 0 to 1 to "
            f"/logs/verifier: {finished.last_words}"
        )
    detail = f"They gave {reward:g}. {shell.report(finished)}"
    return Finding("The tests", "give a full reward", reward == 1, detail, credit=reward)


def _reward(text: str) -> float | None:
    """One number, or named ones: that called `reward`, or else their mean."""
    try:
        value = json.loads(text) if text.lstrip().startswith("{") else {"reward": text}
        reward = fmean(map(float, [value["reward"]] if "reward" in value else value.values()))
    except (ValueError, TypeError, RecursionError):
        return None
    return reward if 0 <= reward <= 1 else None


KINDS: dict[str, Callable[[Check, Shell], Awaitable[Finding]]] = {
    "command": command_passes,
    "tests": tests_pass,
    "reward": full_reward,
}
