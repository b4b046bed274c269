"""The sentences that qualify a verdict."""

from collections import Counter
from collections.abc import Sequence

from wikiskill.core.checks import has_own_checks
from wikiskill.core.history import Scorecard
from wikiskill.core.task import Task
from wikiskill.evaluation.evidence import Evidence
from wikiskill.evaluation.statistics import TIE
from wikiskill.util.text import one_line, plural

NAMED_TASKS = 5


def degenerate_warning(baseline: Scorecard) -> str:
    return (
        f"The baseline is degenerate: {baseline.degenerate}. A gain over it may only repair the "
        "prompt, so check --instruction and the agent."
    )


def verdict_warnings(
    before: Scorecard, after: Scorecard, evidence: Evidence, look: int
) -> list[str]:
    warnings = []
    if before.degenerate:
        warnings.append(degenerate_warning(before))
    warnings += _format_warnings(before, after)
    warnings += _evidence_warnings(before, after, evidence)
    if look > 1:
        warnings.append(
            f"This is look {look} at the test split. Each look is another chance of a lucky "
            "result, so its interval is wider than 95%. For a fresh look, add tasks until the "
            f"test split has {evidence.tasks + evidence.leaked:,} new ones."
        )
    cards = {"final": after} if before is after else {"starting": before, "final": after}
    for skills, card in cards.items():
        if card.failures:
            names = ", ".join(sorted(card.failures)[:NAMED_TASKS])
            warnings.append(
                f"With the {skills} skills, the agent did not finish "
                f"{plural(len(card.failures), 'test task')} ({names}), which scored zero. "
                "results/test/ gives the reasons."
            )
    return warnings


def origin_warnings(tasks: Sequence[Task]) -> list[str]:
    origins = Counter(t.data["origin"] for t in tasks if has_own_checks(t) and "origin" in t.data)
    if not origins:
        return []
    counts = ", ".join(f"{count:,} {one_line(origin, 40)}" for origin, count in origins.items())
    return [
        f"Drafted tasks count as model-written, and {origins.total():,} of the {len(tasks):,} test "
        f"tasks are ({counts}). The verdict is only as true as they are. Clear a row's `origin` "
        "once you have checked it."
    ]


def _format_warnings(before: Scorecard, after: Scorecard) -> list[str]:
    change = {task: score - before.scores[task] for task, score in after.scores.items()}
    gain = sum(change.values())
    reformatted = [task for task in before.misformatted if change[task] > TIE]
    if gain <= TIE or sum(change[task] for task in reformatted) <= gain / 2:
        return []
    fixed = sum(difference > TIE for difference in change.values())
    return [
        f"Most of the gain is only a change of format: on {len(reformatted)} of the {fixed} fixed "
        "tasks, the baseline already had the right answer in the wrong form."
    ]


def _evidence_warnings(before: Scorecard, after: Scorecard, evidence: Evidence) -> list[str]:
    warnings = []
    if evidence.leaked:
        warnings.append(
            f"The splits leak, so the verdict leaves out {plural(evidence.leaked, 'test task')} "
            "with a duplicate, or a task of the same group, among those used before."
        )
    if evidence.used_up:
        warnings.append(
            f"The verdict leaves out {plural(evidence.used_up, 'test task')} that earlier looks "
            "used up."
        )
    pairs = evidence.paired(after, before)
    if 0 < pairs.n < len(after.scores):
        warnings.append(
            f"The interval rests on {plural(pairs.n, 'independent group')} of test tasks, since "
            f"duplicates and tasks of one group count once. Their gain is {100 * pairs.gain:+.0f} "
            "points."
        )
    return warnings
