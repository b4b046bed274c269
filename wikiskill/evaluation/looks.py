"""One error budget for all looks at the test split.

Each new result that is scored there is another chance of a lucky "proven". The first look may be
wrong in 2.5% of cases, and all later ones share another 2.5%.
"""

from collections.abc import Sequence

from pydantic import Field

from wikiskill.core.record import Record
from wikiskill.core.task import Task
from wikiskill.skills.skill import Skills
from wikiskill.tasks.independence import evidence_units
from wikiskill.tasks.splits import duplicate_key
from wikiskill.workspace.layout import Workspace

LOOK_BUDGET = "results/look-budget.json"
FIRST_TAIL = 0.025
RELEASED = "released"


def tail_of(look: int) -> float:
    """The chance of a false "proven" that a look may take. The later shares add up to one."""
    return FIRST_TAIL if look == 1 else FIRST_TAIL * 2 / (look * (look + 1))


class LookBudget(Record):
    """How often the test tasks have been looked at. Tasks are named by a digest of their text."""

    count: int = 0
    numbers: dict[str, int] = Field(default_factory=dict)
    """Each result's look, so that asking for the same result again is no new one."""
    seen: list[str] = Field(default_factory=list)
    used_up: list[str] = Field(default_factory=list)
    """Tasks from before the budget was renewed. No later verdict rests on them."""

    def looking(self, result: str, tasks: Sequence[Task]) -> "LookBudget":
        """The budget after a look. As many new tasks as old ones renew it."""
        if result in self.numbers:
            return self
        # Grading a result of version 0.1 again is the same look.
        numbers = dict(self.numbers)
        if number := numbers.pop(f"{RELEASED}-{result.partition('-')[2]}", None):
            return self.model_copy(update={"numbers": numbers | {result: number}})
        keys, seen = {_key(task) for task in tasks}, set(self.seen)
        is_renewed = self._is_renewed_by(tasks)
        count = 1 if is_renewed else self.count + 1
        return LookBudget(
            count=count,
            numbers=({} if is_renewed else self.numbers) | {result: count},
            seen=sorted(seen | keys),
            used_up=self.seen if is_renewed else self.used_up,
        )

    def _is_renewed_by(self, tasks: Sequence[Task]) -> bool:
        seen = set(self.seen)
        old = [task for task in tasks if _key(task) in seen]
        new = [task for task in tasks if _key(task) not in seen]
        if not old or not new:
            return not old
        in_use, _ = self.split_off_used_up(old)
        # A near-duplicate of an old task is nothing new.
        fresh = len(new) - len(evidence_units(new, old).leaked)
        return fresh >= max(len(in_use), 1)

    def forgetting(self, setup: str, version: str) -> "LookBudget":
        """After these skills were scored afresh, a result that involves them is a new look."""
        numbers = {
            result: number
            for result, number in self.numbers.items()
            if not (result.startswith(setup) and version in result)
        }
        return self.model_copy(update={"numbers": numbers})

    def split_off_used_up(self, tasks: Sequence[Task]) -> tuple[list[Task], list[Task]]:
        """The tasks that a verdict may rest on, and the others."""
        used_up = set(self.used_up)
        if not used_up:
            return list(tasks), []
        old = [task for task in tasks if _key(task) in used_up]
        return [task for task in tasks if _key(task) not in used_up], old


def result_name(setup: str, start: Skills, final: Skills) -> str:
    return f"{setup[:8]}-{start.version}-{final.version}"


def look_budget(workspace: Workspace, tasks: Sequence[Task]) -> LookBudget:
    """Version 0.1 kept no budget, but each of its looks left a scorecard."""
    if saved := workspace.record(LOOK_BUDGET, LookBudget):
        return saved
    start = workspace.starting_skills()
    baselines = (start.version, Skills().version)
    names = [path.stem for path in sorted(workspace.root.glob("results/test/*.json"))]
    looked_at = [name.split("-") for name in names if not name.endswith(baselines)]
    scored: set[str] = set()
    for setup, version in looked_at:
        card = workspace.scorecard("test", setup, version)
        scored |= card.scores.keys() if card else set()
    numbers = {f"{RELEASED}-{start.version}-{version}": len(looked_at) for _, version in looked_at}
    seen = sorted({_key(task) for task in tasks if task.id in scored})
    return LookBudget(count=len(looked_at), numbers=numbers, seen=seen)


def _key(task: Task) -> str:
    return duplicate_key(task)[:12]
