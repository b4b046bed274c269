"""Simulated: how often the gates and the verdict are fooled, and how often they see a real gain.

The real validator, gates and verdict run on coin flips instead of rollouts. A task passes with
chance 0.5, or 0.7 under a skill that helps. Only the first of eight proposals can help.
"""

import random
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from wikiskill.core.progress import Progress
from wikiskill.core.task import Task
from wikiskill.evaluation.proof import prove
from wikiskill.evaluation.validator import Validator, paired
from wikiskill.learning.gates import GATES
from wikiskill.skills.skill import Skill, Skills
from wikiskill.system.process import fresh_folder
from wikiskill.util.concurrency import block
from wikiskill.workspace.layout import Workspace

RUNS, TASKS, ITERATIONS = 200, 100, 8
TASK_LIST = [Task(id=str(n), input="") for n in range(TASKS)]


async def simulate(seed: int, gate: str, gain: float, empty: Path) -> tuple[bool, bool]:
    draw = random.Random(seed)

    async def flip(task, skills, *_):
        return SimpleNamespace(
            score=float(draw.random() < 0.5 + gain * bool(skills.get("s1"))), failure=""
        )

    rollouts = SimpleNamespace(one=flip, fingerprint="", progress=Progress(), concurrency=1)
    validator, test = (
        Validator(s, TASK_LIST, rollouts, Workspace(empty)) for s in ("validation", "test")
    )
    skills, attempt = Skills(), 1
    best = await validator.measure(skills, "")
    for number in range(1, ITERATIONS + 1):
        candidate, passes = (
            skills.with_skill(Skill(f"s{number}", "", "")),
            partial(GATES[gate], attempt=attempt),
        )
        card = await validator.challenge(candidate, best, passes, "")
        attempt += 1
        if not card.unscored and passes(paired(card, best)):
            skills, best, attempt = candidate, card, 1
    accepted = bool(skills.get("s1") if gain else len(skills))
    return accepted, bool(len(skills)) and (await prove(test, Skills(), skills))[
        0
    ].verdict == "proven"


if __name__ == "__main__":
    with fresh_folder() as folder:
        for gain in (0.0, 0.2):
            for gate in ("strict", "confident"):
                runs = [block(simulate(seed, gate, gain, folder)) for seed in range(RUNS)]
                accepted, proven = (sum(column) / RUNS for column in zip(*runs, strict=True))
                print(f"gain {gain}, {gate}: accepts in {accepted:.1%}, proven in {proven:.1%}")
