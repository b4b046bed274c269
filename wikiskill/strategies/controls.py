"""Controls, which show what a score would be without any learning."""

from collections.abc import Sequence
from dataclasses import dataclass

from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.strategies import Findings, Plan, Proposal, Turn
from wikiskill.strategies.examples import with_examples, working_skill


class NoLearning:
    """The strategy that proposes nothing, so that only the starting skills are scored."""

    needs_optimizer = False

    def plan(self, turn: Turn) -> Plan | None:
        return None

    async def curate(self, turn: Turn, traces: Sequence[Trace]) -> Findings:
        return Findings()

    async def propose(self, turn: Turn, traces: Sequence[Trace]) -> Proposal:
        return Proposal(None)


@dataclass
class FewShot(NoLearning):
    """Pastes in training examples, once: `shots` of them, or as many as fit."""

    layout: str = "dialogue"

    def plan(self, turn: Turn) -> Plan | None:
        return None if turn.history else Plan(turn.skills, [])

    async def propose(self, turn: Turn, traces: Sequence[Trace]) -> Proposal:
        # The splits take the labels in turn, so the first tasks are a balanced random sample.
        tasks = [task for task in turn.tasks if task.answer][: turn.settings.shots]
        nothing = Proposal(None, summary="The tasks have no answers that could be pasted in.")
        return pasted(turn, tasks, self.layout) or nothing


def pasted(turn: Turn, tasks: Sequence[Task], layout: str) -> Proposal | None:
    """The skills with as many of these tasks as fit, as worked examples."""
    if turn.scores_loading:
        return None
    skill, count = with_examples(working_skill(turn), tasks, turn.settings.max_skill_chars, layout)
    if not count:
        return None
    return Proposal(turn.skills.with_skill(skill), skill.name, f"Paste in {count} examples.")
