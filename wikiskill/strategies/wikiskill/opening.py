"""The first iteration weighs the proposer's draft against the options that need no rollouts."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from wikiskill.core.errors import ReplyError
from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.strategies import Proposal, Turn
from wikiskill.strategies.examples import LAYOUTS, with_examples, working_skill
from wikiskill.strategies.one_shot import OneShot
from wikiskill.strategies.wikiskill.racing import FEWEST_TASKS, candidate_of, race, trial_tasks


async def best_opening(
    turn: Turn, traces: Sequence[Trace], own: Mapping[str, Proposal]
) -> Proposal:
    drafts = dict(own)
    if not turn.optimizer().small:  # A small model writes no usable skill by itself.
        with contextlib.suppress(ReplyError):
            one_shot = await OneShot().propose(turn, traces)
            if len(trial_tasks(turn, traces, [*own.values(), one_shot])) >= FEWEST_TASKS:
                drafts["the one-shot draft"] = one_shot
    tasks = trial_tasks(turn, traces, drafts.values())
    # For the race, examples leave out its tasks. The winner gets those as well.
    racing = {task.id for task in tasks}
    first = next(iter(own.values()))
    entrants = drafts | _pasted(turn, first, [t for t in turn.tasks if t.id not in racing])
    winner, results = await race(turn, entrants, tasks)
    chosen = (drafts | _pasted(turn, first, turn.tasks)).get(winner, entrants[winner])
    # A draft that was not written from the wiki answers all of its patterns.
    patterns = chosen.patterns or turn.curations[-1].patterns
    return replace(chosen, evidence=results, patterns=patterns)


def _pasted(turn: Turn, draft: Proposal, tasks: Sequence[Task]) -> dict[str, Proposal]:
    """Examples alone in each layout, and the proposer's draft followed by examples."""
    if not turn.settings.examples:
        return {}
    options, max_chars = {}, turn.settings.max_skill_chars
    drafted = candidate_of(draft).get(draft.skill)
    if drafted and not turn.optimizer().small:  # A small model's draft is examples already.
        skill, count = with_examples(drafted, tasks, max_chars)
        if count:
            summary = f"{draft.summary} Paste in {count} examples."
            options["the draft with examples"] = replace(
                draft, skills=candidate_of(draft).with_skill(skill), summary=summary
            )
    for layout in LAYOUTS:
        skill, count = with_examples(working_skill(turn), tasks, max_chars, layout)
        if count:
            summary = f"Paste in {count} examples, as {layout}."
            options[f"examples as {layout}"] = Proposal(
                turn.skills.with_skill(skill), skill.name, summary
            )
    return options
