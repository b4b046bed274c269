"""The labels that the agent and the grader are told."""

from wikiskill.core.settings import Settings
from wikiskill.tasks.splits import Splits, labels_of


def known_labels(settings: Settings, splits: Splits) -> list[str]:
    if settings.grader != "label":
        return []
    tasks = [task for split in splits.values() for task in split]
    # Answers that hardly repeat are not labels, and listing held-out ones would leak them.
    return labels_of(tasks) or sorted({task.answer for task in splits["train"]})
