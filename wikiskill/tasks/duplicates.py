"""Which tasks are copies or near-duplicates of each other."""

from collections.abc import Sequence

from wikiskill.core.task import Task
from wikiskill.tasks.splits import duplicate_key


def originals(tasks: Sequence[Task]) -> list[int]:
    """For each task, the position of the task that stands for it and all its variants."""
    first: dict[str, int] = {}
    return [first.setdefault(duplicate_key(task), n) for n, task in enumerate(tasks)]
