"""What the two seeded worlds share: a horizon, telemetry noise, and drift with its recovery."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any

from wikiskill.core.schema import Call
from wikiskill.core.task import Task
from wikiskill.environments import Outcome
from wikiskill.environments.toolbox import Toolbox


class Simulation(Toolbox, ABC):
    """The base of the seeded environments that present one event a step.

    `task.data` may give `seed`, `steps`, `noise` (lines a step) and `drift` (every N steps).
    """

    horizon: int

    def __init__(self, task: Task, actions: Iterable[Callable[..., Any]]) -> None:
        super().__init__("", actions)
        seed = task.data.get("seed", 0)
        self.horizon = task.data.get("steps", 50)
        self.random = random.Random(seed)
        self._noise_random = random.Random(f"noise {seed}")
        self._noise = task.data.get("noise", 0)
        self._drift = task.data.get("drift", 0)
        self.turn = 0
        self.recoveries: list[int] = []
        """For each drift, the wrong actions on the changed thing before a right one."""
        self._drifted: dict[str, int] = {}
        self._recovered = 0

    @abstractmethod
    def next_event(self) -> str: ...

    @abstractmethod
    def drift(self) -> tuple[str, str] | None:
        """Change the world behind the agent's back. Returns what changed, and the alert."""

    @abstractmethod
    def telemetry(self, draw: random.Random) -> str: ...

    def acted_on(self, thing: str, rightly: bool) -> None:
        if thing in self._drifted and rightly:
            del self._drifted[thing]
            self._recovered += 1
        elif thing in self._drifted:
            self.recoveries[self._drifted[thing]] += 1

    @property
    def unrecovered(self) -> int:
        """Drifts that no right action has followed. Their counts are only lower bounds."""
        return len(self.recoveries) - self._recovered

    async def reset(self) -> str:
        return self._observe()

    async def step(self, call: Call) -> Outcome:
        outcome = await super().step(call)
        self.turn += 1
        self.after(outcome)
        done = self.turn >= self.horizon
        text = outcome.observation if done else f"{outcome.observation}\n{self._observe()}"
        return Outcome(observation=text, ok=outcome.ok, done=done)

    def after(self, outcome: Outcome) -> None:
        """A world may take stock here, before the next event."""

    def wait(self) -> str:
        """Do nothing."""
        return "Waited."

    def _observe(self) -> str:
        lines = []
        is_due = self._drift and self.turn and self.turn % self._drift == 0
        change = self.drift() if is_due else None
        if change:
            thing, alert = change
            self._drifted[thing] = len(self.recoveries)
            self.recoveries.append(0)
            lines.append(alert)
        lines.append(self.next_event())
        noise = [self.telemetry(self._noise_random) for _ in range(self._noise)]
        if noise:
            lines += ["Telemetry:", *noise]
        return "\n".join(lines)
