"""Customer scenarios as tasks. The brief and the gold actions are hidden from the agent."""

import json
from pathlib import Path

from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.suites.files import find, rows
from wikiskill.tasks.reader import TaskSource
from wikiskill.util.json_text import to_json


def tau(data: Path, settings: Settings, domain: str) -> TaskSource:
    source = TaskSource()
    folder = data / domain if (data / domain).is_dir() else data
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
        checks = row["evaluation_criteria"]
        brief = row["user_scenario"]["instructions"]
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
