"""Expected answers that look wrong, found with no model."""

from collections.abc import Sequence

from wikiskill.core.trace import Trace
from wikiskill.strategies import Turn
from wikiskill.util.bm25 import BM25
from wikiskill.util.text import label_key, one_line

NEIGHBOURS = 5


def outvoted(turn: Turn, traces: Sequence[Trace]) -> dict[str, str]:
    """Failures where a taught agent and all the most similar training tasks say the same."""
    failed = [trace for trace in traces if not trace.passed and trace.expected and trace.answer]
    if not failed or not len(turn.skills):
        return {}
    index, found = BM25(task.input for task in turn.tasks), {}
    for trace in failed:
        nearest = [turn.tasks[position] for position in index.top(trace.input, NEIGHBOURS + 1)]
        answers = [label_key(task.answer) for task in nearest if task.id != trace.task]
        if len(answers) >= NEIGHBOURS and set(answers) == {label_key(trace.answer)}:
            found[trace.task] = (
                f"The agent and the {NEIGHBOURS} most similar tasks say "
                f"{one_line(trace.answer, 60)!r}, not {one_line(trace.expected, 60)!r}."
            )
    return found
