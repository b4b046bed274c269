"""Coordinates for the report's two pictures. The template turns them into SVG."""

from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx

from wikiskill.core.history import Iteration
from wikiskill.wiki.graph import Node

COLUMNS = ("trace", "pattern", "proposal", "verdict", "rule")
MOST_IN_A_COLUMN = 36
ROW = 26
BOX = (130, 170, 90, 120, 300)
GAP = 36
LEFT, RIGHT, TOP, BOTTOM = 44, 610, 20, 200


@dataclass(frozen=True)
class Placed:
    """The position of a point or a box in an SVG picture."""

    x: float
    y: float
    width: float = 0


@dataclass(frozen=True)
class Chart:
    """The geometry of the chart of validation score by iteration."""

    best_line: str
    start: Placed
    points: list[tuple[Iteration, Placed]]
    grid: list[tuple[float, float]]
    ticks: list[tuple[int, float]]


def chart(history: Sequence[Iteration]) -> Chart:
    def at(number: int, score: float) -> Placed:
        return Placed(
            round(LEFT + 14 + number / len(history) * (RIGHT - LEFT - 28), 1),
            round(BOTTOM - score * (BOTTOM - TOP), 1),
        )

    start = at(0, history[0].best_before)
    best_line = f"M{start.x} {start.y}"
    for iteration in history:
        corner = at(iteration.number, iteration.best)
        best_line += f"H{corner.x}V{corner.y}"
    return Chart(
        best_line=best_line,
        start=start,
        points=[(i, at(i.number, i.score)) for i in history if i.score is not None],
        grid=[(score, at(0, score).y) for score in (0, 0.25, 0.5, 0.75, 1)],
        ticks=[(n, at(n, 0).x) for n in range(0, len(history) + 1, len(history) // 12 + 1)],
    )


def layered(graph: "nx.DiGraph[Node]") -> dict[Node, Placed]:
    """A column for each kind. In a large graph, what led to today's rules is shown first."""
    rule_nodes = {node for node in graph if node[0] == "rule"}
    useful: set[Node] = set()
    for layer in nx.bfs_layers(graph.reverse(copy=False), list(rule_nodes)):
        useful.update(layer)
    columns = []
    for kind in COLUMNS:
        linked = [node for node in graph if node[0] == kind and graph.degree(node)]
        linked.sort(key=lambda node: node not in useful)
        columns.append(linked[:MOST_IN_A_COLUMN])

    traces, patterns, proposals, verdicts, rules = columns
    proposals.sort(key=lambda node: int(node[1]))
    verdicts.sort(key=lambda node: int(node[1]))
    rules.sort(key=lambda node: int(next(graph.predecessors(node))[1]))
    rank = {node: position for position, node in enumerate(patterns)}
    traces.sort(key=lambda node: min(rank.get(n, len(rank)) for n in graph.successors(node)))

    height = max(map(len, columns)) * ROW
    placed = {}
    for index, column in enumerate(columns):
        x = sum(BOX[:index]) + GAP * index
        for row, node in enumerate(column):
            y = round(ROW + height * (row + 0.5) / len(column), 1)
            placed[node] = Placed(x, y, BOX[index])
    return placed
