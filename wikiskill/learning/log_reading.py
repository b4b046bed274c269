"""Imported conversations, read before an iteration. Each batch is one commit, so it resumes."""

from typing import Protocol, runtime_checkable

from wikiskill.core.errors import ContentRefusedError, ReplyError
from wikiskill.core.history import LogBatch
from wikiskill.core.progress import Progress
from wikiskill.core.trace import Trace
from wikiskill.learning.recorder import Recorder
from wikiskill.models.budget import Budget
from wikiskill.models.scope import scope
from wikiskill.strategies import Findings, Turn


@runtime_checkable
class ReadsLogs(Protocol):
    """A strategy that learns from imported conversations too."""

    def next_logs(self, turn: Turn) -> list[Trace]: ...

    async def curate_logs(self, turn: Turn, logs: list[Trace]) -> Findings: ...


async def read_logs(
    strategy: ReadsLogs, turn: Turn, recorder: Recorder, budget: Budget, progress: Progress
) -> None:
    """It stops at half of what the caps leave, so that the lessons can still be tried."""
    calls_left, cost_left = budget.left()
    done = sum(batch.iteration == turn.number for batch in recorder.workspace.log_batches())
    for number in range(done + 1, turn.settings.log_batches + 1):
        calls, cost = budget.left()
        if calls < calls_left / 2 or cost < cost_left / 2 or not (logs := strategy.next_logs(turn)):
            return
        recorder.compact_if_due(turn.settings.wiki_budget)
        progress.stage(f"Iteration {turn.number}: reading logs, batch {number}")
        try:
            with scope(turn.number, "logs", number, turn.settings.seed):
                findings = await strategy.curate_logs(turn, logs)
        except (ReplyError, ContentRefusedError) as error:
            findings = Findings(note=f"The curator's reply could not be used: {error}")
            progress.note(findings.note)
        marks = {trace.id: LogBatch.mark(trace) for trace in logs}
        batch = LogBatch(iteration=turn.number, traces=marks, patterns=list(findings.patterns))
        recorder.read_logs(batch, findings)
