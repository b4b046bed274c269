"""The first iteration weighs the proposer's draft against the options that need no rollouts."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from wikiskill.core.errors import ReplyError
from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.strategies import Proposal, Turn
from wikiskill.strategies.controls import pasted
from wikiskill.strategies.examples import LAYOUTS, with_examples
from wikiskill.strategies.one_shot import OneShot
from wikiskill.strategies.wikiskill.racing import FEWEST_TASKS, candidate_of, race, trial_tasks


async def one_shot_draft(turn: Turn) -> Proposal | None:
    """For the first iteration only. A small model writes no usable skill by itself."""
    if not turn.history and not turn.optimizer().small:
        with contextlib.suppress(ReplyError):
            return await OneShot().propose(turn, [])
    return None


async def best_opening(
    turn: Turn, traces: Sequence[Trace], own: Mapping[str, Proposal], one_shot: Proposal | None
) -> Proposal:
    drafts = dict(own)
    if one_shot:
        drafts["the one-shot draft"] = one_shot
    tasks = trial_tasks(turn, traces, drafts.values())
    if one_shot and len(tasks) < FEWEST_TASKS:  # It quotes too many to be raced.
        return await best_opening(turn, traces, own, None)
    # For the race, examples leave out its tasks. The winner gets those as well.
    racing = {task.id for task in tasks}
    first = next(iter(own.values()))
    others = [task for task in turn.tasks if task.id not in racing]
    entrants = drafts | _drafts_with_examples(turn, first, others)
    winner, results = await race(turn, entrants, tasks)
    chosen = (entrants | _drafts_with_examples(turn, first, turn.tasks))[winner]
    # A draft that was not written from the wiki answers all of its patterns.
    patterns = chosen.patterns or turn.curations[-1].patterns
    return replace(chosen, evidence=results, patterns=patterns)


def _drafts_with_examples(
    turn: Turn, draft: Proposal, tasks: Sequence[Task]
) -> dict[str, Proposal]:
    """The proposer's draft followed by examples, and examples alone in each layout."""
    if not turn.settings.examples:
        return {}
    options = {}
    drafted = candidate_of(draft).get(draft.skill)
    if drafted and not turn.optimizer().small:  # A small model's draft is examples already.
        skill, count = with_examples(drafted, tasks, turn.settings.max_skill_chars)
        if count:
            summary = f"{draft.summary} Paste in {count} examples."
            options["the draft with examples"] = replace(
                draft, skills=candidate_of(draft).with_skill(skill), summary=summary
            )
    for layout in LAYOUTS:
        if proposal := pasted(turn, tasks, layout):
            summary = f"{proposal.summary.rstrip('.')}, as {layout}."
            options[f"examples as {layout}"] = replace(proposal, summary=summary)
    return options
