"""Several drafts on training tasks, so that only the best one is validated."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from statistics import fmean

from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.skills.skill import Skills
from wikiskill.strategies import Proposal, Turn
from wikiskill.strategies.examples import unquoted

FEWEST_TASKS, USUAL_TASKS, MOST_TASKS = 3, 12, 80


def candidate_of(draft: Proposal) -> Skills:
    assert draft.skills is not None  # A proposal that declines is no draft.
    return draft.skills


def trial_size(training_tasks: int) -> int:
    return min(max(training_tasks // 10, USUAL_TASKS), MOST_TASKS, training_tasks)


def trial_tasks(turn: Turn, traces: Sequence[Trace], drafts: Iterable[Proposal]) -> list[Task]:
    """Tasks that no draft quotes. Failures and passes take turns, to show both help and harm."""
    candidates = [candidate_of(draft) for draft in drafts]
    passed = {trace.task: trace.passed for trace in traces}
    shuffled = turn.random("trial").sample(list(turn.tasks), len(turn.tasks))
    wanted = trial_size(len(turn.tasks))

    def with_result(result: bool | None) -> list[Task]:
        tasks = [task for task in shuffled if passed.get(task.id) is result]
        return unquoted(tasks[: 20 * MOST_TASKS], candidates)

    failing, passing = with_result(False), with_result(True)
    mixed = [t for row in zip_longest(failing[::2], passing, failing[1::2]) for t in row if t]
    if len(mixed) < wanted:
        mixed += with_result(None)
    return mixed[:wanted]


async def race(
    turn: Turn, drafts: Mapping[str, Proposal], tasks: Sequence[Task]
) -> tuple[str, str]:
    """The winner's name, and the results in words. A tie goes to the earlier draft.

    All run on the first half of the tasks, and only the best two on the rest.
    """
    cost_a_task = (len(drafts) + 2) / 2
    tasks = tasks[: int(turn.rollouts.affordable(round(len(tasks) * cost_a_task)) / cost_a_task)]
    if len(drafts) < 2 or len(tasks) < FEWEST_TASKS:
        return next(iter(drafts)), ""
    scores: dict[str, list[float]] = {name: [] for name in drafts}
    running, half = list(drafts), (len(tasks) + 1) // 2
    for heat in (tasks[:half], tasks[half:]):
        for name in running:
            stage = f"Iteration {turn.number}: trying {name}"
            traces = await turn.rollouts.training(stage, heat, candidate_of(drafts[name]))
            scores[name] += [trace.points for trace in traces]
        order = list(drafts)
        running = sorted(running, key=lambda name: (-fmean(scores[name]), order.index(name)))[:2]
    results = ", ".join(f"{name} {sum(got):g} of {len(got)}" for name, got in scores.items())
    return running[0], f"Raced on training tasks that no draft quotes: {results}."
