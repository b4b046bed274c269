"""The verdict of a run: the starting and the final skills, paired on the test split."""

from collections import defaultdict
from statistics import fmean
from typing import Literal

from wikiskill.core.record import Files
from wikiskill.core.results import Proof
from wikiskill.evaluation.statistics import TIE
from wikiskill.evaluation.validator import Validator, paired
from wikiskill.skills.skill import Skills
from wikiskill.workspace.layout import LOOKS


async def prove(test: Validator, start: Skills, final: Skills) -> tuple[Proof, Files]:
    before = await test.measure(start, "Test: starting skills" if len(start) else "Test: no skill")
    after = await test.measure(final, "Test: final skills")
    without = await test.measure(Skills(), "Test: no skill") if len(start) else before
    pairs = paired(after, before)
    low, high = pairs.interval()
    change = {task: after.scores[task] - before.scores[task] for task in sorted(after.scores)}
    categories = defaultdict(list)
    for task in test.tasks:
        categories[task.category].append(task.id)
    proof = Proof(
        n=pairs.n,
        baseline=before.score,
        final=after.score,
        gain=pairs.gain,
        interval=(low, high),
        verdict=_verdict(low, high),
        no_skill=without.score,
        fixed=[task for task, difference in change.items() if difference > TIE],
        broken=[task for task, difference in change.items() if difference < -TIE],
        more_tasks=pairs.more_tasks() if low <= 0 <= high else None,
        looks=_looks(test, start, final),
        version=final.version,
        setup=test.setup,
        basis=test.rollouts.fingerprint,
        failures=len(after.failures),
        categories={
            name: (fmean(before.scores[t] for t in tasks), fmean(after.scores[t] for t in tasks))
            for name, tasks in categories.items()
            if name
        },
    )
    files = {
        **test.saving(Skills(), without),
        **test.saving(start, before),
        **test.saving(final, after),
    }
    if proof not in test.workspace.looks()[-1:]:
        files |= test.workspace.appending(LOOKS, proof)
    return proof, files


def _verdict(low: float, high: float) -> Literal["proven", "not_proven", "worse"]:
    if low > 0:
        return "proven"
    return "worse" if high < 0 else "not_proven"


def _looks(test: Validator, start: Skills, final: Skills) -> int:
    """Every scorecard in results/test is a look, whether `evolve` or `eval` took it."""
    seen = {path.stem for path in test.workspace.root.glob("results/test/*.json")}
    seen.add(f"{test.setup[:8]}-{final.version}")
    return max(sum(not name.endswith((start.version, Skills().version)) for name in seen), 1)


def describe(proof: Proof) -> list[str]:
    """The verdict in words, for the terminal, the export and the report alike."""
    low, high = (f"{100 * end:+.0f}" for end in proof.interval)
    lines = [
        f"{proof.verdict.replace('_', ' ').capitalize()}: test score {proof.baseline:.2f} → "
        f"{proof.final:.2f}, {100 * proof.gain:+.0f} points (95% interval {low} to {high}).",
        f"Of {proof.n} test tasks, {len(proof.fixed)} were fixed and {len(proof.broken)} broken.",
    ]
    if proof.no_skill != proof.baseline:
        lines.append(f"With no skill at all, the test score is {proof.no_skill:.2f}.")
    if proof.more_tasks:
        lines.append(f"About {proof.more_tasks:,} more test tasks would settle it.")
    if proof.failures:
        lines.append(f"{proof.failures} failed at a limit; results/test/ gives the reasons.")
    if proof.looks > 1:
        lines.append(
            f"This is look {proof.looks} at the test split. Each look is another chance of a "
            "lucky result, so confirm it on new tasks."
        )
    return lines + [f"{name}: {a:.2f} → {b:.2f}." for name, (a, b) in proof.categories.items()]
