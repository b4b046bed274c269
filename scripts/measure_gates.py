"""Simulated: how often the gates and the verdict are fooled, and how often they see a real gain.

The real splitter, validator, gates, look budget and verdict run on coin flips in place of an
agent. A task passes with chance 0.5, or 0.7 under a skill that helps.

python scripts/measure_gates.py [RUNS]
"""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from wikiskill.core.progress import Progress
from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.evaluation.proof import prove
from wikiskill.evaluation.rollouts import Rollouts
from wikiskill.evaluation.validator import Validator, paired
from wikiskill.learning.gates import GATES
from wikiskill.models.budget import Budget
from wikiskill.models.cache import Cache
from wikiskill.skills.skill import Skill, Skills
from wikiskill.system.process import fresh_folder
from wikiskill.tasks.reader import TaskSource
from wikiskill.tasks.splits import split_tasks
from wikiskill.util.concurrency import block
from wikiskill.util.redact import Redactor
from wikiskill.workspace.layout import Workspace

TASKS, ITERATIONS = 100, 8
ENDINGS = ["", ".", "!", " pls", " thanks"]
WORDS = (  # noqa: SIM905
    "app bank bill box card charge code crash date desk email fee form gift home item key link "
    "lock mail map name order page parcel phone plan price refund ride seat shop ticket tyre van"
).split()


def ticket(number: int) -> str:
    return " ".join(random.Random(number).sample(WORDS, 8))


def task_list(first: int, count: int, endings: list[str]) -> list[Task]:
    """An id is the ticket's number and which copy of it this is."""
    return [
        Task(id=f"{n}/{copy}", input=ticket(n) + ending)
        for n in range(first, first + count)
        for copy, ending in enumerate(endings)
    ]


def independent(seed: int) -> dict:
    return {
        "train": [],
        "validation": task_list(0, TASKS, [""]),
        "test": task_list(TASKS, TASKS, [""]),
    }


def copies(seed: int) -> dict:
    return {
        "train": [],
        "validation": task_list(0, TASKS // 5, [""] * 5),
        "test": task_list(TASKS, TASKS // 5, [""] * 5),
    }


def variants(seed: int) -> dict:
    """Split by wikiskill."""
    return dict(split_tasks(TaskSource(task_list(0, 67, ENDINGS)), seed, {}))


def leaking(seed: int) -> dict:
    """Split by a user, who put a variant of half the test tasks in train."""
    return independent(seed) | {"train": task_list(TASKS, TASKS // 2, [" pls"])}


@dataclass
class Row:
    name: str
    splits: Callable[[int], dict] = independent
    gate: str = "strict"
    gain: float = 0.0
    memorises: bool = False
    looks: int = 1


async def simulate(row: Row, seed: int, workspace: Workspace) -> tuple[bool, bool]:
    """Whether an edit was accepted (the helpful one, if there is one), and a gain ever proven."""
    splits = row.splits(seed)
    trained = {task.id.partition("/")[0] for task in splits["train"]}

    async def flip(task: Task, skills: Skills, repeat: str) -> Trace:
        number = task.id.partition("/")[0]  # Copies of a ticket pass or fail together.
        chance = 0.5 + (row.gain if skills.get("s1") else 0)
        if row.memorises and len(skills) and number in trained:
            chance = 1
        score = random.Random(f"{seed} {number} {skills.version}").random() < chance
        return Trace(id="", task=task.id, input="", expected="", answer="", score=score)

    rollouts = Rollouts(flip, "", Budget(), Cache(), Progress(), 1, lambda _: None, Redactor(), [])
    validator = Validator("validation", splits["validation"], rollouts, workspace)
    seen = [*splits["train"], *splits["validation"]]
    test = Validator("test", splits["test"], rollouts, workspace, seen=seen)
    if row.looks > 1:
        return True, await fish(test, row.looks)
    skills, attempt = Skills(), 1
    best = await validator.measure(skills, "")
    for number in range(1, ITERATIONS + 1):
        candidate = skills.with_skill(Skill(f"s{number}", "", ""))
        passes = partial(GATES[row.gate], attempt=attempt)
        card = await validator.challenge(candidate, best, passes, "")
        attempt += 1
        if not card.unscored and passes(paired(card, best)):
            skills, best, attempt = candidate, card, 1
    proof, _ = await prove(test, Skills(), skills)
    return bool(skills.get("s1") if row.gain else len(skills)), proof.verdict == "proven"


async def fish(test: Validator, looks: int) -> bool:
    """The worst case: every look is at a new skill, and the user stops at the first "proven"."""
    for number in range(looks):
        proof, files = await prove(test, Skills(), Skills([Skill(f"idea-{number}", "", "")]))
        for path, text in files.items():
            (test.workspace.root / path).parent.mkdir(parents=True, exist_ok=True)
            (test.workspace.root / path).write_text(text)
        assert proof.looks == number + 1
        if proof.verdict == "proven":
            return True
    return False


ROWS = [
    Row("useless, independent tasks"),
    Row("useless, groups of five copies", copies),
    Row("memorises near-duplicates", variants, memorises=True),
    Row("memorises, and the user's splits leak", leaking, memorises=True),
    Row("useless, ten looks", looks=10),
    Row("useless, confident gate", gate="confident"),
    Row("gain of 20 points", gain=0.2),
    Row("gain of 20 points, confident gate", gate="confident", gain=0.2),
]


def measure(row: Row, runs: int) -> tuple[float, float]:
    outcomes = []
    for seed in range(runs):
        with fresh_folder() as folder:
            outcomes.append(block(simulate(row, seed, Workspace(folder))))
    accepted, proven = (sum(column) / runs for column in zip(*outcomes, strict=True))
    return accepted, proven


if __name__ == "__main__":
    for row in ROWS:
        accepted, proven = measure(row, int(sys.argv[1]) if sys.argv[1:] else 1000)
        print(f"{row.name}: accepts in {accepted:.1%}, proven in {proven:.1%}", flush=True)
