"""Games as tasks. The game file is hidden from the agent."""

import json
import re
from pathlib import Path

from wikiskill.core.settings import Settings
from wikiskill.core.task import Split, Task
from wikiskill.suites.files import find
from wikiskill.tasks.reader import TaskSource
from wikiskill.util.hashing import digest


def alfworld(data: Path, settings: Settings) -> TaskSource:
    """valid_unseen is the test split. Without training games, valid_seen is cut in two."""
    source = TaskSource()
    games = find(data, "game.tw-pddl")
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
