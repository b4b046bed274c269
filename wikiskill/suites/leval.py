"""L-Eval: questions on long documents."""

import re
from pathlib import Path

from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.suites.files import rows
from wikiskill.tasks.reader import TaskSource
from wikiskill.util.hashing import digest


def leval(data: Path, settings: Settings, files: list[str]) -> TaskSource:
    source = TaskSource()
    seen = set()
    for name in files:
        for row in rows(data, f"{name}.jsonl"):
            document = source.attach(row["input"].encode(), ".txt")
            for question, answer in zip(row["instructions"], row["outputs"], strict=True):
                letter = re.match(r"\(([A-D])\)", answer) if row["evaluation"] == "exam" else None
                task = Task(
                    id=f"{name}-{digest(document, question)[:8]}",
                    input=question,
                    answer=letter[1] if letter else answer,
                    files={"document.txt": document},
                    group=document,
                    category=name if len(files) > 1 else "",
                )
                if task.id not in seen:
                    seen.add(task.id)
                    source.add(task)
    return source
