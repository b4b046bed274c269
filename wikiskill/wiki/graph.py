"""Provenance, derived from the workspace's files: trace, pattern, proposal, verdict, rule."""

import networkx as nx

from wikiskill.core.history import Iteration
from wikiskill.skills.rules import rules_of
from wikiskill.wiki.pages import INDEX, Wiki, links_in

Node = tuple[str, str]
"""A kind and a name. A rule's name is its skill's name, a line break, and its text."""


def provenance(wiki: Wiki) -> "nx.DiGraph[Node]":
    graph: nx.DiGraph[Node] = nx.DiGraph()
    workspace = wiki.workspace
    for name, pattern in (wiki.patterns("archive") | wiki.patterns()).items():
        if not name.startswith("_"):
            graph.add_node(("pattern", name), pattern=pattern)
            graph.add_edges_from((("trace", trace), ("pattern", name)) for trace in pattern.traces)
    admitted: dict[Node, Iteration] = {}
    for iteration in workspace.iterations():
        if iteration.score is not None:
            proposal, verdict = ((kind, str(iteration.number)) for kind in ("proposal", "verdict"))
            graph.add_node(verdict, iteration=iteration)
            graph.add_edge(proposal, verdict)
            graph.add_edges_from(
                (("pattern", n), proposal) for n in iteration.patterns if ("pattern", n) in graph
            )
        if iteration.verdict == "accepted":
            before, after = (
                _rules(wiki, version) for version in (iteration.parent, iteration.candidate)
            )
            admitted |= dict.fromkeys(after - before, iteration)
    for skill in workspace.skills():
        for rule in rules_of(skill):
            graph.add_node(node := rule_node(skill.name, rule))
            if node in admitted:
                graph.add_edge(("verdict", str(admitted[node].number)), node)
    return graph


def rule_node(skill: str, rule: str) -> Node:
    return "rule", f"{skill}\n{rule}"


def _rules(wiki: Wiki, version: str) -> set[Node]:
    return {
        rule_node(s.name, rule) for s in wiki.workspace.version(version) for rule in rules_of(s)
    }


def link_problems(wiki: Wiki) -> tuple[list[str], list[str]]:
    """Broken links, and pages that nothing leads to."""
    pages, broken, linked = wiki.pages(), [], {INDEX}
    for path, text in pages.items():
        for target in links_in(path, text):
            linked.add(target)
            if not wiki.workspace.exists(target):
                broken.append(f"{path} -> {target}")
    expected = ("wiki/patterns/", "wiki/proposals/")
    return broken, [path for path in pages if path.startswith(expected) and path not in linked]
