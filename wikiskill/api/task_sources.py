"""Where a workspace's tasks come from: Python objects, a benchmark or a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.graders.registry import TEXT_GRADERS
from wikiskill.suites.benchmark import Benchmark
from wikiskill.tasks.formats.registry import from_table, read_any
from wikiskill.tasks.reader import TaskSource
from wikiskill.tasks.table import from_records


def read_source(
    settings: Settings,
    objects: Mapping[str, Any],
    root: Path,
    asked: bool,
    frozen: Sequence[Task] = (),
) -> TaskSource | None:
    """None where the frozen tasks stand, as in a clone far from the original file."""
    needs_answers = settings.grader in TEXT_GRADERS or not (settings.grader or settings.environment)
    if (given := objects.get("tasks")) is not None:
        rows = given.to_dict("records") if hasattr(given, "to_dict") else list(given)
        if rows and all(isinstance(row, Task) for row in rows):
            return TaskSource(rows)
        try:
            table = from_records([(f"item {number}", row) for number, row in enumerate(rows, 1)])
            return from_table(table, Path.cwd() / "tasks", settings, needs_answers, root, frozen)
        except ValueError as error:
            raise InputError(f"Cannot use the tasks: {error}.") from None
    if settings.benchmark:
        data = (root / settings.data).resolve() if settings.data else None
        is_at_hand = asked or (data is not None and data.exists())
        if not is_at_hand:
            return None
        # A copy numbers the repeated ids of a loader that filled the list itself.
        return replace(Benchmark.named(settings.benchmark).load(settings, data))
    if settings.tasks and (asked or (root / settings.tasks).resolve().exists()):
        return read_any((root / settings.tasks).resolve(), settings, needs_answers, root, frozen)
    return None
