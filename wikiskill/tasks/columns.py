"""Which columns of a table make a task's input, and which holds its answer."""

from collections.abc import Mapping, Sequence
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.tasks import names
from wikiskill.tasks.table import Table, cell_text


def input_and_answer(
    columns: list[str], settings: Settings, needs_answers: bool
) -> tuple[list[str], str]:
    listing = f"The columns are: {', '.join(repr(column[:40]) for column in columns[:30])}."

    def named(wanted: str, flag: str) -> list[str]:
        for parts in ([wanted], wanted.split(",")):
            found = []
            for part in parts:
                exact = [column for column in columns if column == part]
                loose = [column for column in columns if names.plain(column) == names.plain(part)]
                found.append(exact or loose)
            if all(found):
                return [matches[0] for matches in found]
        raise InputError(f"There is no column '{wanted}'. {listing} Give one of them to {flag}.")

    def obvious(role: str, used: list[str]) -> list[str]:
        return names.candidates(role, [column for column in columns if column not in used])

    answers = named(settings.answer, "--answer")[:1] if settings.answer else []
    inputs = named(settings.input, "--input") if settings.input else obvious("input", answers)
    answers = answers or obvious("answer", inputs)
    rest = [c for c in columns if c not in inputs + answers and not names.is_known(c)]
    if len(columns) == 2 and len(rest) == 1:
        inputs = inputs or rest
        answers = answers or rest
    missing = []
    if len(inputs) != 1 and not settings.input:
        missing.append("--input COLUMN")
    if len(answers) > 1 or (needs_answers and not answers):
        missing.append("--answer COLUMN")
    if missing:
        raise InputError(
            f"It is not clear which columns to use. {listing} Add {' '.join(missing)}."
        )
    if set(inputs) & set(answers):
        raise InputError("--input includes the answer column, which gives it away. Choose another.")
    answer = answers[0] if answers else ""
    return inputs, answer


def with_context(table: Table, main: str, answer: str) -> list[str]:
    """The main input, and the columns that belong with it by their names, in the file's order."""
    others = [column for column in table.columns if column not in (main, answer)]
    wanted = {main, *names.context_columns(others)}
    return [
        column
        for column in table.columns
        if column == main or (column in wanted and any(row.get(column) for row in table.rows))
    ]


def as_frozen(table: Table, inputs: list[str], main: str, frozen: Sequence[Task]) -> list[str]:
    """The columns that the frozen tasks were made of.

    With any others they would look new, and tasks that were trained on could be held out.
    """
    texts = {task.input for task in frozen}
    lines = "\n" + "\n".join(texts)
    labelled = [column for column in inputs if f"\n{column}: " in lines]

    def recognised(columns: list[str]) -> int:
        return sum(input_text(row, columns) in texts for row in table.rows)

    return max([inputs, labelled or inputs, [main]], key=recognised)


def input_text(row: Mapping[str, Any], inputs: Sequence[str]) -> str:
    if len(inputs) == 1:
        return cell_text(row.get(inputs[0]))
    parts = {column: cell_text(row.get(column)) for column in inputs}
    return "\n".join(f"{column}: {part}" for column, part in parts.items() if part)
