"""How many independent pieces of evidence a set of tasks holds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from wikiskill.core.task import Task
from wikiskill.tasks.duplicates import joined, originals


@dataclass(frozen=True)
class Units:
    """Held-out tasks, sorted into those that count together and those that do not count."""

    groups: list[list[str]]
    """Task ids, with copies, near-duplicates and the tasks of one `group` together."""
    leaked: list[str]
    """Ids of tasks that repeat a seen task or share its group. They are not in `groups`."""


def evidence_units(tasks: Sequence[Task], seen: Sequence[Task]) -> Units:
    original = originals([*tasks, *seen])
    seen_originals = set(original[len(tasks) :])
    seen_groups = {task.group for task in seen if task.group}
    leaked = []
    kept = []
    for position, task in enumerate(tasks):
        if original[position] in seen_originals or task.group in seen_groups:
            leaked.append(task.id)
        else:
            kept.append(position)
    groups: dict[int, list[str]] = defaultdict(list)
    units = joined([tasks[n] for n in kept], [original[n] for n in kept])
    for position, unit in zip(kept, units, strict=True):
        groups[unit].append(tasks[position].id)
    return Units(list(groups.values()), leaked)
