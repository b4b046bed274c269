"""Which test tasks a verdict may rest on, and how many independent units they make."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from wikiskill.core.history import Scorecard
from wikiskill.core.task import Task
from wikiskill.evaluation.looks import LookBudget
from wikiskill.evaluation.statistics import Paired
from wikiskill.tasks.independence import evidence_units


@dataclass(frozen=True)
class Evidence:
    """The test tasks in independent groups, without those that learning or an old look has used."""

    groups: list[list[str]]
    leaked: int
    used_up: int

    @classmethod
    def of(cls, tasks: Sequence[Task], seen: Sequence[Task], budget: LookBudget) -> "Evidence":
        usable, used_up = budget.split_off_used_up(tasks)
        units = evidence_units(usable, [*seen, *used_up])
        return cls(units.groups, len(units.leaked), len(used_up))

    @property
    def tasks(self) -> int:
        return sum(map(len, self.groups))

    def paired(self, new: Scorecard, old: Scorecard) -> Paired:
        return Paired.of(
            fmean(new.scores[task] - old.scores[task] for task in group) for group in self.groups
        )
