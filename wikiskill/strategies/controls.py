"""Controls, which show what a score would be without any learning."""

from collections.abc import Sequence

from wikiskill.core.trace import Trace
from wikiskill.strategies import Findings, Plan, Proposal, Turn
from wikiskill.strategies.examples import example, extended, working_skill


class NoLearning:
    """The strategy that proposes nothing, so that only the starting skills are scored."""

    needs_optimizer = False

    def plan(self, turn: Turn) -> Plan | None:
        return None

    async def curate(self, turn: Turn, traces: Sequence[Trace]) -> Findings:
        return Findings()

    async def propose(self, turn: Turn, traces: Sequence[Trace]) -> Proposal:
        return Proposal(None)


class FewShot(NoLearning):
    """Pastes in `shots` random training examples, once."""

    def plan(self, turn: Turn) -> Plan | None:
        return None if turn.history else Plan(turn.skills, [])

    async def propose(self, turn: Turn, traces: Sequence[Trace]) -> Proposal:
        answered = [task for task in turn.tasks if task.answer]
        tasks = turn.random("shots").sample(answered, min(turn.settings.shots, len(answered)))
        if not tasks:
            return Proposal(None, summary="The tasks have no answers to show.")
        skill = extended(working_skill(turn), [], [example(t.input, t.answer) for t in tasks])
        return Proposal(
            turn.skills.with_skill(skill), skill.name, f"Paste in {len(tasks)} random examples."
        )
