"""Banking77: bank customers' messages and their intents."""

import random
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path

from wikiskill.core.settings import Settings
from wikiskill.core.task import SPLITS, Split, Task
from wikiskill.suites.files import rows
from wikiskill.suites.sampling import distinct, fill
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


def balanced(data: Path, settings: Settings, sizes: dict[Split, int]) -> TaskSource:
    """Every intent. `sizes` are for whole splits, which the intents share as evenly as they can."""
    tasks = distinct([*_messages(data, "train"), *_messages(data, "test")])
    draw = random.Random(settings.seed)
    draw.shuffle(tasks)
    source = TaskSource()
    for split in SPLITS:
        file = "test" if split == "test" else "train"
        unused = [t for t in tasks if t.id.startswith(file) and t.id not in source.splits]
        fill(source, _intents_in_turn(unused), {split: sizes[split]})
    return source


def _messages(data: Path, file: str) -> list[Task]:
    return [
        Task(id=f"{file}-{number}", input=row["text"].strip(), answer=row["category"])
        for number, row in enumerate(rows(data, f"{file}.csv"), 1)
    ]


def _intents_in_turn(tasks: list[Task]) -> list[Task]:
    by_intent: dict[str, list[Task]] = defaultdict(list)
    for task in tasks:
        by_intent[task.answer].append(task)
    return [task for turn in zip_longest(*by_intent.values()) for task in turn if task]
