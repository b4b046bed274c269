"""Practice tasks: the proposer writes its own once the skills quote the training tasks.

An agent copies the answer to a quoted task, so a pass there hides what it gets wrong on new ones.
"""

from collections.abc import Mapping, Sequence

from wikiskill.core.schema import array, obj, string
from wikiskill.core.task import Task
from wikiskill.strategies import Turn
from wikiskill.strategies.examples import unquoted
from wikiskill.strategies.wikiskill.racing import USUAL_TASKS
from wikiskill.util.hashing import digest

MOST_PRACTICE_TASKS = 24
PRACTICE_TASKS = array(
    obj(input=string(minLength=1), answer=string(minLength=1)), maxItems=MOST_PRACTICE_TASKS
)


def needs_practice(turn: Turn) -> bool:
    """Most training tasks are quoted, and too few are left to judge the skills by."""
    if not turn.takes_new_tasks or turn.settings.exhaustive or turn.optimizer().small:
        return False
    left = len(unquoted(turn.tasks, [turn.skills]))
    return left < min(USUAL_TASKS, len(turn.tasks) / 2)


def practice_tasks(written: Sequence[Mapping[str, str]]) -> list[Task]:
    answers = {entry["input"]: entry["answer"] for entry in written}
    return [
        Task(id=f"practice-{digest(text)[:6]}", input=text, answer=answer)
        for text, answer in answers.items()
    ]
