"""The hard caps on what a workspace may spend."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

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
    _settled: asyncio.Event = field(default_factory=asyncio.Event, init=False)

    @contextlib.asynccontextmanager
    async def charge(self, worst: float | None) -> AsyncIterator[Bill]:
        await self.admit(worst)
        bill = Bill(worst)
        try:
            yield bill
        finally:
            await self.settle(worst, bill)

    async def admit(self, worst: float | None) -> None:
        while self._could_pass_max_cost(worst or 0):
            if not self.meter.in_flight:
                raise BudgetError(f"The next call could pass --max-cost {self.max_cost:g}.")
            self._settled.clear()  # A call in flight may turn out cheaper than its worst case.
            await self._settled.wait()
        if self.max_calls is not None and self.meter.calls + self.reserved_calls >= self.max_calls:
            raise BudgetError(f"The next call would pass --max-calls {self.max_calls}.")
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
