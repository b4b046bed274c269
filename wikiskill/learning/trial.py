"""One candidate before the gate."""

from dataclasses import dataclass
from typing import Any

from wikiskill.core.history import Iteration, Scorecard
from wikiskill.evaluation.statistics import Paired
from wikiskill.evaluation.validator import Validator, paired
from wikiskill.learning.gates import GATES
from wikiskill.skills.skill import Skills
from wikiskill.strategies import Turn
from wikiskill.util.text import plural


@dataclass
class Trial:
    validator: Validator
    turn: Turn
    candidate: Skills
    best: Scorecard

    def __post_init__(self) -> None:
        here = self.turn.skills.version, self.validator.setup
        self._lost = [
            i for i in self.turn.history if i.verdict == "rejected" and (i.parent, i.setup) == here
        ]
        self._twin: Iteration | None = next(
            (i for i in self._lost if i.candidate == self.candidate.version), None
        )

    def passes(self, pairs: Paired) -> bool:
        return GATES[self.turn.settings.gate](pairs, len(self._lost) + 1)

    async def score(self, whole: bool, cache_scope: str) -> Scorecard:
        validator, stage = self.validator, f"Iteration {self.turn.number}: validating"
        known = validator.workspace.scorecard(
            validator.split, validator.setup, self.candidate.version
        )
        if self._twin and known:
            return known
        if whole or self.turn.settings.exhaustive:
            return await validator.measure_again(self.candidate, stage, cache_scope)
        return await validator.challenge(
            self.candidate, self.best, self.passes, stage, self.turn.settings.futility
        )

    def outcome(self, card: Scorecard) -> dict[str, Any]:
        """The fields of the iteration's record that the gate decides."""
        pairs = paired(card, self.best)
        reason = (
            f"Of {plural(pairs.n, 'task')} scored, it fixed {pairs.fixed} and broke {pairs.broken}."
        )
        if self._twin:
            reason = f"It is identical to the proposal rejected in iteration {self._twin.number}."
        elif card.unscored:
            chance = "unlikely" if self.turn.settings.futility else "out of reach"
            reason += f" Validation stopped with {card.unscored} to go, as a win was {chance}."
        if card.failures:
            reason += f" {len(card.failures)} failed because {min(card.failures.values())}."
        return {
            "verdict": "accepted" if not card.unscored and self.passes(pairs) else "rejected",
            "reason": reason,
            "score": card.score,
            "score_is_bound": card.unscored > 0,
            "candidate": self.candidate.version,
            "fixed": pairs.fixed,
            "broken": pairs.broken,
        }
