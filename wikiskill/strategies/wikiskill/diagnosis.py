"""What a rejected draft did on training tasks, and which of its edits did it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from wikiskill.core.trace import Trace
from wikiskill.skills.rules import pieces
from wikiskill.skills.skill import Skill, Skills
from wikiskill.strategies import Proposal, Turn
from wikiskill.strategies.wikiskill.racing import candidate_of, trial_tasks
from wikiskill.util.text import one_line

MOST_EDITS, TASKS_AN_EDIT, TASKS_SHOWN = 4, 6, 10


@dataclass(frozen=True)
class Change:
    """Passages of the old body, and those that stand in their place. Either may be empty."""

    old: list[str]
    new: list[str]
    is_edit: bool = True


async def diagnosis(turn: Turn, traces: Sequence[Trace], proposal: Proposal) -> str:
    draft = candidate_of(proposal)
    before = {trace.task: trace for trace in traces}
    tasks = [task for task in trial_tasks(turn, traces, [proposal]) if task.id in before]
    if not tasks or turn.rollouts.affordable(2 * len(tasks)) < 2 * len(tasks):
        return ""  # The next draft could not be validated.
    stage = f"Iteration {turn.number}: studying the rejection"
    half = (len(tasks) + 1) // 2
    after = await turn.rollouts.training(stage, tasks[:half], draft)
    # A draft that has changed nothing so far is not worth the other half.
    if any(trace.points != before[trace.task].points for trace in after):
        after += await turn.rollouts.training(stage, tasks[half:], draft)
    fixed = [trace for trace in after if trace.points > before[trace.task].points]
    broken = [trace for trace in after if trace.points < before[trace.task].points]
    lines = [f"On {len(after)} training tasks, it fixed {len(fixed)} and broke {len(broken)}."]
    for verb, changed in (("Fixed", fixed), ("Broke", broken)):
        lines += [
            f"- {verb} {t.task}: {one_line(t.input, 120)} (answered {one_line(t.answer, 80)!r})"
            for t in changed[:TASKS_SHOWN]
        ]
    if skill := draft.get(proposal.skill):
        most = TASKS_AN_EDIT // 2
        lines += await _blame(turn, draft, skill, fixed[:most], broken[:most])
    return "\n".join(lines)


async def _blame(
    turn: Turn, draft: Skills, skill: Skill, fixed: list[Trace], broken: list[Trace]
) -> list[str]:
    """An edit caused a change if taking that edit alone out of the draft undoes it."""
    changes = _changes(turn.skills.get(skill.name) or Skill("", "", ""), skill)
    edits = [position for position, change in enumerate(changes) if change.is_edit]
    size = -(-len(edits) // MOST_EDITS) or 1
    groups = [edits[start : start + size] for start in range(0, len(edits), size)]
    with_edit = {trace.task: trace.points for trace in fixed + broken}
    tasks = [task for task in turn.tasks if task.id in with_edit]
    cost = len(groups) * len(tasks)
    if len(groups) < 2 or not broken or turn.rollouts.affordable(cost) < cost:
        return []
    lines = []
    for number, group in enumerate(groups, 1):
        body = "\n".join(
            passage
            for position, change in enumerate(changes)
            for passage in (change.old if position in group else change.new)
        )
        stage = f"Iteration {turn.number}: without edit {number} of {len(groups)}"
        without = await turn.rollouts.training(
            stage, tasks, draft.with_skill(replace(skill, body=body))
        )
        helped = [trace.task for trace in without if trace.points < with_edit[trace.task]]
        harmed = [trace.task for trace in without if trace.points > with_edit[trace.task]]
        lines.append(
            f"- The edit {_describe([changes[position] for position in group])} "
            f"fixed {', '.join(helped) or 'none'} and broke {', '.join(harmed) or 'none'}."
        )
    return lines


def _changes(old: Skill, new: Skill) -> list[Change]:
    """The two bodies in step. Each added rule is a change of its own."""
    before, after = ([text for text, _ in pieces(skill)] for skill in (old, new))
    changes = []
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind != "insert":
            changes.append(Change(before[start:end], after[new_start:new_end], kind != "equal"))
            continue
        for passage in after[new_start:new_end]:
            changes.append(Change([], [passage], is_edit=not passage.startswith("#")))
    return changes


def _describe(changes: Sequence[Change]) -> str:
    added = [passage for change in changes for passage in change.new]
    removed = [passage for change in changes for passage in change.old]
    passages = added or removed
    text = repr(one_line(passages[0], 120))
    if len(passages) > 1:
        text += f" to {one_line(passages[-1], 120)!r}"
    return f"that {'writes' if added else 'removes'} {text}"
