"""HotpotQA: questions to answer by searching their pooled passages."""

from pathlib import Path
from typing import Any

from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.suites.files import rows
from wikiskill.tasks.reader import TaskSource
from wikiskill.util.json_text import to_json


def hotpotqa(data: Path, settings: Settings) -> TaskSource:
    source = TaskSource()
    items = [_as_published(item) for item in rows(data, "hotpot*.json", "*.parquet")]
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


def _as_published(item: dict[str, Any]) -> dict[str, Any]:
    """The Parquet copy has `id`, and lists the titles apart from their sentences."""
    if "_id" in item:
        return item
    context = zip(item["context"]["title"], item["context"]["sentences"], strict=True)
    return item | {"_id": item["id"], "context": list(context)}
