"""From a grader's name to a grader, and from the answers to a name."""

import json
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from wikiskill.core import plugins
from wikiskill.core.errors import InputError
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.graders import Grader, matching
from wikiskill.graders.custom import FunctionGrader
from wikiskill.graders.maths import Maths
from wikiskill.tasks.splits import labels_of

COMMAND = "command:"
TEXT_GRADERS: dict[str, Callable[[Settings, Sequence[str]], matching.TextGrader]] = {
    "label": lambda _, labels: matching.Label(labels),
    "exact": lambda *_: matching.Exact(),
    "contains": lambda *_: matching.Contains(),
    "regex": lambda *_: matching.Regex(),
    "numeric": lambda settings, _: matching.Numeric(settings.tolerance),
    "f1": lambda *_: matching.TokenF1(),
    "json": lambda *_: matching.JsonMatch(),
    "math": lambda *_: Maths(),
}


def spelled_out(name: str) -> str:
    """A command may be given bare; it is saved with its prefix."""
    if name in (*TEXT_GRADERS, "judge") or name.startswith(COMMAND) or plugins.is_reference(name):
        return name
    if " " in name or "/" in name or shutil.which(name):
        return COMMAND + name
    raise InputError(
        f"Unknown grader '{name}'. Use {', '.join(TEXT_GRADERS)}, judge, "
        "'command:COMMAND' or module:function."
    )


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


def from_object(thing: Any) -> Grader:
    thing = thing() if isinstance(thing, type) else thing
    return FunctionGrader(getattr(thing, "grade", thing))
