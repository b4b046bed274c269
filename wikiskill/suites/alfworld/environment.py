"""ALFWorld's household games, each in a worker process of its own.

The engine is not thread-safe, and leaks a mapped library with every game that it loads.
"""

import asyncio
import contextlib
import importlib.util
import json
import sys
from typing import Any

from wikiskill.core.errors import RunError, missing_extra
from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.environments import EnvironmentContext, Outcome
from wikiskill.environments.toolbox import Toolbox

ENGINE_SECONDS = 300


class Alfworld(Toolbox):
    """An environment for one ALFWorld text game, scored by whether the goal is reached."""

    instructions = (
        "You are in a house. Reach the goal by giving one of the listed commands at a time."
    )
    horizon = 50

    def __init__(self, task: Task, context: EnvironmentContext) -> None:
        if not importlib.util.find_spec("alfworld"):
            raise missing_extra("ALFWorld", "alfworld")
        super().__init__("", [self.act])
        self._game = context.root / task.hidden["game"]
        self._won = False
        self._worker: asyncio.subprocess.Process | None = None

    async def reset(self) -> str:
        pipe = asyncio.subprocess.PIPE
        self._worker = await asyncio.create_subprocess_exec(
            sys.executable,
            "-m",
            "wikiskill.suites.alfworld.worker",
            self._game,
            stdin=pipe,
            stdout=pipe,
            stderr=asyncio.subprocess.DEVNULL,
        )
        return _shown(await self._exchange(None))

    async def act(self, command: str) -> Outcome:
        """Give one command, exactly as it is listed."""
        state = await self._exchange(command)
        self._won = state["won"]
        return Outcome(
            observation=_shown(state), ok=state["text"] != "Nothing happens.", done=self._won
        )

    async def grade(self, answer: str) -> Grade:
        return Grade(
            score=self._won,
            feedback="The goal was reached." if self._won else "The goal was not reached.",
        )

    async def close(self) -> None:
        if self._worker:
            with contextlib.suppress(ProcessLookupError):
                self._worker.kill()
            await self._worker.communicate()

    async def _exchange(self, command: str | None) -> Any:
        assert self._worker and self._worker.stdin and self._worker.stdout
        try:
            if command is not None:
                self._worker.stdin.write(json.dumps(command).encode() + b"\n")
            return json.loads(
                await asyncio.wait_for(self._worker.stdout.readline(), ENGINE_SECONDS)
            )
        except (ValueError, OSError):
            raise RunError(
                "The ALFWorld engine stopped. To see why, run: python -m "
                f"wikiskill.suites.alfworld.worker {self._game}"
            ) from None


def _shown(state: dict[str, Any]) -> str:
    return f"{state['text']}\nCommands: {'; '.join(state['commands'])}"
