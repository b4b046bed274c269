"""Holds back enough of a budget for the final test, going by what rollouts have cost."""

import contextlib
import math
from collections.abc import AsyncIterator

from wikiskill.evaluation.validator import Validator
from wikiskill.models.meter import Meter
from wikiskill.skills.skill import Skills

# A skill that is not written yet will lengthen every prompt.
COST_MARGIN = 1.5
# Once rollouts take more than one call, through steps or retries, their number varies.
CALL_MARGIN = 1.25


class Reserve:
    def __init__(self, meter: Meter, test: Validator, start: Skills) -> None:
        self._meter = meter
        versions = {skills.version: skills for skills in (Skills(), start)}
        runs = 1 + sum(test.saved(skills) is None for skills in versions.values())
        self._rollouts = runs * len(test.tasks) * test.repeats
        self._key = f"rate/{test.rollouts.fingerprint}"

    @contextlib.asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        """Learn the calls and the cost of a rollout from those made inside."""
        meter = self._meter
        calls, cost = await meter.recall(self._key) or (1, 0.0)
        self._hold(calls, cost)
        before = meter.calls, meter.cost, meter.rollouts
        yield
        if made := meter.rollouts - before[2]:
            calls = max(calls, (meter.calls - before[0]) / made)
            cost = max(cost, (meter.cost - before[1]) / made)
            await meter.remember(self._key, (calls, cost))
            self._hold(calls, cost)

    def _hold(self, calls: float, cost: float) -> None:
        self._meter.reserved_calls = math.ceil(
            self._rollouts * calls * (CALL_MARGIN if calls > 1 else 1)
        )
        self._meter.reserved_cost = self._rollouts * cost * COST_MARGIN

    def release(self) -> str:
        """Hand the reserve over, and say what it was."""
        meter = self._meter
        held = (
            f"{meter.reserved_calls} calls"
            if meter.max_cost is None
            else f"${meter.reserved_cost:.2f}"
        )
        meter.reserved_calls, meter.reserved_cost = 0, 0.0
        return held
