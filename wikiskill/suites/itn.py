"""Inverse text normalisation: dictated words, and the form in which they are written."""

import random
from collections.abc import Iterator
from pathlib import Path

from wikiskill.core.settings import Settings
from wikiskill.core.task import Split, Task
from wikiskill.suites.files import find
from wikiskill.suites.sampling import distinct, fill
from wikiskill.tasks.reader import TaskSource


def itn(data: Path, settings: Settings, kinds: list[str], sizes: dict[Split, int]) -> TaskSource:
    tasks = distinct([task for kind in kinds for task in _cases(data, kind)])
    random.Random(settings.seed).shuffle(tasks)
    source = TaskSource()
    fill(source, tasks, sizes)
    return source


def _cases(data: Path, kind: str) -> Iterator[Task]:
    file, *others = find(data, f"test_cases_{kind}.txt")
    if others:  # The publisher's other languages use the same names.
        raise ValueError(f"more than one folder has {file.name}")
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if not line.strip():
            continue
        if line.count("~") != 1:
            raise ValueError(f"line {number} of {file.name} is not spoken~written")
        spoken, written = (part.strip() for part in line.split("~"))
        if spoken and written:
            yield Task(id=f"{kind}-{number}", input=spoken, answer=written, category=kind)
