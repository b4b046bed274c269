"""A strategy with no optimizer: each iteration adds one failed task and its right answer."""

from collections.abc import Sequence

from wikiskill.core.trace import Trace
from wikiskill.skills.skill import Skill
from wikiskill.strategies import Findings, Plan, Proposal, Turn


class Corrections:
    """Keeps one skill, which is a list of corrected mistakes."""

    needs_optimizer = False

    def plan(self, turn: Turn) -> Plan:
        return Plan(turn.skills, turn.batch)

    async def curate(self, turn: Turn, traces: Sequence[Trace]) -> Findings:
        return Findings(note=f"{sum(not trace.passed for trace in traces)} tasks failed.")

    async def propose(self, turn: Turn, traces: Sequence[Trace]) -> Proposal:
        failed = [trace for trace in traces if not trace.passed]
        if not failed:
            return Proposal(None, summary="Nothing failed.")
        trace = turn.random("mistake").choice(failed)
        old = turn.skills.get("corrections")
        body = old.body if old else "Avoid these earlier mistakes."
        body += f"\n- For '{trace.input}', answer {trace.expected}."
        skill = Skill("corrections", "Right answers to tasks that went wrong.", body)
        return Proposal(turn.skills.with_skill(skill), skill.name, f"Correct {trace.task}.")
