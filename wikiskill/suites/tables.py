"""Benchmarks that are plain tables of questions and answers."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wikiskill.core.errors import missing_extra
from wikiskill.core.records import Split, Task
from wikiskill.core.settings import Settings
from wikiskill.tasks.reader import TaskSource, read_tasks
from wikiskill.tasks.table import cell_text, read_table


def find(data: Path, *patterns: str) -> list[Path]:
    """The files that match the first pattern that matches any, at whatever depth."""
    for pattern in patterns:
        if (
            files := [data]
            if data.is_file() and data.match(pattern)
            else sorted(data.rglob(pattern))
        ):
            return files
    raise FileNotFoundError(f"no file matches {' or '.join(patterns)}")


def rows(data: Path, *patterns: str) -> Iterator[dict[str, Any]]:
    for file in find(data, *patterns):
        yield from _parquet(file) if file.suffix == ".parquet" else read_table(file).rows


def _parquet(file: Path) -> list[dict[str, Any]]:
    try:
        from pyarrow import parquet
    except ImportError:
        raise missing_extra("Reading Parquet", "datasets") from None
    return list(parquet.read_table(file).to_pylist())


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
            gold = gold.rpartition(answer_after)[2].strip() if answer_after else gold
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


def banking77(
    data: Path, settings: Settings, intents: int = 77, sizes: dict[Split, int] | None = None
) -> TaskSource:
    """`sizes` are for each intent. The intents are a fixed draw; the seed draws the messages."""
    published = {name: list(rows(data, f"{name}.csv")) for name in ("train", "test")}
    chosen = random.Random(0).sample(
        sorted({row["category"] for row in published["train"]}), intents
    )
    source, draw = TaskSource(), random.Random(settings.seed)
    parts: dict[str, list[Split]] = {"train": ["validation", "train"], "test": ["test"]}
    for intent in sorted(chosen):
        for name, splits in parts.items():
            tasks = [
                Task(id=f"{name}-{number}", input=row["text"].strip(), answer=intent)
                for number, row in enumerate(published[name], 1)
                if row["category"] == intent
            ]
            draw.shuffle(tasks)
            for split in splits:
                for _ in range(min((sizes or {}).get(split, len(tasks)), len(tasks))):
                    source.add(tasks.pop(), split)
    return source
