"""A trigger set: requests for which a skill should be loaded, and others for which it must not."""

from collections.abc import Iterator
from pathlib import Path

from wikiskill.core.checks import Check
from wikiskill.tasks.formats.case import Case
from wikiskill.tasks.formats.chat import Chat
from wikiskill.tasks.table import Table, cell_text

_SHOULD = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def fits(table: Table, path: Path) -> bool:
    return "should_trigger" in table.columns and bool({"query", "prompt"} & {*table.columns})


def cases(table: Table, path: Path) -> Iterator[Case]:
    for row, place in table.placed_rows():
        written = cell_text(row.get("should_trigger"))
        should = _SHOULD.get(written.lower())
        if should is None:
            raise ValueError(f"should_trigger in {place} is '{written[:40]}'. Use true or false")
        case = Case.of_row(row, place)
        case.chat = Chat.of(row.get("query") or row.get("prompt"))
        case.checks = [Check(kind="skill-loaded", negated=not should)]
        # As labels, these give each split its share of both kinds.
        case.answers = ["the skill is loaded" if should else "the skill is not loaded"]
        yield case
