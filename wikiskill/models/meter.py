"""What a workspace has spent, the hard caps on it, and the replies it has already paid for."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from wikiskill.core.errors import BudgetError
from wikiskill.core.progress import Progress
from wikiskill.core.results import Usage
from wikiskill.models.journal import Journal


@dataclass
class Bill:
    """Starts at the worst case, which stands if the outcome of the call is never known."""

    cost: float | None
    input_tokens: int = 0
    output_tokens: int = 0


class Meter:
    def __init__(
        self,
        journal: Journal,
        progress: Progress,
        committed: Usage | None = None,
        max_calls: int | None = None,
        max_cost: float | None = None,
    ) -> None:
        self._journal, self.progress = journal, progress
        self.max_calls, self.max_cost = max_calls, max_cost
        saved = journal.get("spend") or (committed or Usage()).model_dump()
        self.calls: int = saved["calls"]
        self.rollouts: int = saved.get("rollouts", 0)
        self._tokens = [saved["input_tokens"], saved["output_tokens"]]
        self.cost: float = saved["cost"] or 0.0
        self._unpriced: bool = saved.get("unpriced", saved["cost"] is None)
        self.reserved_calls, self.reserved_cost = 0, 0.0
        self._in_flight = 0
        self._settled = asyncio.Event()

    @property
    def usage(self) -> Usage:
        return Usage(
            calls=self.calls,
            input_tokens=self._tokens[0],
            output_tokens=self._tokens[1],
            cost=None if self._unpriced else round(self.cost, 8),
        )

    async def recall(self, key: str) -> Any:
        return self._journal.get(key)

    async def remember(self, key: str, value: Any) -> None:
        self._journal.put(key, value)

    @contextlib.asynccontextmanager
    async def charge(self, worst: float | None) -> AsyncIterator[Bill]:
        await self.admit(worst)
        bill = Bill(worst)
        try:
            yield bill
        finally:
            await self.settle(worst, bill)

    async def admit(self, worst: float | None) -> None:
        """Count a call at its worst before it is sent, so that not even a crash passes a cap."""
        while (
            self.max_cost is not None
            and self.cost + (worst or 0) + self.reserved_cost > self.max_cost
        ):
            if not self._in_flight:
                raise BudgetError(f"The next call could pass --max-cost {self.max_cost:g}.")
            self._settled.clear()
            await self._settled.wait()
        if self.max_calls is not None and self.calls + self.reserved_calls >= self.max_calls:
            raise BudgetError(f"The next call would pass --max-calls {self.max_calls}.")
        self.calls += 1
        self.cost += worst or 0
        self._in_flight += 1
        self.save()

    async def settle(self, worst: float | None, bill: Bill) -> None:
        self.cost = max(self.cost + (bill.cost or 0) - (worst or 0), 0.0)
        self._unpriced |= bill.cost is None
        self._tokens = [self._tokens[0] + bill.input_tokens, self._tokens[1] + bill.output_tokens]
        self._in_flight -= 1
        self._settled.set()
        if not self._in_flight:  # Until then the saved figure errs high, which is safe.
            self.save()
        self.progress.spent(self.usage)

    def save(self) -> None:
        self._journal.put(
            "spend",
            {
                "calls": self.calls,
                "rollouts": self.rollouts,
                "input_tokens": self._tokens[0],
                "output_tokens": self._tokens[1],
                "cost": self.cost,
                "unpriced": self._unpriced,
            },
        )
