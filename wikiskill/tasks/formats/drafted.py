"""What `draft` writes from logs or from a skill: each row has an answer, or assertions."""

from collections.abc import Iterator
from pathlib import Path

from wikiskill.core.checks import Check
from wikiskill.tasks.formats.case import Case, texts
from wikiskill.tasks.formats.chat import Chat
from wikiskill.tasks.table import Table, cell_text


def fits(table: Table, path: Path) -> bool:
    return {"input", "assertions"} <= {*table.columns}


def cases(table: Table, path: Path) -> Iterator[Case]:
    for row, place in table.placed_rows():
        case = Case.of_row(row, place)
        given = row.get("input")
        case.chat = Chat.from_text(given) if isinstance(given, str) else Chat.of(given)
        case.category = cell_text(row.get("category"))
        if answer := cell_text(row.get("answer")):
            case.answers = [answer]
            case.checks = [Check(kind="answer", values=[answer])]
        lines = [line for text in texts(row.get("assertions")) for line in text.splitlines()]
        case.checks += [Check(kind="judge", values=[line]) for line in texts(lines)]
        yield case
