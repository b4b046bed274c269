"""The verdict of a run: the starting and the final skills, paired on the test split."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean
from typing import Literal

from wikiskill.core.history import Scorecard
from wikiskill.core.record import Files
from wikiskill.core.results import Control, Proof
from wikiskill.evaluation.evidence import Evidence
from wikiskill.evaluation.looks import LOOK_BUDGET, look_budget, result_name, tail_of
from wikiskill.evaluation.statistics import TIE
from wikiskill.evaluation.validator import Validator, paired
from wikiskill.evaluation.warnings import origin_warnings, verdict_warnings
from wikiskill.skills.leaks import held_out_warnings
from wikiskill.skills.skill import Skills
from wikiskill.workspace.layout import LOOKS, saving

RECHECKED_TASKS = 4


async def prove(
    test: Validator, start: Skills, final: Skills, controls: Mapping[str, Skills] | None = None
) -> tuple[Proof, Files]:
    before = await _baseline(test, start, final)
    after = before
    if final.version != start.version:
        after = await test.measure(final, "Test: final skills")
    without = await test.measure(Skills(), "Test: no skill") if len(start) else before
    budget, look = look_budget(test.workspace, test.tasks), 1
    if final.version != start.version:
        result = result_name(test.setup, start, final)
        budget = budget.looking(result, test.tasks)
        look = budget.numbers[result]
    evidence = Evidence.of(test.tasks, test.seen, budget)
    pairs = evidence.paired(after, before)
    low, high = pairs.interval(tail_of(look))
    files: dict[str, str | bytes | None] = {}
    compared = {}
    for name, skills in (controls or {}).items():
        card = await test.measure(skills, f"Test: the {name} control")
        files |= test.saving(skills, card)
        interval = evidence.paired(after, card).interval(tail_of(look))
        compared[name] = Control(score=card.score, gain=after.score - card.score, interval=interval)
    change = {task: after.scores[task] - before.scores[task] for task in sorted(after.scores)}
    proof = Proof(
        n=len(change),
        groups=pairs.n,
        baseline=before.score,
        final=after.score,
        gain=paired(after, before).gain,
        interval=(low, high),
        verdict=_verdict(low, high),
        no_skill=without.score,
        fixed=[task for task, difference in change.items() if difference > TIE],
        broken=[task for task, difference in change.items() if difference < -TIE],
        more_tasks=pairs.more_tasks(tail_of(look + 1)) if low <= 0 <= high else None,
        looks=look,
        controls=compared,
        version=final.version,
        setup=test.setup,
        basis=test.rollouts.fingerprint,
        failures=len(after.failures),
        categories=_categories(test, before, after),
        warnings=verdict_warnings(before, after, evidence, look)
        + held_out_warnings(final, test.tasks)
        + origin_warnings(test.tasks),
    )
    files |= {
        **test.saving(Skills(), without),
        **test.saving(start, before),
        **test.saving(final, after),
        **saving(LOOK_BUDGET, budget),
    }
    if proof not in test.workspace.looks()[-1:]:
        files |= test.workspace.appending(LOOKS, proof)
    return proof, files


async def _baseline(test: Validator, start: Skills, final: Skills) -> Scorecard:
    """An old score of zero may be an outage that nobody noticed, so a few tasks are run again."""
    stage = "Test: starting skills" if len(start) else "Test: no skill"
    old = test.saved(start)
    if old and old.score == 0 and not test.saved(final):
        sample = replace(test, tasks=test.tasks[:RECHECKED_TASKS])
        cache_scope = f"recheck-{final.version}/"
        if (await sample.measure_again(start, f"{stage}, again", cache_scope)).score:
            return await test.measure_again(start, stage, cache_scope)
    return await test.measure(start, stage)


def _verdict(low: float, high: float) -> Literal["proven", "not_proven", "worse"]:
    if low > 0:
        return "proven"
    return "worse" if high < 0 else "not_proven"


def _categories(
    test: Validator, before: Scorecard, after: Scorecard
) -> dict[str, tuple[float, float]]:
    members = defaultdict(list)
    for task in test.tasks:
        if task.category:
            members[task.category].append(task.id)
    return {
        name: (fmean(before.scores[t] for t in tasks), fmean(after.scores[t] for t in tasks))
        for name, tasks in members.items()
    }
