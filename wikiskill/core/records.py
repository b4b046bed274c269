"""The frozen values that flow through a run: Task, Trace, Proposal, Iteration, Result."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from wikiskill.util.text import clip, slug

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")
Verdict = Literal["accepted", "rejected", "no_action", "invalid"]
Files = Mapping[str, str | bytes | None]
"""Workspace paths and their new content; None deletes."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Task(Record):
    id: str
    input: str
    answer: str = ""
    files: dict[str, str] = Field(default_factory=dict)
    """A name in the agent's folder, and the workspace path of its content."""
    hidden: dict[str, str] = Field(default_factory=dict)
    """Like `files`, but for the environment alone: a golden workbook, a database."""
    data: dict[str, Any] = Field(default_factory=dict)
    """What an environment or a grader needs besides; never shown to a model."""
    group: str = ""
    """Tasks of one group stay in one split."""
    category: str = ""
    """Scores are also reported for each category."""

    @property
    def stored(self) -> list[str]:
        return [*self.files.values(), *self.hidden.values()]


class Grade(Record):
    score: float = Field(ge=0, le=1)
    feedback: str = ""


class Step(Record):
    kind: Literal["reasoning", "message", "action", "observation", "state", "rule", "error"]
    text: str


class Attempt(Record):
    """What an agent did with one task."""

    answer: str = ""
    steps: list[Step] = Field(default_factory=list)
    failure: str = ""
    """Why the agent itself could not finish, such as a step limit. It scores zero."""
    grade: Grade | None = None
    """Set by an environment that judges the outcome itself."""
    skills_used: list[str] | None = None
    """None where the agent does not tell."""


class Trace(Record):
    id: str
    task: str
    input: str
    expected: str
    answer: str
    score: float | None
    """None for an imported transcript with no recorded outcome."""
    feedback: str = ""
    failure: str = ""
    steps: list[Step] = Field(default_factory=list)
    skills_used: list[str] | None = None

    @staticmethod
    def name(task: str, key: str) -> str:
        return f"{slug(task, 'task', 40)}-{key[:8]}"

    @property
    def path(self) -> str:
        return f"raw/traces/{self.id}.json"

    @property
    def passed(self) -> bool:
        return self.score == 1

    @property
    def outcome(self) -> str:
        if self.score is None:
            return "outcome unknown"
        return "passed" if self.passed else f"failed (score {self.score:.2g})"

    def render(self, limit: int = 15_000) -> str:
        """The trace as a model reads it. Cuts fall on the input and the steps."""
        ending = {
            "Answer": self.answer,
            "Expected": self.expected,
            "Feedback": self.failure or self.feedback,
            "Provisional rules": " ".join(s.text for s in self.steps if s.kind == "rule"),
            "Skills used": ", ".join(self.skills_used or ()),
        }
        tail = "".join(f"{k}: {clip(v, limit // 6)}\n" for k, v in ending.items() if v)
        steps = "".join(f"[{step.kind}] {step.text}\n" for step in self.steps)
        room = limit - len(tail) - 100
        task = clip(self.input, max(room // 3, room - len(steps)))
        head = f"Trace {self.id}: {self.outcome}\nTask: {task}\n"
        return head + clip(steps, room - len(task)) + tail


class Scorecard(Record):
    """One set of skills on one split: a score for each task, averaged over its repeats."""

    scores: dict[str, float]
    failures: dict[str, str] = Field(default_factory=dict)
    unscored: int = 0
    """Tasks skipped after an early stop. If there are any, `score` is an upper bound."""

    @property
    def score(self) -> float:
        return fmean([*self.scores.values(), *[1.0] * self.unscored])


class Iteration(Record):
    """One proposal and what became of it."""

    number: int
    verdict: Verdict
    skill: str = ""
    summary: str = ""
    reason: str = ""
    score: float | None = None
    score_is_bound: bool = False
    best_before: float
    patterns: list[str] = Field(default_factory=list)
    """The wiki patterns that the proposal addresses."""
    parent: str = ""
    candidate: str = ""
    """The versions of the skills before and after the proposed edit."""
    setup: str = ""
    """Identifies the agent, grader and validation tasks that gave the score."""
    fixed: int = 0
    broken: int = 0
    rollouts: int = 0
    """Rollouts that the workspace had paid for by then, the test split aside."""

    @property
    def best(self) -> float:
        return self.score or 0.0 if self.verdict == "accepted" else self.best_before

    @property
    def score_text(self) -> str:
        if self.score is None:
            return "not scored"
        return f"{'≤' if self.score_is_bound else ''}{self.score:.2f}"

    @property
    def page(self) -> str:
        return f"wiki/proposals/{self.number:03}.md"


class Study(Record):
    """What the curator read and wrote in one iteration."""

    iteration: int
    train_score: float
    traces: list[str]
    patterns: list[str] = Field(default_factory=list)
    memory: dict[str, Any] = Field(default_factory=dict)
    """Whatever else a strategy wants back in later iterations."""


class Proof(Record):
    """The paired comparison of the starting and the final skills on the test split."""

    n: int
    baseline: float
    final: float
    gain: float
    interval: tuple[float, float]
    verdict: Literal["proven", "not_proven", "worse"]
    no_skill: float
    fixed: list[str]
    broken: list[str]
    more_tasks: int | None
    """About how many more test tasks would settle an open case."""
    looks: int
    """How many different results have been scored on these test tasks."""
    version: str
    setup: str
    basis: str
    """Like `setup`, but coarser, so that a reader can check it without building the agent."""
    failures: int = 0
    categories: dict[str, tuple[float, float]] = Field(default_factory=dict)


class Usage(Record):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    """Dollars; None once a call had no known price."""

    @property
    def text(self) -> str:
        cost = "cost unknown" if self.cost is None else f"${self.cost:.2f}"
        return f"{self.calls:,} calls, {self.input_tokens + self.output_tokens:,} tokens, {cost}"


class ValidationScores(Record):
    baseline: float | None
    best: float | None


class Result(Record):
    """What `evolve` returns, and prints with `--json`."""

    iterations: list[Iteration]
    validation: ValidationScores
    test: Proof | None
    usage: Usage
    rollouts: int
    """Training and validation rollouts paid for."""
    stopped: Literal["iterations", "perfect", "strategy", "budget"]
    detail: str = ""
    skills: list[str]
    workspace: str


class Evaluation(Record):
    """What `evaluate` returns, and `eval` prints with `--json`."""

    split: Split
    n: int
    score: float
    errors: int = 0
    """Always 0 in a finished evaluation: an error stops it, so that no task drops out."""
    failures: dict[str, str]
