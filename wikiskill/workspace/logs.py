"""Imported conversations. One that is also a held-out task is kept where no optimizer reads."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import accumulate

from wikiskill.core.record import Files
from wikiskill.core.task import Split, Task
from wikiskill.core.trace import Trace
from wikiskill.util.hashing import digest
from wikiskill.util.text import fold
from wikiskill.workspace.layout import RETIRED, Workspace, saving

READABLE, WITHHELD = "raw/traces", "results/withheld"
SHORTEST_LATER_TURN = 4
"""In words. "Yes, please" in a long chat gives no task away."""
SHORTEST_EARLIER_TURN = 8
"""Of a task. "Hello, I have a question" opens conversations that have nothing else in common."""


def imported(workspace: Workspace, folder: str = READABLE) -> list[Trace]:
    files = sorted((workspace.root / folder).glob("imported-*.json"))
    found = (workspace.record(f"{folder}/{file.name}", Trace) for file in files)
    # A task that was drafted from a conversation has its name, and so begins that of its traces.
    return [trace for trace in found if trace and trace.id == trace.task]


def placing(
    workspace: Workspace, splits: Mapping[Split, Sequence[Task]], new: Iterable[Trace] = ()
) -> Files:
    """What puts each conversation, old or new, on its side of the fence."""
    readable = {trace.id: trace for trace in imported(workspace)}
    new = list(new)
    if not readable and not new:
        return {}
    both = [splits, workspace.splits(RETIRED)]
    held_out = [t for tasks in both for s in ("validation", "test") for t in tasks.get(s, ())]
    marks = {mark for task in held_out for mark in _marks_of_task(task)}
    files: dict[str, str | bytes | None] = {}
    for trace in (readable | {trace.id: trace for trace in new}).values():
        withheld = f"{WITHHELD}/{trace.id}.json"
        if marks & _marks(trace) or (workspace.root / withheld).exists():
            files |= {trace.path: None, **saving(withheld, trace)}
        elif trace is not readable.get(trace.id):
            files |= saving(trace.path, trace)
    return files


def already_seen(workspace: Workspace, tasks: Sequence[Task]) -> list[Task]:
    """Those whose conversation was in raw/ while the optimizer worked."""
    if not workspace.curations() and not workspace.log_batches():
        return []
    read = {name for batch in workspace.log_batches() for name in batch.traces}
    read |= {name for c in workspace.curations() for name in c.memory.get("imported", ())}
    marks = {mark for trace in imported(workspace) if trace.id in read for mark in _marks(trace)}
    return [task for task in tasks if marks & _marks_of_task(task)] if marks else []


def _marks(trace: Trace) -> set[str]:
    later = [_wording(turn) for step in trace.steps if (turn := step.user_turn)]
    telling = [turn for turn in later if len(turn.split()) >= SHORTEST_LATER_TURN]
    beginnings = accumulate([_wording(trace.input), *later], digest)
    return {trace.id, *beginnings, *telling} - {""}


def _marks_of_task(task: Task) -> set[str]:
    """Its id still tells after a person has reworded it."""
    messages = task.data.get("chat_messages", ())
    turns = [_wording(message["content"]) for message in messages if message["role"] == "user"]
    if not turns:
        return {task.id, _wording(task.input)}
    telling = [turn for turn in turns if len(turn.split()) >= SHORTEST_EARLIER_TURN]
    return {task.id, reduce(digest, turns), turns[-1], *telling}


def _wording(text: str) -> str:
    return " ".join(re.findall(r"\w+", fold(text)))
