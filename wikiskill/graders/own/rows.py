"""InterCode's SQL reward: the rows' intersection over union, times Kendall's tau of their order."""

import asyncio
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Sequence

from wikiskill.core.checks import Check
from wikiskill.graders.own.commands import Shell
from wikiskill.graders.own.finding import Finding
from wikiskill.graders.queries import query_in, rounded
from wikiskill.system.database import QueryError, Row, run_query
from wikiskill.util.text import one_line


async def same_rows(check: Check, shell: Shell) -> Finding:
    async def rows_of(query: str) -> list[Row]:
        rows = await asyncio.to_thread(run_query, shell.context.folder / check.file, query)
        return [rounded(row) for row in rows]

    claim = "return the right rows, in order"
    expected = await rows_of(check.values[0])
    query = query_in(shell.context.attempt.answer)
    try:
        returned = await rows_of(query)
    except QueryError as error:
        return Finding("The query", claim, False, f"It failed: {one_line(str(error))}.")
    if not query.strip():
        return Finding("The reply", "be a query", False)
    detail = f"Expected {one_line(str(expected), 300)}, and got {one_line(str(returned), 300)}."
    return Finding("The query", claim, returned == expected, detail, _reward(returned, expected))


def _reward(returned: Sequence[Row], expected: Sequence[Row]) -> float:
    places: dict[Row, deque[int]] = defaultdict(deque)
    for place, row in enumerate(expected):
        places[row].append(place)
    shared = [places[row].popleft() for row in returned if places[row]]
    overlap = len(shared) / max(len(returned) + len(expected) - len(shared), 1)
    seen: list[int] = []
    swapped = 0
    for place in shared:
        position = bisect_right(seen, place)
        swapped += len(seen) - position
        seen.insert(position, place)
    pairs = len(shared) * (len(shared) - 1) / 2
    return overlap * max(1 - 2 * swapped / pairs, 0) if pairs else overlap
