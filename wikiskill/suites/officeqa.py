"""OfficeQA: questions on Treasury Bulletins."""

import re
from pathlib import Path

from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.suites.files import find, rows
from wikiskill.tasks.reader import TaskSource


def officeqa(data: Path, settings: Settings) -> TaskSource:
    """Questions that share any bulletin stay in one split."""
    import networkx as nx

    source = TaskSource()
    items = list(rows(data, "officeqa.csv", "officeqa*.csv"))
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
