"""Workbook tasks. The golden file is hidden from the agent."""

from pathlib import Path

from wikiskill.core.settings import Settings
from wikiskill.core.task import SPLITS, Task
from wikiskill.suites.files import find, rows
from wikiskill.tasks.reader import TaskSource


def spreadsheetbench(data: Path, settings: Settings) -> TaskSource:
    source = TaskSource()
    index = find(data, "dataset.json")[0]
    published = {}
    for split, name in zip(SPLITS, ("train", "val", "test"), strict=True):
        file = index.parent / "skillopt_split" / f"{name}.json"
        if file.exists():
            for row in rows(file, "*"):
                published[str(row["id"])] = split
    for row in rows(index, "*"):
        folder = index.parent / row["spreadsheet_path"]
        task = Task(
            id=str(row["id"]),
            input=f"{row['instruction']}\n\nThe answer belongs in: {row['answer_position']}",
            files={"input.xlsx": source.attach(find(folder, "*init*.xlsx", "1_*input.xlsx")[0])},
            hidden={"golden": source.attach(find(folder, "*golden.xlsx", "1_*answer.xlsx")[0])},
            data={"position": row["answer_position"]},
            category=row["instruction_type"],
        )
        source.add(task, published.get(task.id))
    return source
