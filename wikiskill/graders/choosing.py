"""Choose a grader from the look of the answers, where the user names none."""

import json
from collections.abc import Sequence
from contextlib import suppress

from wikiskill.core.task import Task
from wikiskill.graders import matching
from wikiskill.tasks.splits import labels_of


def obvious_grader(tasks: Sequence[Task]) -> str:
    labels = labels_of(tasks)
    with suppress(ValueError):
        for task in tasks:
            matching.number(task.answer)
        return "label" if 0 < len(labels) <= 5 else "numeric"
    with suppress(ValueError, RecursionError):
        if all(isinstance(json.loads(task.answer), dict | list) for task in tasks):
            return "json"
    return "label" if labels else "exact"
