"""What a workspace remembers of its learning: scorecards and iterations."""

from statistics import fmean
from typing import Any, Literal

from pydantic import Field

from wikiskill.core.record import Record
from wikiskill.core.trace import Trace
from wikiskill.util.hashing import digest

Verdict = Literal["accepted", "rejected", "no_action", "invalid"]


class Scorecard(Record):
    """One set of skills on one split: a score for each task, averaged over its repeats."""

    scores: dict[str, float]
    failures: dict[str, str] = Field(default_factory=dict)
    unscored: int = 0
    """Tasks skipped after an early stop. If there are any, `score` is an upper bound."""
    misformatted: list[str] = Field(default_factory=list)
    """Failed tasks whose reply had the right answer in the wrong form."""
    degenerate: str = ""
    """What is wrong with the replies as a whole, if anything, such as one answer for all."""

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
    evidence: str = ""
    """What the proposal and its rivals did on training tasks, as Markdown."""
    vetoed: bool = False
    """It won on validation, and a person rejected it."""

    @property
    def best(self) -> float:
        if self.verdict == "accepted":
            return self.score or 0.0
        return self.best_before

    @property
    def score_text(self) -> str:
        if self.score is None:
            return "not scored"
        return f"{'≤' if self.score_is_bound else ''}{self.score:.2f}"

    @property
    def page(self) -> str:
        return f"wiki/proposals/{self.number:03}.md"


class CurationRecord(Record):
    """What the curator read and wrote in one iteration."""

    iteration: int
    train_score: float
    traces: list[str]
    patterns: list[str] = Field(default_factory=list)
    memory: dict[str, Any] = Field(default_factory=dict)
    """Whatever else a strategy wants back in later iterations."""
    suspect_answers: dict[str, tuple[str, str]] = Field(default_factory=dict)
    """Training tasks whose expected answer looks wrong: that answer, and the reason."""
    strategy: str = ""
    """Empty in the records of version 0.1."""


class Waiting(Record):
    """A candidate that won, and waits for a person. Its iteration is not yet in the history."""

    iteration: Iteration
    purpose: str = ""


class Veto(Record):
    """An edit that a person rejected or rolled back, by the lines that it changed."""

    iteration: int
    reason: str
    added: list[str]
    removed: list[str]


class LogBatch(Record):
    """Imported conversations that the curator read together."""

    iteration: int
    traces: dict[str, str]
    """Each with the mark of the rating that it had then."""
    patterns: list[str]

    @staticmethod
    def mark(trace: Trace) -> str:
        return digest(trace.score, trace.feedback)[:4]
