"""A proposal from a small model: it chooses the patterns to act on, and code lays them out."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from wikiskill.core.errors import ReplyError
from wikiskill.core.schema import array, choice, obj, string
from wikiskill.core.trace import Trace
from wikiskill.skills.skill import Skill
from wikiskill.strategies import Proposal, Turn
from wikiskill.strategies.examples import (
    LAYOUTS,
    LONGEST_EXAMPLE,
    extended,
    layout_of,
    working_skill,
)
from wikiskill.strategies.prompt_budget import PromptBudget
from wikiskill.strategies.wikiskill.sampling import sample
from wikiskill.strategies.wikiskill.small_curator import MOST_LABELS, by_label, label_page, rule_of
from wikiskill.util.text import fold, one_line, plural
from wikiskill.wiki.pages import Pattern
from wikiskill.wiki.verdicts import rejection_lines

EXAMPLES_A_PATTERN = 2
MOST_CONTRASTED_LABELS = 12


class SmallDraft:
    """The proposer's prompt and reply schema for a small model, which only picks patterns."""

    reads = 1
    searches = False
    tries = 0
    max_tokens: int | None = 250

    def __init__(self, turn: Turn, traces: Sequence[Trace], max_chars: int) -> None:
        self.turn = turn
        self.traces = traces
        budget = PromptBudget(max_chars)
        has_wiki = turn.settings.wiki != "none"
        self.patterns = self._recent_patterns() if has_wiki else self._raw_failures()
        names = list(self.patterns)
        paths = [p.path if has_wiki else f"traces/{p.traces[0]}" for p in self.patterns.values()]
        self.path = choice(paths or ["skills/"])
        # With an empty list allowed, a model this size declines out of mere brevity.
        if names:
            picks = array(choice(names), minItems=1, maxItems=len(names))
        else:
            picks = array(string(), maxItems=0)
        self.proposal = obj(
            patterns=picks,
            action=choice(["patch", "no_action"] if turn.history or not names else ["patch"]),
        )
        self.system = turn.render("wikiskill/small_proposer")
        self.briefing = turn.render(
            "wikiskill/small_briefing",
            patterns=budget.items(
                "patterns", [f"{n}: {p.summary}" for n, p in self.patterns.items()], 0.3
            ),
            rejections=budget.items(
                "rejections", rejection_lines(turn.history)[::-1] if has_wiki else [], 0.3
            ),
        )
        budget.report(turn, "proposer")

    def _recent_patterns(self) -> dict[str, Pattern]:
        known = self.turn.wiki.patterns()
        return {name: known[name] for name in self.turn.curations[-1].patterns if name in known}

    def _raw_failures(self) -> dict[str, Pattern]:
        """Without a wiki there are no rules and no memory, only this iteration's failures."""
        if self.turn.labels:
            groups = {
                label_page(g[0].expected): g for g in by_label(self.turn, self.traces)[:MOST_LABELS]
            }
        else:
            groups = {t.id: [t] for t in sample(self.turn, self.traces) if not t.passed}
        return {
            name: Pattern(name, group[0].feedback, tuple(trace.id for trace in group))
            for name, group in groups.items()
        }

    def build(self, proposal: dict[str, Any]) -> Proposal:
        chosen = [self.patterns[name] for name in dict.fromkeys(proposal["patterns"])]
        if proposal["action"] == "no_action" or not chosen:
            return Proposal(None, summary="The proposer saw nothing worth trying.")
        used = [
            name for trace in self.traces if not trace.passed for name in trace.skills_used or ()
        ]
        old = working_skill(self.turn, used)
        stated = [rule_of(pattern) for pattern in chosen]
        rules = [rule for rule in stated if rule and rule not in old.body]
        examples = self._examples(chosen, old) if self.turn.settings.examples else []
        skill = extended(old, rules, examples)
        if skill == old and len(chosen) == len(self.patterns):
            return Proposal(None, summary="The skill already holds every example that could help.")
        if skill == old:
            raise ReplyError(
                "The skill already covers those patterns. Choose others, or no_action."
            )
        names = [pattern.name for pattern in chosen]
        counts = {"rule": len(rules), "example": len(examples)}
        added = " and ".join(plural(count, kind) for kind, count in counts.items() if count)
        summary = f"Add {added} for {', '.join(names)}."
        return Proposal(
            self.turn.skills.with_skill(skill), skill.name, one_line(summary), patterns=names
        )

    def _examples(self, chosen: Sequence[Pattern], skill: Skill) -> list[str]:
        example = LAYOUTS[layout_of(skill.body)]
        draw = self.turn.random("examples")
        shuffled = draw.sample(list(self.traces), len(self.traces))
        usable = [t for t in shuffled if t.expected and len(t.input) <= LONGEST_EXAMPLE]
        taught = [t for t in usable if example(t.input, t.expected) in skill.body]
        fresh = sorted((t for t in usable if t not in taught), key=lambda trace: trace.passed)
        picked = []
        for pattern in chosen:
            cited = [trace for trace in fresh if trace.id in pattern.traces]
            picked += cited[:EXAMPLES_A_PATTERN]
        if 0 < len(self.turn.labels) <= MOST_CONTRASTED_LABELS:
            # A small model drifts to the label it sees most, so the others get contrasts.
            counts = Counter(fold(trace.expected) for trace in taught + picked)
            level = max(max(counts.values(), default=0) - 1, EXAMPLES_A_PATTERN)
            for trace in fresh:
                if trace not in picked and counts[fold(trace.expected)] < level:
                    picked.append(trace)
                    counts[fold(trace.expected)] += 1
        return [example(trace.input, trace.expected) for trace in draw.sample(picked, len(picked))]
