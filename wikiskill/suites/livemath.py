"""LiveMathematicianBench: multiple-choice questions on recent theorems."""

import random
import re
from pathlib import Path

from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.suites.files import rows
from wikiskill.tasks.reader import TaskSource


def livemath(data: Path, settings: Settings) -> TaskSource:
    """The right choice is always published as A, so the choices are shuffled and relabelled."""
    source = TaskSource()
    for row in rows(data, "*.json"):
        question = row["mcq"]
        name = f"{row['month']}-{row['no']}"
        right = question["correct_choice"]["text"]
        texts = list(dict.fromkeys([right, *(choice["text"] for choice in question["choices"])]))
        random.Random(f"{settings.seed} {name}").shuffle(texts)
        lettered = dict(zip("ABCDEFGH", texts, strict=False))
        # One stock option is right wherever it occurs, which shuffling does not hide.
        has_stock = any(re.search(r"stronger result", text, re.I) for text in texts)
        task = Task(
            id=name,
            input="\n".join(
                [question["question"], "", *(f"{k}. {v}" for k, v in lettered.items())]
            ),
            answer=next(letter for letter, text in lettered.items() if text == right),
            category="with the stock option" if has_stock else "without the stock option",
        )
        source.add(task)
    return source
