"""Banking77: bank customers' messages and their intents."""

import random
from pathlib import Path

from wikiskill.core.settings import Settings
from wikiskill.core.task import Split, Task
from wikiskill.suites.files import rows
from wikiskill.tasks.reader import TaskSource


def banking77(
    data: Path, settings: Settings, intents: int = 77, sizes: dict[Split, int] | None = None
) -> TaskSource:
    """`sizes` are for each intent. The intents are a fixed draw; the seed draws the messages."""
    published = {name: list(rows(data, f"{name}.csv")) for name in ("train", "test")}
    categories = sorted({row["category"] for row in published["train"]})
    chosen = random.Random(0).sample(categories, intents)
    source = TaskSource()
    draw = random.Random(settings.seed)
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
                wanted = (sizes or {}).get(split, len(tasks))
                for _ in range(min(wanted, len(tasks))):
                    source.add(tasks.pop(), split)
    return source
