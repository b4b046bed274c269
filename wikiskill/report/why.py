"""Why a rule is in a skill, read off the provenance graph."""

import json
from collections.abc import Iterator
from functools import cache

from wikiskill.core.errors import InputError
from wikiskill.core.history import Iteration
from wikiskill.core.record import Record
from wikiskill.core.trace import Trace
from wikiskill.skills.rules import brief, example_in
from wikiskill.util.bm25 import BM25
from wikiskill.util.text import fold, one_line
from wikiskill.wiki.graph import Node, provenance
from wikiskill.wiki.pages import Pattern, Wiki
from wikiskill.wiki.verdicts import headline
from wikiskill.workspace.layout import EFFECTS, Workspace

FAILURES_SHOWN = 5


class Why(Record):
    """One rule with its evidence, as `why` prints it."""

    skill: str
    rule: str
    admitted: Iteration | None
    """None for a rule that the user wrote."""
    patterns: dict[str, str]
    failures: list[Trace]
    rejected: list[Iteration]
    effect: float | None
    """How much the validation score falls without it, if pruning has measured that."""

    def lines(self) -> Iterator[str]:
        yield f"{self.skill}: {one_line(brief(self.rule), 300)}"
        if admitted := self.admitted:
            yield (
                f"Admitted in iteration {admitted.number}: validation {admitted.best_before:.2f} "
                f"→ {admitted.score_text}."
            )
        else:
            yield "It came from a starting skill or a hand edit, not from a proposal."
        if self.effect is not None:
            yield f"Its own effect on validation: {100 * self.effect:+.0f} points."
        yield from (f"Pattern {name}: {summary}" for name, summary in self.patterns.items())
        for trace in self.failures:
            yield (
                f"Failure {trace.path}\n  {one_line(trace.input, 100)}\n  "
                f"{one_line(trace.feedback, 100)}"
            )
        yield from (f"Alternative. {headline(other)}: {other.summary}" for other in self.rejected)


class Explainer:
    """Finds the evidence behind the rules of a workspace's skills."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.graph = provenance(Wiki(workspace))
        self._trace = cache(self.workspace.trace)
        self._curations = workspace.curations()
        self.rules = [node for node in self.graph if node[0] == "rule"]
        measured = json.loads(self.workspace.read(EFFECTS) or "{}")
        self._effects: dict[str, float] = measured.get(self.workspace.skills().version, {})

    def find(self, text: str) -> Why:
        texts = [name.partition("\n")[2] for _, name in self.rules]
        found = [n for n, rule in enumerate(texts) if fold(text) in fold(rule)] or BM25(texts).top(
            text, 1
        )
        if not found:
            raise InputError(
                f"No rule matches {text!r}. Quote a few words from a SKILL.md in skills/."
            )
        return self.explain(self.rules[found[0]])

    def explain(self, node: Node) -> Why:
        graph, (skill, _, rule) = self.graph, node[1].partition("\n")
        verdict = next(graph.predecessors(node), None)
        causes = list(graph.predecessors(("proposal", verdict[1]))) if verdict else []
        pages: list[Pattern] = [graph.nodes[cause]["pattern"] for cause in causes]
        pages = self._closest(rule, pages)
        traces = [trace for page in pages for trace in self._traces(page)]
        rivals = {p[1] for page in pages for p in graph.successors(("pattern", page.name))}
        others = [graph.nodes["verdict", number]["iteration"] for number in sorted(rivals, key=int)]
        failed = sorted(
            (t for t in traces if not t.passed), key=lambda t: one_line(t.input) not in rule
        )
        return Why(
            skill=skill,
            rule=rule,
            admitted=graph.nodes[verdict]["iteration"] if verdict else None,
            patterns={page.name: page.summary for page in pages},
            failures=list({trace.task: trace for trace in failed}.values())[:FAILURES_SHOWN],
            rejected=[other for other in others if other.verdict == "rejected"],
            effect=self._effects.get(node[1]),
        )

    def failures_by_iteration(self, pattern: str) -> dict[str, list[Trace]]:
        """A page's counts are of one iteration, and its traces are of all that touched it."""
        page = self.graph.nodes["pattern", pattern]["pattern"]
        failed = [trace for trace in self._traces(page) if not trace.passed]
        groups = {}
        for curation in reversed(self._curations):
            if pattern in curation.patterns:
                groups[f"iteration {curation.iteration}"] = [
                    trace for trace in failed if trace.id in curation.traces
                ]
        listed = {trace.id for group in groups.values() for trace in group}
        groups["other traces"] = [trace for trace in failed if trace.id not in listed]
        return {name: group for name, group in groups.items() if group}

    def _closest(self, rule: str, pages: list[Pattern]) -> list[Pattern]:
        """A proposal may address several patterns, and a rule usually comes from one of them."""
        if example := example_in(rule):  # One that only adds contrast comes from none.
            return [
                page
                for page in pages
                if any(fold(t.input) == fold(example[0]) for t in self._traces(page))
            ]
        return [pages[n] for n in BM25(page.content for page in pages).top(rule, 1)] or pages

    def _traces(self, page: Pattern) -> list[Trace]:
        return [trace for name in page.traces if (trace := self._trace(name))]
