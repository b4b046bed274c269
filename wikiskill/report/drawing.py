"""Coordinates for the report's two pictures. The template turns them into SVG."""

from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx

from wikiskill.core.history import Iteration
from wikiskill.wiki.graph import Node

COLUMNS = ("trace", "pattern", "proposal", "verdict", "rule")
MOST_IN_A_COLUMN = 36
ROW, BOX, GAP = 26, (130, 170, 90, 120, 300), 36
LEFT, RIGHT, TOP, BOTTOM = 44, 610, 20, 200


@dataclass(frozen=True)
class Placed:
    x: float
    y: float
    width: float = 0


@dataclass(frozen=True)
class Chart:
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
    steps = "".join(f"H{(p := at(i.number, i.best)).x}V{p.y}" for i in history)
    return Chart(
        best_line=f"M{start.x} {start.y}{steps}",
        start=start,
        points=[(i, at(i.number, i.score)) for i in history if i.score is not None],
        grid=[(score, at(0, score).y) for score in (0, 0.25, 0.5, 0.75, 1)],
        ticks=[(n, at(n, 0).x) for n in range(0, len(history) + 1, len(history) // 12 + 1)],
    )


def layered(graph: "nx.DiGraph[Node]") -> dict[Node, Placed]:
    """A column for each kind. In a large graph, what led to today's rules is shown first."""
    useful = {node for node in graph if node[0] == "rule"}
    useful |= {
        node for layer in nx.bfs_layers(graph.reverse(copy=False), list(useful)) for node in layer
    }
    columns = [
        sorted(
            (n for n in graph if n[0] == kind and graph.degree(n)), key=lambda n: n not in useful
        )[:MOST_IN_A_COLUMN]
        for kind in COLUMNS
    ]
    for column in columns[2:4]:
        column.sort(key=lambda node: int(node[1]))
    columns[4].sort(key=lambda node: int(next(graph.predecessors(node))[1]))
    rank = {node: position for position, node in enumerate(columns[1])}
    columns[0].sort(key=lambda node: min(rank.get(n, len(rank)) for n in graph.successors(node)))
    height = max(map(len, columns)) * ROW
    return {
        node: Placed(
            sum(BOX[:index]) + GAP * index,
            round(ROW + height * (row + 0.5) / len(column), 1),
            BOX[index],
        )
        for index, column in enumerate(columns)
        for row, node in enumerate(column)
    }
