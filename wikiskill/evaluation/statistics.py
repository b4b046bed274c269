"""Paired comparison of two score lists over the same tasks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist

# Sums of fractional scores differ in their last bits with the order of addition.
TIE = 1e-9


@dataclass(frozen=True)
class Paired:
    """Running sums of per-task score differences, new minus old."""

    n: int = 0
    total: float = 0.0
    squares: float = 0.0
    fixed: int = 0
    broken: int = 0

    @classmethod
    def of(cls, differences: Iterable[float]) -> "Paired":
        paired = cls()
        for difference in differences:
            paired = paired.add(difference)
        return paired

    def add(self, difference: float, weight: int = 1) -> "Paired":
        """A weight of -1 takes a difference out again."""
        return Paired(
            self.n + weight,
            self.total + weight * difference,
            self.squares + weight * difference**2,
            self.fixed + weight * (difference > TIE),
            self.broken + weight * (difference < -TIE),
        )

    @property
    def gain(self) -> float:
        return self.total / self.n

    def interval(self, tail: float = 0.025) -> tuple[float, float]:
        """Bonett and Price's interval, with a t quantile.

        It adds one imaginary fixed task and one broken one. Without them, a handful of tasks
        that all agree would have no variance and would prove anything.
        """
        if self.n < 2:
            return -1.0, 1.0
        size = self.n + 2
        spread = math.sqrt(max(self.squares + 2 - self.total**2 / size, 0.0))
        margin = t_quantile(1 - tail, self.n - 1) * spread
        return max((self.total - margin) / size, -1.0), min((self.total + margin) / size, 1.0)

    def more_tasks(self, tail: float = 0.025) -> int | None:
        """Further tasks for an 80% chance of a verdict, if the gain seen is the true one."""
        if abs(self.total) < TIE:
            return None
        variance = (self.squares + 2) / (self.n + 2) - (self.total / (self.n + 2)) ** 2
        z = NormalDist().inv_cdf(1 - tail) + NormalDist().inv_cdf(0.8)
        return max(math.ceil(z**2 * variance / self.gain**2) - self.n, 1)


def t_quantile(probability: float, freedom: int) -> float:
    """Student's t by its series around the normal quantile, which spares us SciPy."""
    z = NormalDist().inv_cdf(probability)
    return (
        z
        + (z**3 + z) / (4 * freedom)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
        + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * freedom**3)
    )


def win_chance(seen: Paired, remaining: int) -> float:
    """The chance of ending ahead, if the remaining tasks resemble those seen."""
    size = seen.n + 2
    mean = seen.total / size
    variance = (seen.squares + 2) / size - mean**2
    spread = math.sqrt(variance * remaining * (1 + remaining / size))
    return 1 - NormalDist(seen.total + mean * remaining, spread).cdf(0.5)
