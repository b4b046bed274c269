"""Sets whose environments do the grading. What gives an answer away goes in `hidden` or `data`."""

import json
import re
from pathlib import Path

from wikiskill.core.records import SPLITS, Split, Task
from wikiskill.core.settings import Settings
from wikiskill.suites.tables import find, rows
from wikiskill.tasks.reader import TaskSource
from wikiskill.util.text import digest, to_json


def spreadsheetbench(data: Path, settings: Settings) -> TaskSource:
    source, index = TaskSource(), find(data, "dataset.json")[0]
    published = {
        str(row["id"]): split
        for split, name in zip(SPLITS, ("train", "val", "test"), strict=True)
        if (file := index.parent / "skillopt_split" / f"{name}.json").exists()
        for row in rows(file, "*")
    }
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


def alfworld(data: Path, settings: Settings) -> TaskSource:
    """valid_unseen is the test split. Without training games, valid_seen is cut in two."""
    source, games = TaskSource(), find(data, "game.tw-pddl")
    has_train = any(game.parents[2].name == "train" for game in games)
    splits: dict[str, Split] = {
        "train": "train",
        "valid_seen": "validation" if has_train else "train",
        "valid_unseen": "test",
    }
    for game in games:
        content = json.loads(game.read_bytes())
        goal = re.search(r"Your task is to: ([^\"\\]+)", content["grammar"])
        if goal and content.get("solvable") and game.parents[2].name in splits:
            task = Task(
                id=f"game-{digest(game.parts[-3:])[:8]}",
                input=goal[1],
                hidden={"game": source.attach(game)},
                category=game.parents[1].name.partition("-")[0],
            )
            source.add(task, splits[game.parents[2].name])
    return source


def tau(data: Path, settings: Settings, domain: str) -> TaskSource:
    source, folder = TaskSource(), (data / domain if (data / domain).is_dir() else data)
    if (folder / "db.json").exists():
        database = (folder / "db.json").read_bytes()
    else:
        tables = ("users", "flights", "reservations")
        database = to_json(
            {t: json.loads(find(folder, f"{t}.json")[0].read_bytes()) for t in tables}
        ).encode()
    hidden = {
        "database": source.attach(database, ".json"),
        "policy": source.attach(folder / "policy.md"),
    }
    held_out = set(json.loads((folder / "split_tasks.json").read_bytes())["test"])
    for row in rows(folder / "tasks.json", "*"):
        checks, brief = row["evaluation_criteria"], row["user_scenario"]["instructions"]
        basis = checks["reward_basis"]
        facts = {
            "domain": domain,
            "scenario": "\n".join(f"{key}: {value}" for key, value in brief.items() if value),
            "actions": [
                {"name": a["name"], "arguments": a["arguments"]} for a in checks["actions"] or ()
            ],
            "must_say": checks["communicate_info"] if "COMMUNICATE" in basis else None,
            "assertions": checks["nl_assertions"] if "NL_ASSERTION" in basis else None,
        }
        task = Task(
            id=f"{domain}-{row['id']}",
            input="Help the customer.",
            hidden=hidden,
            data={k: v or [] for k, v in facts.items()},
        )
        source.add(task, "test" if row["id"] in held_out else "train")
    return source


def simulated(data: Path, settings: Settings, episodes: int, **world: int) -> TaskSource:
    seeds = range(settings.seed * episodes, (settings.seed + 1) * episodes)
    return TaskSource(
        [
            Task(id=f"episode-{s}", input="Handle each event.", data={"seed": s, **world})
            for s in seeds
        ]
    )
