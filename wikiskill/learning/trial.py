"""One candidate before the gate."""

import re
from dataclasses import dataclass

from wikiskill.clients.transcript import OVERFLOWED
from wikiskill.core.history import Iteration, Scorecard, Verdict
from wikiskill.core.record import Record
from wikiskill.evaluation.statistics import Paired
from wikiskill.evaluation.validator import Validator, paired
from wikiskill.learning.gates import GATES
from wikiskill.models.messages import CUT_OFF, EMPTY
from wikiskill.skills.skill import Skills
from wikiskill.strategies import Turn
from wikiskill.util.text import plural

_OUR_FAILURES = re.compile(
    r"the (?:time limit of [\d.]+ s|limit of \d+ steps|turn limit) was reached"
    rf"|\d+ replies in a row could not be used|{OVERFLOWED}|{CUT_OFF}|{EMPTY}"
)


class Decision(Record):
    """What became of a proposal: the fields of its `Iteration` that the gate decides."""

    verdict: Verdict
    reason: str = ""
    score: float | None = None
    score_is_bound: bool = False
    candidate: str = ""
    fixed: int = 0
    broken: int = 0


@dataclass
class Trial:
    """Scores a candidate on the validation split, and has the gate compare it with the best."""

    validator: Validator
    turn: Turn
    candidate: Skills
    best: Scorecard

    def __post_init__(self) -> None:
        self._rejected = [
            iteration
            for iteration in self.turn.history
            if iteration.verdict == "rejected"
            and iteration.parent == self.turn.skills.version
            and iteration.setup == self.validator.setup
        ]
        self._identical: Iteration | None = next(
            (i for i in self._rejected if i.candidate == self.candidate.version), None
        )

    def passes(self, pairs: Paired) -> bool:
        return GATES[self.turn.settings.gate](pairs, len(self._rejected) + 1)

    async def score(self, whole: bool, cache_scope: str) -> Scorecard:
        validator = self.validator
        stage = f"Iteration {self.turn.number}: validating"
        known = validator.workspace.scorecard(
            validator.split, validator.setup, self.candidate.version
        )
        if self._identical and known:
            return known
        if whole or self.turn.settings.exhaustive:
            return await validator.measure_again(self.candidate, stage, cache_scope)
        return await validator.challenge(
            self.candidate, self.best, self.passes, stage, self.turn.settings.futility
        )

    def decide(self, card: Scorecard) -> Decision:
        pairs = paired(card, self.best)
        return Decision(
            verdict="accepted" if not card.unscored and self.passes(pairs) else "rejected",
            reason=self._reason(card, pairs),
            score=card.score,
            score_is_bound=card.unscored > 0,
            candidate=self.candidate.version,
            fixed=pairs.fixed,
            broken=pairs.broken,
        )

    def _reason(self, card: Scorecard, pairs: Paired) -> str:
        if self._identical:
            return (
                f"It is identical to the proposal rejected in iteration {self._identical.number}."
            )
        reason = (
            f"Of {plural(pairs.n, 'task')} scored, it fixed {pairs.fixed} and broke {pairs.broken}."
        )
        if card.unscored:
            chance = "unlikely" if self.turn.settings.futility else "out of reach"
            reason += f" Validation stopped with {card.unscored} to go, as a win was {chance}."
        if card.failures:
            reason += f" {len(card.failures)} failed {_causes(card)}."
        return reason


def _causes(card: Scorecard) -> str:
    """The optimizer reads this. An agent's own words may quote the task, so only ours are shown."""
    ours = sorted({cause for cause in card.failures.values() if _OUR_FAILURES.fullmatch(cause)})
    return f"because {' or '.join(ours)}" if ours else "because the agent did not finish"
