"""Ways of learning from traces. All share the loop's rollouts, gate, budget and test."""

import random
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Protocol

from wikiskill.core.history import CurationRecord, Iteration
from wikiskill.core.prompts import Prompts
from wikiskill.core.record import Files
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.core.trace import Trace
from wikiskill.evaluation.rollouts import TrainingRollouts
from wikiskill.models.model import Model
from wikiskill.skills.keeping import kept_blocks
from wikiskill.skills.skill import Skills
from wikiskill.util.hashing import digest
from wikiskill.wiki import steering
from wikiskill.wiki.pages import Wiki

STRATEGIES = {
    "wikiskill": "wikiskill.strategies.wikiskill:WikiSkill",
    "trace2skill": "wikiskill.strategies.trace2skill:Trace2Skill",
    "evoskill": "wikiskill.strategies.evoskill:EvoSkill",
    "skillopt": "wikiskill.strategies.skillopt:SkillOpt",
    "one-shot": "wikiskill.strategies.one_shot:OneShot",
    "few-shot": "wikiskill.strategies.controls:FewShot",
    "none": "wikiskill.strategies.controls:NoLearning",
}


@dataclass(frozen=True)
class Resources:
    """What a strategy may use. The validation and test tasks are not among them."""

    settings: Settings
    tasks: Sequence[Task]
    """The training tasks."""
    labels: Sequence[str]
    wiki: Wiki
    prompts: Prompts
    rollouts: TrainingRollouts
    optimizer: Callable[[], Model]
    has_shell: bool
    has_state: bool
    _: KW_ONLY
    agent: str = ""
    """The agent's prompt and tools, in words."""
    grading: str = ""
    """How an answer is graded, in words."""
    takes_new_tasks: bool = False
    """Any input and answer make a task that can be run, and no code of the user's sees it."""
    scores_loading: bool = False
    """The tasks are a trigger set, so that only a skill's description matters."""


@dataclass(frozen=True)
class Turn(Resources):
    """The resources, and where learning stands at the start of one iteration."""

    number: int
    skills: Skills
    best: float
    """The validation score of `skills`."""
    history: Sequence[Iteration]
    curations: Sequence[CurationRecord]

    @property
    def studies(self) -> Sequence[CurationRecord]:
        """The released name of `curations`."""
        return self.curations

    @property
    def suspect_answers(self) -> dict[str, str]:
        """Why an expected answer looks wrong, for the tasks that the user has not corrected."""
        answers = {task.id: task.answer for task in self.tasks}
        return {
            task: reason
            for curation in self.curations
            for task, (answer, reason) in curation.suspect_answers.items()
            if answers.get(task) == answer
        }

    def random(self, purpose: str) -> random.Random:
        return random.Random(digest(self.settings.seed, self.number, purpose))

    def render(self, template: str, /, **values: Any) -> str:
        shared = {
            "job": self.settings.instruction,
            "agent": self.agent,
            "grading": self.grading,
            "max_skill_chars": self.settings.max_skill_chars,
            "examples": self.settings.examples,
            "notes": steering.notes(self.wiki),
            "vetoes": steering.veto_lines(self.wiki.workspace.vetoes()),
            "has_kept_text": any(map(kept_blocks, self.skills)),
        }
        return self.prompts.render(template, **shared | values)

    def window(self, size: int, position: int) -> list[Task]:
        """The `position`th run of `size` training tasks, wrapping around."""
        count = len(self.tasks)
        start = position * size if size < count else 0
        return [self.tasks[(start + offset) % count] for offset in range(min(size, count))]

    @property
    def batch(self) -> list[Task]:
        """Its traces are reused until the skills change, or three tries on it have failed."""
        size = len(self.tasks) if self.settings.exhaustive else self.settings.batch
        accepted = sum(iteration.verdict == "accepted" for iteration in self.history)
        return self.window(size, accepted + (len(self.history) - accepted) // 3)


@dataclass(frozen=True)
class Plan:
    """The training tasks to roll out in one iteration, and the skills to run them with."""

    skills: Skills
    tasks: Sequence[Task]


@dataclass(frozen=True)
class Findings:
    """What curating produced: wiki files to write, a note for the log, and a memory."""

    files: Files = field(default_factory=dict)
    patterns: Sequence[str] = ()
    note: str = ""
    memory: dict[str, Any] = field(default_factory=dict)
    suspect_answers: dict[str, str] = field(default_factory=dict)
    """Training tasks whose expected answer looks wrong, each with the reason."""


@dataclass(frozen=True)
class Proposal:
    """A candidate for the validator, with what the wiki should say about it."""

    skills: Skills | None
    """The whole candidate; None declines."""
    skill: str = ""
    summary: str = ""
    purpose: str = ""
    patterns: Sequence[str] = ()
    needs_whole_score: bool = False
    """For a strategy that ranks its losers too."""
    evidence: str = ""
    """What it did on training tasks, for the wiki."""
    explain_rejection: Callable[[], Awaitable[str]] | None = None
    """Called if the validator rejects it, for more evidence."""


class Strategy(Protocol):
    """A way of learning. The loop calls its three methods in order, once an iteration."""

    needs_optimizer: bool = True
    """False if it calls no model, so that a run needs no `--optimizer`."""

    def plan(self, turn: Turn) -> Plan | None:
        """What to roll out. None ends the run."""

    async def curate(self, turn: Turn, traces: Sequence[Trace]) -> Findings: ...

    async def propose(self, turn: Turn, traces: Sequence[Trace]) -> Proposal:
        """ReplyError makes the iteration `invalid`."""


def needs_optimizer(strategy: Strategy) -> bool:
    """A user's strategy need not inherit the protocol, so its default is filled in here."""
    return getattr(strategy, "needs_optimizer", Strategy.needs_optimizer)
