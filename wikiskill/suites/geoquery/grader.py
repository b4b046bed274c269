"""Grade a query by the rows that it returns."""

from collections import Counter
from collections.abc import Iterable, Sequence

from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.graders.queries import query_in, rounded
from wikiskill.system.context import Context
from wikiskill.system.database import QueryError, Row, run_query
from wikiskill.util.text import one_line

FILE_NAME = "geography.sqlite"
SHOWN_ROWS = 5


def same_rows(task: Task, answer: str, context: Context) -> Grade:
    """Runs the answer as one read-only SQLite query, and passes it if it returns the expected rows.

    The query is what stands in the last <answer> tags, or else the whole reply; if that holds
    code fences, it is the last of them. Only its rows count, not its text. The order of rows and
    the names of columns are ignored. The number and order of columns must match, and each row must
    occur as many times as expected, so DISTINCT matters. Text must match exactly, letter case
    included. Numbers are compared to six decimal places: 1 equals 1.0, but not the text '1'.
    An SQL error, more than 5 seconds or more than 10,000 rows is a failure.
    """
    expected = _counted(task.data["rows"])
    try:
        returned = _counted(run_query(context.folder / FILE_NAME, query_in(answer)))
    except QueryError as error:
        feedback = f"The query failed: {one_line(str(error))}. Expected {_shown(expected)}."
        return Grade(score=0, feedback=feedback)
    if returned == expected:
        return Grade(score=1, feedback="Correct.")
    feedback = f"Expected {_shown(expected)}. Got {_shown(returned)}."
    if returned.keys() == expected.keys():
        feedback += " The rows differ only in how often they occur."
    elif returned.keys() & expected.keys():  # The first few may look alike.
        feedback += f" Missing {_shown(expected - returned)}. Extra {_shown(returned - expected)}."
    return Grade(score=0, feedback=feedback)


def _counted(rows: Iterable[Sequence[str | float | bytes | None]]) -> Counter[Row]:
    return Counter(map(rounded, rows))


def _shown(rows: Counter[Row]) -> str:
    if not rows:
        return "no rows"
    texts = sorted(one_line(repr(list(row)), 80) for row in rows.elements())
    count = "1 row" if len(texts) == 1 else f"{len(texts)} rows"
    more = ", …" if len(texts) > SHOWN_ROWS else ""
    return f"{count}: {', '.join(texts[:SHOWN_ROWS])}{more}"
