"""The curator's way through imported conversations: the worst first, a batch at a time."""

from wikiskill.core.corrections import first_correction
from wikiskill.core.history import LogBatch
from wikiskill.core.trace import Trace
from wikiskill.strategies import Turn

CHARS_A_LOG, SMALL_BATCH, LARGEST_BATCH = 2000, 3, 50
LOGS_SHARE = 0.6


def next_logs(turn: Turn) -> list[Trace]:
    model = turn.optimizer()
    size = min(int(model.prompt_chars * LOGS_SHARE) // CHARS_A_LOG, LARGEST_BATCH)
    return sorted(_unread(turn), key=_priority)[: SMALL_BATCH if model.small else max(size, 1)]


def has_new_logs(turn: Turn) -> bool:
    """Some are unread, or were read for this iteration."""
    return bool(batches_of(turn) or _unread(turn))


def batches_of(turn: Turn) -> list[LogBatch]:
    return [b for b in turn.wiki.workspace.log_batches() if b.iteration == turn.number]


def _unread(turn: Turn) -> list[Trace]:
    """One that was rated after it was read counts as unread."""
    if turn.settings.wiki == "none" or not turn.settings.log_batches:
        return []
    view = turn.wiki.workspace
    read = {name: mark for batch in view.log_batches() for name, mark in batch.traces.items()}
    in_release = {name for c in turn.curations for name in c.memory.get("imported", ())}
    return [
        trace
        for trace in view.imported
        if trace.id not in in_release and read.get(trace.id) != LogBatch.mark(trace)
    ]


def _priority(trace: Trace) -> tuple[int, float]:
    if trace.passed:
        return 3, 1
    if trace.feedback or first_correction(trace) is not None:
        return 0, trace.points
    if trace.failure or (trace.score is not None and trace.score <= 0.5):
        return 1, trace.points
    return 2, trace.points
