"""Take each rule out in turn, and find the shortest skills that validate no lower."""

from wikiskill.core.record import Files, Record
from wikiskill.evaluation.statistics import TIE
from wikiskill.evaluation.validator import Validator
from wikiskill.skills.keeping import kept_blocks
from wikiskill.skills.rules import rules_of, without
from wikiskill.skills.skill import Skills, diff
from wikiskill.util.text import one_line


class Pruning(Record):
    """Each rule's measured effect, and the shorter skills on offer."""

    effects: dict[str, float]
    """By skill and rule: how much the score falls when that rule alone is taken out."""
    removed: list[str]
    score_before: float
    score_after: float
    diff: str

    def lines(self) -> list[str]:
        rows = [
            f"{100 * effect:+4.0f}  {one_line(key.partition(chr(10))[2], 90)}"
            for key, effect in self.effects.items()
        ]
        scores = f"validation {self.score_before:.2f} → {self.score_after:.2f}"
        offer = (
            [self.diff, f"Without {len(self.removed)} of them: {scores}."]
            if self.removed
            else ["Every rule earns its place."]
        )
        return ["Each rule's effect on validation, in points:", *rows, *offer]


async def prune(validator: Validator, skills: Skills) -> tuple[Pruning, Skills, Files]:
    """Greedy: each removal is measured again together with those before it, since two rules
    that say the same are each useless alone."""
    full = await validator.measure(skills, "Validation: current skills")
    rules = [
        (skill.name, rule)
        for skill in skills
        for rule in rules_of(skill)
        if kept_blocks(without(skill, [rule])) == kept_blocks(skill)
    ]
    effects = {}
    for number, (name, rule) in enumerate(rules, 1):
        card = await validator.measure(
            _without(skills, name, rule), f"Without rule {number} of {len(rules)}"
        )
        effects[name, rule] = full.score - card.score

    shortest, best, removed = skills, full, []
    for name, rule in sorted(rules, key=lambda entry: (effects[entry], -len(entry[1]))):
        if effects[name, rule] <= TIE:
            shorter = _without(shortest, name, rule)
            card = await validator.measure(shorter, "Checking the shorter skill")
            if card.score >= full.score - TIE:
                shortest, best = shorter, card
                removed.append(rule)
    result = Pruning(
        effects={f"{name}\n{rule}": effect for (name, rule), effect in effects.items()},
        removed=removed,
        score_before=full.score,
        score_after=best.score,
        diff=diff(skills.contents, shortest.contents),
    )
    return result, shortest, {**validator.saving(skills, full), **validator.saving(shortest, best)}


def _without(skills: Skills, name: str, rule: str) -> Skills:
    edited = (without(skill, [rule]) if skill.name == name else skill for skill in skills)
    return Skills(skill for skill in edited if skill.name != name or rules_of(skill) or skill.files)
