"""Learn a SKILL.md from an agent's own mistakes, and prove that it helps."""

import importlib
from typing import TYPE_CHECKING, Any

from wikiskill import aliases  # noqa: F401  Importing it keeps the released paths alive.

if TYPE_CHECKING:
    from wikiskill.api.drafting import draft
    from wikiskill.api.learning import aevolve, evolve
    from wikiskill.api.scoring import evaluate
    from wikiskill.api.standalone import run
    from wikiskill.core.errors import BudgetError, InputError, RunError, WikiskillError
    from wikiskill.core.task import Task
    from wikiskill.core.trace import Attempt, Grade
    from wikiskill.exporting.installing import export, load_skills
    from wikiskill.system.context import Context

__all__ = [
    "Attempt",
    "BudgetError",
    "Context",
    "Grade",
    "InputError",
    "RunError",
    "Task",
    "WikiskillError",
    "aevolve",
    "draft",
    "evaluate",
    "evolve",
    "export",
    "load_skills",
    "run",
]

_HOMES = {
    "core.errors": ("BudgetError", "InputError", "RunError", "WikiskillError"),
    "core.task": ("Task",),
    "core.trace": ("Attempt", "Grade"),
    "system.context": ("Context",),
    "api.learning": ("aevolve", "evolve"),
    "api.drafting": ("draft",),
    "api.scoring": ("evaluate",),
    "exporting.installing": ("export", "load_skills"),
    "api.standalone": ("run",),
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `wikiskill --help` stays quick."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"wikiskill.{module}"), name)
    raise AttributeError(f"module 'wikiskill' has no attribute '{name}'")
