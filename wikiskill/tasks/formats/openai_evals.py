"""Samples of OpenAI's evals, graded as its commonest template, Match, grades them."""

from collections.abc import Iterator
from pathlib import Path

from wikiskill.core.checks import Check
from wikiskill.tasks.formats.case import Case, texts
from wikiskill.tasks.formats.chat import Chat
from wikiskill.tasks.table import Table


def fits(table: Table, path: Path) -> bool:
    return {"input", "ideal"} <= {*table.columns}


def cases(table: Table, path: Path) -> Iterator[Case]:
    for row, place in table.placed_rows():
        case = Case.of_row(row, place)
        case.chat = Chat.of(row.get("input"))
        case.answers = texts(row.get("ideal"))
        if case.answers:
            case.checks = [Check(kind="starts-with", values=case.answers)]
        yield case
