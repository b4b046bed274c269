"""Learn a SKILL.md from an agent's own mistakes, and prove that it helps."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wikiskill.api import aevolve, evaluate, evolve
    from wikiskill.errors import BudgetError, InputError, RunError, WikiskillError
    from wikiskill.exporting.installing import export, load_skills
    from wikiskill.records import Attempt, Grade, Task
    from wikiskill.standalone import run

__all__ = [
    "Attempt",
    "BudgetError",
    "Grade",
    "InputError",
    "RunError",
    "Task",
    "WikiskillError",
    "aevolve",
    "evaluate",
    "evolve",
    "export",
    "load_skills",
    "run",
]

_HOMES = {
    "errors": ("BudgetError", "InputError", "RunError", "WikiskillError"),
    "records": ("Attempt", "Grade", "Task"),
    "api": ("aevolve", "evaluate", "evolve"),
    "exporting.installing": ("export", "load_skills"),
    "standalone": ("run",),
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `wikiskill --help` stays quick."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"wikiskill.{module}"), name)
    raise AttributeError(f"module 'wikiskill' has no attribute '{name}'")
