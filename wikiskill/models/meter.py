"""Counts what a workspace has spent."""

from dataclasses import dataclass

from wikiskill.core.progress import Progress
from wikiskill.core.results import Usage
from wikiskill.models.journal import Journal


@dataclass
class Bill:
    """The price of one call. It starts at the worst case, which stands if no reply ever comes."""

    cost: float | None
    input_tokens: int = 0
    output_tokens: int = 0


class Meter:
    """Running totals of calls, rollouts, tokens and dollars, which survive a crash."""

    def __init__(
        self, journal: Journal, progress: Progress, committed: Usage | None = None
    ) -> None:
        self._journal = journal
        self.progress = progress
        saved, in_git = journal.get("spend") or {}, (committed or Usage()).model_dump()
        if saved.get("calls", -1) < in_git["calls"]:  # A clone, or a pull of what another spent.
            saved = {"rollouts": saved.get("rollouts", 0)} | in_git
        self.calls: int = saved["calls"]
        self.rollouts: int = saved.get("rollouts", 0)
        self.input_tokens: int = saved["input_tokens"]
        self.output_tokens: int = saved["output_tokens"]
        self.cost: float = saved["cost"] or 0.0
        self.in_flight = 0
        self._unpriced: bool = saved.get("unpriced", saved["cost"] is None)

    @property
    def usage(self) -> Usage:
        return Usage(
            calls=self.calls,
            input_tokens=self.input_tokens,
            output_tokens=self.output_tokens,
            cost=None if self._unpriced else round(self.cost, 8),
        )

    def call_started(self, worst: float | None) -> None:
        """A call counts at its worst before it is sent, so that not even a crash passes a cap."""
        self.calls += 1
        self.cost += worst or 0
        self.in_flight += 1
        self._save()

    def call_ended(self, worst: float | None, bill: Bill) -> None:
        self.cost = max(self.cost + (bill.cost or 0) - (worst or 0), 0.0)
        self._unpriced |= bill.cost is None
        self.input_tokens += bill.input_tokens
        self.output_tokens += bill.output_tokens
        self.in_flight -= 1
        if not self.in_flight:  # Until then the saved figure errs high, which is safe.
            self._save()
        self.progress.spent(self.usage)

    def _save(self) -> None:
        totals = {
            "calls": self.calls,
            "rollouts": self.rollouts,
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "cost": self.cost,
            "unpriced": self._unpriced,
        }
        self._journal.put("spend", totals)
