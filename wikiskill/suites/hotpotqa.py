"""HotpotQA: questions to answer by searching their pooled passages."""

from pathlib import Path

from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.suites.files import rows
from wikiskill.tasks.reader import TaskSource
from wikiskill.util.json_text import to_json


def hotpotqa(data: Path, settings: Settings) -> TaskSource:
    source = TaskSource()
    items = list(rows(data, "hotpot*.json"))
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
