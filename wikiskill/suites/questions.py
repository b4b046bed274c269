"""Question sets that bring choices, passages or documents."""

import random
import re
from pathlib import Path

from wikiskill.core.records import Task
from wikiskill.core.settings import Settings
from wikiskill.suites.tables import find, rows
from wikiskill.tasks.reader import TaskSource
from wikiskill.util.text import digest, to_json


def livemath(data: Path, settings: Settings) -> TaskSource:
    """The right choice is always published as A, so the choices are shuffled and relabelled."""
    source = TaskSource()
    for row in rows(data, "*.json"):
        question, name = row["mcq"], f"{row['month']}-{row['no']}"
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


def hotpotqa(data: Path, settings: Settings) -> TaskSource:
    source, items = TaskSource(), list(rows(data, "hotpot*.json"))
    pooled = {
        f"{title}: {''.join(sentences)}" for item in items for title, sentences in item["context"]
    }
    hidden = {"passages": source.attach(to_json(sorted(pooled), 0).encode(), ".json")}
    for item in items:
        source.add(
            Task(
                id=item["_id"],
                input=item["question"],
                answer=item["answer"],
                hidden=hidden,
                category=item["type"],
            )
        )
    return source


def leval(data: Path, settings: Settings, files: list[str]) -> TaskSource:
    source, seen = TaskSource(), set()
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


def officeqa(data: Path, settings: Settings) -> TaskSource:
    """Questions that share any bulletin stay in one split."""
    import networkx as nx

    source, items = TaskSource(), list(rows(data, "officeqa.csv", "officeqa*.csv"))
    cited = [
        [Path(name).name for name in re.split(r"[\s,;]+", item["source_files"].strip())]
        for item in items
    ]
    linked = nx.Graph((names[0], name) for names in cited for name in names)
    group = {
        name: min(component) for component in nx.connected_components(linked) for name in component
    }
    texts = {path.name: path for path in find(data, "*.txt")}
    stored = {name: source.attach(texts[name]) for name in group}
    for item, names in zip(items, cited, strict=True):
        files = {name: stored[name] for name in names}
        source.add(
            Task(
                id=item["uid"],
                input=item["question"],
                answer=item["answer"],
                files=files,
                group=group[names[0]],
            )
        )
    return source
