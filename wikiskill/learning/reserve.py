"""Holds back enough of a budget for the final test, going by what rollouts have cost."""

import contextlib
import math
from collections.abc import AsyncIterator

from wikiskill.evaluation.validator import Validator
from wikiskill.skills.skill import Skills

# A skill that is not written yet will lengthen every prompt.
COST_MARGIN = 1.5
# Once rollouts take more than one call, through steps or retries, their number varies.
CALL_MARGIN = 1.25


class Reserve:
    """The part of the budget that learning may not spend, so that the test can still run."""

    def __init__(self, test: Validator, start: Skills, controls: int = 0) -> None:
        self._budget = test.rollouts.budget
        self._cache = test.rollouts.cache
        versions = {skills.version: skills for skills in (Skills(), start)}
        runs = 1 + controls + sum(test.saved(skills) is None for skills in versions.values())
        self._rollouts = runs * len(test.tasks) * test.repeats
        self._key = f"rate/{test.rollouts.fingerprint}"

    @contextlib.asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        """Learn the calls and the cost of a rollout from those made inside."""
        meter = self._budget.meter
        calls, cost = await self._cache.recall(self._key) or (1, 0.0)
        self._hold(calls, cost)
        calls_before, cost_before, rollouts_before = meter.calls, meter.cost, meter.rollouts
        yield
        if made := meter.rollouts - rollouts_before:
            calls = max(calls, (meter.calls - calls_before) / made)
            cost = max(cost, (meter.cost - cost_before) / made)
            await self._cache.remember(self._key, (calls, cost))
            self._hold(calls, cost)

    def _hold(self, calls: float, cost: float) -> None:
        margin = CALL_MARGIN if calls > 1 else 1
        self._budget.reserved_calls = math.ceil(self._rollouts * calls * margin)
        self._budget.reserved_cost = self._rollouts * cost * COST_MARGIN

    def release(self) -> str:
        """Hand the reserve over, and say what it was."""
        budget = self._budget
        if budget.max_cost is None:
            held = f"{budget.reserved_calls} calls"
        else:
            held = f"${budget.reserved_cost:.2f}"
        budget.reserved_calls = 0
        budget.reserved_cost = 0.0
        return held
