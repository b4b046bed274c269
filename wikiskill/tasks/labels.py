"""The labels that the grader is told, and under the `label` grader the agent too."""

from collections.abc import Sequence

from wikiskill.core.settings import Settings
from wikiskill.tasks.splits import Splits, labels_of


def known_labels(settings: Settings, splits: Splits) -> list[str]:
    if settings.grader not in ("label", "contains"):
        return []
    tasks = [task for split in splits.values() for task in split]
    if settings.grader == "contains":  # So that a reply cannot pass by listing them all.
        return labels_of(tasks)
    # Answers that hardly repeat are not labels, and listing held-out ones would leak them.
    return labels_of(tasks) or sorted({task.answer for task in splits["train"]})


def told_labels(settings: Settings, labels: Sequence[str]) -> Sequence[str]:
    return labels if settings.grader == "label" else []
