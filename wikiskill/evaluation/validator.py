"""Scores skills on a held-out split, and stops as soon as a candidate cannot win."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from statistics import fmean

from wikiskill.core.history import Scorecard
from wikiskill.core.record import Files
from wikiskill.core.task import Split, Task
from wikiskill.core.trace import Trace
from wikiskill.evaluation.degenerate import degenerate_replies
from wikiskill.evaluation.experiment import setup_of
from wikiskill.evaluation.rollouts import Rollouts
from wikiskill.evaluation.statistics import Paired, win_chance
from wikiskill.graders.form import right_in_substance
from wikiskill.skills.skill import Skills
from wikiskill.util.concurrency import each
from wikiskill.workspace.answers import saving_answers
from wikiskill.workspace.layout import Workspace, saving, saving_version, scorecard_path

FUTILE_BELOW = 0.05
FUTILITY_FROM = 10


def paired(new: Scorecard, old: Scorecard) -> Paired:
    return Paired.of(score - old.scores[task] for task, score in new.scores.items())


@dataclass
class Validator:
    """Scores skills on one split, and keeps each result as a scorecard."""

    split: Split
    tasks: Sequence[Task]
    rollouts: Rollouts
    workspace: Workspace
    repeats: int = 1
    seen: Sequence[Task] = ()
    """The tasks that learning used, which the test split's must not be copies of."""
    _traces: dict[str, list[Trace]] = field(default_factory=dict)
    """Those behind the latest scorecard of each version."""

    @cached_property
    def setup(self) -> str:
        return setup_of(self.rollouts.fingerprint, self.tasks, self.repeats)

    def saved(self, skills: Skills) -> Scorecard | None:
        card = self.workspace.scorecard(self.split, self.setup, skills.version)
        return card if card and not card.unscored else None

    def saving(self, skills: Skills, card: Scorecard) -> Files:
        path = scorecard_path(self.split, self.setup, skills.version)
        traces = self._traces.get(skills.version, [])
        is_whole = {trace.task for trace in traces} == card.scores.keys()
        answers = saving_answers(self.split, self.setup, skills.version, traces if is_whole else [])
        return {**saving(path, card), **saving_version(skills), **answers}

    async def measure(self, skills: Skills, stage: str) -> Scorecard:
        return self.saved(skills) or await self._score(skills, stage, self.tasks, lambda *_: True)

    async def challenge(
        self,
        candidate: Skills,
        best: Scorecard,
        passes: Callable[[Paired], bool],
        stage: str,
        futility: bool = False,
    ) -> Scorecard:
        """Score a candidate for as long as it could still pass."""
        at_best = Paired.of(1 - score for score in best.scores.values())
        seen = Paired()

        def has_hope(task: Task, score: float) -> bool:
            nonlocal at_best, seen
            old = best.scores[task.id]
            at_best, seen = at_best.add(1 - old, weight=-1).add(score - old), seen.add(score - old)
            left = len(self.tasks) - seen.n
            futile = (
                futility
                and left
                and seen.n >= FUTILITY_FROM
                and win_chance(seen, left) < FUTILE_BELOW
            )
            return passes(at_best) and not futile

        # A win has to come from the incumbent's failures. A forecast needs a fair sample instead.
        order = (
            self.tasks if futility else sorted(self.tasks, key=lambda task: best.scores[task.id])
        )
        return self.saved(candidate) or await self._score(candidate, stage, order, has_hope)

    async def measure_again(self, skills: Skills, stage: str, cache_scope: str) -> Scorecard:
        return await self._score(skills, stage, self.tasks, lambda *_: True, cache_scope)

    async def _score(
        self,
        skills: Skills,
        stage: str,
        order: Sequence[Task],
        goes_on: Callable[[Task, float], bool],
        cache_scope: str = "",
    ) -> Scorecard:
        """Results count in task order, whenever they arrive, so timing never moves a score."""
        arrived: dict[str, list[Trace]] = {}
        counted, going = 0, True

        async def work(task: Task) -> None:
            nonlocal counted, going
            arrived[task.id] = [
                await batch.run(task, f"{cache_scope}{repeat or ''}")
                for repeat in range(self.repeats)
            ]
            self.rollouts.progress.advance()
            while going and counted < len(order) and order[counted].id in arrived:
                going = goes_on(order[counted], _mean_score(arrived[order[counted].id]))
                counted += 1

        self.rollouts.progress.stage(stage, len(order))
        async with self.rollouts.batch(order, skills, counted=self.split != "test") as batch:
            await each(takewhile(lambda _: going, order), work, self.rollouts.concurrency)
        results = [(task, arrived[task.id]) for task in order[:counted]]
        self._traces[skills.version] = [trace for _, traces in results for trace in traces]
        return self._scorecard(results, unscored=len(order) - counted)

    def _scorecard(self, results: Sequence[tuple[Task, list[Trace]]], unscored: int) -> Scorecard:
        labels = self.rollouts.labels
        failures = {task.id: max(trace.failure for trace in traces) for task, traces in results}
        return Scorecard(
            scores={task.id: _mean_score(traces) for task, traces in results},
            failures={task: failure for task, failure in failures.items() if failure},
            unscored=unscored,
            misformatted=[
                task.id
                for task, traces in results
                if any(not t.passed and right_in_substance(task, t.answer, labels) for t in traces)
            ],
            degenerate=degenerate_replies([(task, traces[0]) for task, traces in results], labels),
        )


def _mean_score(traces: Sequence[Trace]) -> float:
    return fmean(trace.points for trace in traces)
