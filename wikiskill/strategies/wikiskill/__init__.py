"""WikiSkill: a curator keeps the wiki, and a ReAct proposer drafts one edit from it."""

from collections.abc import Sequence

from wikiskill.core.trace import Trace
from wikiskill.models.structured import within_context
from wikiskill.skills.skill import Skill
from wikiskill.strategies import Findings, Plan, Proposal, Turn
from wikiskill.strategies.wikiskill import curator, small_curator
from wikiskill.strategies.wikiskill.drafts import FreeDraft
from wikiskill.strategies.wikiskill.proposer import propose
from wikiskill.strategies.wikiskill.small_drafts import SmallDraft


class WikiSkill:
    """The default strategy."""

    def plan(self, turn: Turn) -> Plan:
        pages = turn.wiki.patterns().values() if turn.settings.wiki == "both" else ()
        if text := "\n\n".join(page.content for page in pages):  # The paper's ablation.
            return Plan(
                turn.skills.with_skill(Skill("wiki-notes", "Notes on past attempts.", text)),
                turn.batch,
            )
        return Plan(turn.skills, turn.batch)

    async def curate(self, turn: Turn, traces: Sequence[Trace]) -> Findings:
        if turn.settings.wiki == "none":
            return Findings()
        model = turn.optimizer()
        curate = small_curator.curate if model.small else curator.curate
        return await within_context(model, lambda max_chars: curate(turn, traces, max_chars))

    async def propose(self, turn: Turn, traces: Sequence[Trace]) -> Proposal:
        model = turn.optimizer()
        form = SmallDraft if model.small else FreeDraft
        return await within_context(
            model, lambda max_chars: propose(turn, traces, form(turn, traces, max_chars), max_chars)
        )
