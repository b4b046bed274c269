"""How long a stage still needs, once the estimate has settled."""

from dataclasses import dataclass, field

FEWEST_TASKS, AGREEMENT = 6, 0.25


@dataclass
class TimeLeft:
    """The first task also pays for a start-up, and concurrent ones end in bursts."""

    total: int
    _ends: list[float] = field(default_factory=list)
    _is_settled: bool = False

    def advance(self, seconds: float) -> None:
        """`seconds` count from the start of the stage."""
        self._ends.append(seconds)
        if not self._is_settled and len(self._ends) >= FEWEST_TASKS:
            middle = len(self._ends) // 2
            early, whole = self._pace(middle), self._pace(len(self._ends) - 1)
            is_a_fair_sample = seconds - self._ends[0] >= self._ends[0] / 2 or middle > 50
            self._is_settled = is_a_fair_sample and abs(early - whole) <= AGREEMENT * whole

    @property
    def text(self) -> str:
        if not self._is_settled:
            return ""
        left = self._pace(len(self._ends) - 1) * (self.total - len(self._ends))
        return f"about {left:.0f} s left" if left < 120 else f"about {left / 60:.0f} min left"

    def _pace(self, last: int) -> float:
        return (self._ends[last] - self._ends[0]) / last
