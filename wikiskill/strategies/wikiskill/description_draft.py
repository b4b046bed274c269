"""The form of a proposal under a trigger set: a new description, from a model of any size."""

from collections.abc import Sequence
from typing import Any

from wikiskill.core.schema import string
from wikiskill.core.trace import Trace
from wikiskill.strategies import Proposal, Turn
from wikiskill.strategies.descriptions import description_schema, redescribed
from wikiskill.strategies.prompt_budget import PromptBudget
from wikiskill.strategies.wikiskill.trying import TRIES
from wikiskill.util.text import one_line
from wikiskill.wiki.pages import INDEX
from wikiskill.wiki.verdicts import rejection_lines


class DescriptionDraft:
    """Shows the requests on which the skill was loaded wrongly, missed, or handled rightly."""

    path = string("Under wiki/, raw/ or skills/.")

    def __init__(self, turn: Turn, traces: Sequence[Trace], max_chars: int) -> None:
        is_small, has_wiki = turn.optimizer().small, turn.settings.wiki != "none"
        self.turn = turn
        self.proposal = description_schema(turn)
        self.reads = 0 if is_small else 10
        self.searches = has_wiki and not is_small
        self.tries = 0 if is_small or turn.settings.exhaustive else TRIES
        self.max_tokens: int | None = 300 if is_small else None
        budget = PromptBudget(max_chars)
        results = [
            f"{'Right' if trace.passed else 'WRONG'}: {one_line(trace.input, 400)} "
            f"(expected: {trace.expected})"
            for trace in sorted(traces, key=lambda trace: trace.passed)
        ]
        rejections = rejection_lines(turn.history)[::-1] if has_wiki else []
        self.system = turn.render("description/advice")
        self.briefing = turn.render(
            "description/briefing",
            skills=budget.items("skills", [skill.text for skill in turn.skills], 0.3),
            index=budget.text("the index", turn.wiki.read(INDEX), 0.1) if has_wiki else "",
            rejections=budget.items("rejections", rejections, 0.1),
            requests=budget.items("training results", results, 0.35),
        )
        budget.report(turn, "proposer")

    def build(self, proposal: dict[str, Any]) -> Proposal:
        return redescribed(self.turn, proposal)
