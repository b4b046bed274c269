"""Seeded episodes as tasks."""

from pathlib import Path

from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.tasks.reader import TaskSource


def simulated(data: Path, settings: Settings, episodes: int, **world: int) -> TaskSource:
    seeds = range(settings.seed * episodes, (settings.seed + 1) * episodes)
    return TaskSource(
        [
            Task(id=f"episode-{s}", input="Handle each event.", data={"seed": s, **world})
            for s in seeds
        ]
    )
