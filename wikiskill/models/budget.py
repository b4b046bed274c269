"""The hard caps on what a workspace may spend."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace

from wikiskill.core.errors import BudgetError
from wikiskill.core.progress import Progress
from wikiskill.models.journal import Journal
from wikiskill.models.meter import Bill, Meter


@dataclass
class Budget:
    """Lets a call or a rollout start only if the meter would stay under the caps."""

    meter: Meter = field(default_factory=lambda: Meter(Journal(), Progress()))
    max_calls: int | None = None
    max_cost: float | None = None
    max_rollouts: int | None = None
    reserved_calls: int = 0
    reserved_cost: float = 0.0
    calls_cap: str = ""
    cost_cap: str = ""
    """The flags to name in a message, where a cap for one run is the tighter."""
    _settled: asyncio.Event = field(default_factory=asyncio.Event, init=False)

    def for_one_run(self, calls: int | None, cost: float | None) -> "Budget":
        """With further caps, which count from now."""
        budget, spent = replace(self), self.meter
        if calls is not None and calls < self.left()[0]:
            budget.max_calls, budget.calls_cap = spent.calls + calls, f"--max-run-calls {calls}"
        if cost is not None and cost < self.left()[1]:
            budget.max_cost, budget.cost_cap = spent.cost + cost, f"--max-run-cost {cost:g}"
        return budget

    def left(self) -> tuple[float, float]:
        """Calls and dollars, less what is reserved."""
        calls = math.inf if self.max_calls is None else self.max_calls
        cost = math.inf if self.max_cost is None else self.max_cost
        spent = self.meter
        return calls - spent.calls - self.reserved_calls, cost - spent.cost - self.reserved_cost

    @contextlib.asynccontextmanager
    async def charge(self, worst: float | None) -> AsyncIterator[Bill]:
        await self.admit(worst)
        bill = Bill(worst)
        try:
            yield bill
        finally:
            await self.settle(worst, bill)

    async def admit(self, worst: float | None) -> None:
        while self._could_pass_max_cost(worst or 0) and self.meter.in_flight:
            self._settled.clear()  # A call in flight may turn out cheaper than its worst case.
            await self._settled.wait()
        if self._could_pass_max_cost(worst or 0):
            cap = self.cost_cap or f"--max-cost {self.max_cost:g}"
            raise BudgetError(f"The next call could pass {cap}.")
        if self.left()[0] <= 0:
            cap = self.calls_cap or f"--max-calls {self.max_calls}"
            raise BudgetError(f"The next call would pass {cap}.")
        self.meter.call_started(worst)

    async def settle(self, worst: float | None, bill: Bill) -> None:
        self.meter.call_ended(worst, bill)
        self._settled.set()

    def admit_rollout(self) -> None:
        if self.max_rollouts is not None and self.meter.rollouts >= self.max_rollouts:
            raise BudgetError(f"The next rollout would pass max_rollouts {self.max_rollouts}.")
        self.meter.rollouts += 1

    def _could_pass_max_cost(self, worst: float) -> bool:
        if self.max_cost is None:
            return False
        return self.meter.cost + worst + self.reserved_cost > self.max_cost
