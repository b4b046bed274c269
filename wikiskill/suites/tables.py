"""Benchmarks that are plain tables of questions and answers."""

from pathlib import Path

from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.suites.files import find, rows
from wikiskill.tasks.reader import TaskSource, read_tasks
from wikiskill.tasks.table import cell_text


def task_file(data: Path, settings: Settings, file: str) -> TaskSource:
    return read_tasks(find(data, file)[0], settings)


def questions(
    data: Path,
    settings: Settings,
    files: list[str],
    input: str,
    answer: str,
    answer_after: str = "",
) -> TaskSource:
    """`answer_after` marks the end of a worked solution, which must not reach any model."""
    source = TaskSource()
    paths = find(data, *files)
    for path in paths:
        for number, row in enumerate(rows(path, "*"), 1):
            row = {name.lower(): value for name, value in row.items()}
            gold = cell_text(row[answer])
            if answer_after:
                gold = gold.rpartition(answer_after)[2].strip()
            category = path.stem if len(paths) > 1 else ""
            source.add(
                Task(
                    id=f"{path.stem}-{number}",
                    input=row[input].strip(),
                    answer=gold,
                    category=category,
                )
            )
    return source
