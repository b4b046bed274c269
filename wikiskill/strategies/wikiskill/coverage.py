"""Which training tasks to run: those from which something can still be learned."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.strategies import Turn
from wikiskill.strategies.examples import unquoted
from wikiskill.util.text import one_line

ENOUGH_FAILURES, SMALLEST_FIRST_BATCH = 10, 16
RECHECKED_SHARE, FEWEST_RECHECKED = 0.2, 4
CHANGES_SHOWN = 15


@dataclass(frozen=True)
class Coverage:
    """The training tasks by their latest result. "Earlier" means under other skills."""

    failing: list[Task]
    passing: list[Task]
    failed_earlier: list[Task]
    passed_earlier: list[Task]
    untried: list[Task]

    @classmethod
    def of(cls, turn: Turn) -> "Coverage":
        latest: dict[str, tuple[bool, bool]] = {}
        for curation in turn.curations:
            is_current = curation.memory.get("skills") == _skills_key(turn)
            for task, passed in curation.memory.get("passed", {}).items():
                latest[task] = is_current, passed
        suspects = turn.suspect_answers
        tasks = [task for task in turn.tasks if task.id not in suspects]

        def with_result(result: tuple[bool, bool] | None) -> list[Task]:
            return [task for task in tasks if latest.get(task.id) == result]

        return cls(
            failing=with_result((True, False)),
            passing=with_result((True, True)),
            failed_earlier=with_result((False, False)),
            passed_earlier=with_result((False, True)),
            untried=with_result(None),
        )


def remembered(turn: Turn, traces: Sequence[Trace]) -> dict[str, Any]:
    """What `Coverage` needs to know of this iteration later."""
    return {"skills": _skills_key(turn), "passed": {trace.task: trace.passed for trace in traces}}


def next_batch(turn: Turn, has_other_evidence: bool) -> list[Task] | None:
    """None once nothing is left to learn. Tasks that ran under these skills cost nothing."""
    coverage, size = Coverage.of(turn), _batch_size(turn)
    declined = _declined_twice(turn)
    is_covered = not coverage.untried and not coverage.failed_earlier
    was_run = bool(coverage.failing or coverage.passing)
    if is_covered and was_run and (declined or not coverage.failing) and not has_other_evidence:
        return None
    known = coverage.failing[:size] + coverage.passing[:size]
    failed_tries = len(turn.history) - _last_accepted(turn)
    # Known failures are enough to go on, until three tries on them have come to nothing.
    if len(coverage.failing) >= ENOUGH_FAILURES and failed_tries % 3 and not declined:
        return known
    count = max(round(RECHECKED_SHARE * len(coverage.passed_earlier)), FEWEST_RECHECKED)
    passes = turn.random("recheck").sample(coverage.passed_earlier, len(coverage.passed_earlier))
    rechecked = [] if was_run else passes[: min(count, size // 5 + 1)]
    # Old failures get at most half of the batch while untried tasks may hold new ones.
    half = max(size // 2, size - len(coverage.untried) - len(rechecked))
    new = [*coverage.failed_earlier[:half], *rechecked, *coverage.untried][:size]
    if not known and not new:  # Every task is suspect.
        return None
    affordable = turn.rollouts.affordable(len(new))
    if declined and not affordable:  # Stop at the cap, and do not ask about the same again.
        return new + known
    return new[: affordable if known else max(affordable, FEWEST_RECHECKED)] + known


def before_practice(turn: Turn) -> list[Task] | None:
    """Only a few quoted tasks run, to leave the rollouts for those that the proposer writes."""
    if _declined_twice(turn) or not turn.rollouts.affordable(1):
        return None
    coverage = Coverage.of(turn)
    others = [*coverage.failed_earlier, *coverage.untried, *coverage.passed_earlier]
    fresh = unquoted(others, [turn.skills])
    quoted = [task for task in others if task not in fresh]
    known = coverage.failing + coverage.passing
    new = fresh if known else fresh + quoted[:FEWEST_RECHECKED]
    return new[: turn.rollouts.affordable(len(new))] + known


def last_edit(turn: Turn, traces: Sequence[Trace]) -> str:
    """Which of these tasks went another way under the skills before."""
    before: dict[str, bool] = {}
    for curation in turn.curations:
        if curation.memory.get("skills") != _skills_key(turn):
            before |= curation.memory.get("passed", {})
    lines = []
    for title, now in (("It fixed", True), ("It broke", False)):
        changed = [t for t in traces if t.passed == now and before.get(t.task) == (not now)]
        if changed:
            shown = "; ".join(
                f"{t.task} ({one_line(t.input, 60)})" for t in changed[:CHANGES_SHOWN]
            )
            lines.append(f"{title} {len(changed)}: {shown}")
    return "\n".join(lines)


def _batch_size(turn: Turn) -> int:
    """Under a cap, the first batch only has to show how the agent fails.

    That holds for a large optimizer, which also reads the tasks that were not run.
    """
    if turn.history or turn.settings.max_rollouts is None or turn.optimizer().small:
        return turn.settings.batch
    enough = math.ceil(ENOUGH_FAILURES / (1 - turn.best))
    return min(max(enough, SMALLEST_FIRST_BATCH), turn.settings.batch)


def _declined_twice(turn: Turn) -> bool:
    return [iteration.verdict for iteration in turn.history[-2:]] == ["no_action"] * 2


def _last_accepted(turn: Turn) -> int:
    return max((i.number for i in turn.history if i.verdict == "accepted"), default=0)


def _skills_key(turn: Turn) -> str:
    return f"{turn.rollouts.fingerprint[:8]}-{turn.skills.version}"
