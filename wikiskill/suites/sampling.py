"""Fill splits of exact sizes from a pool of tasks."""

from collections.abc import Iterable, Mapping, Sequence

from wikiskill.core.task import SPLITS, Split, Task
from wikiskill.tasks.duplicates import originals
from wikiskill.tasks.reader import TaskSource


def distinct(tasks: Sequence[Task]) -> list[Task]:
    """The first of each task's copies and near-duplicates, which must not span splits."""
    first = originals(tasks)
    return [task for position, task in enumerate(tasks) if first[position] == position]


def fill(source: TaskSource, pool: Iterable[Task], sizes: Mapping[Split, int]) -> None:
    """Take tasks from the front of the pool for each split in turn."""
    tasks = list(pool)
    places = [split for split in SPLITS for _ in range(sizes.get(split, 0))]
    if len(tasks) < len(places):
        raise ValueError(f"{len(places)} distinct tasks are needed, and it has {len(tasks)}")
    for task, split in zip(tasks, places, strict=False):
        source.add(task, split)
