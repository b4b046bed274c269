"""What a run reports: its verdict, its spend and its scores."""

from typing import Literal

from pydantic import Field

from wikiskill.core.history import Iteration
from wikiskill.core.record import Record
from wikiskill.core.task import Split

Stop = Literal["iterations", "perfect", "strategy", "budget", "invalid", "review"]


class Control(Record):
    """A skill that took no rollouts to make, beside the final skills on the test split."""

    score: float
    gain: float
    """The final skills' score less the control's."""
    interval: tuple[float, float]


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
    """Identifies the experiment, the test tasks and the repeats."""
    basis: str
    """The experiment's fingerprint alone."""
    failures: int = 0
    categories: dict[str, tuple[float, float]] = Field(default_factory=dict)
    groups: int | None = None
    """The independent groups of tasks behind the interval. None in a result of version 0.1."""
    warnings: list[str] = Field(default_factory=list)
    controls: dict[str, Control] = Field(default_factory=dict)


class Usage(Record):
    """What has been spent, over all roles."""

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
    """The validation scores of the starting and of the current skills, where they are known."""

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
    stopped: Stop
    detail: str = ""
    skills: list[str]
    workspace: str
    skill_tokens: int = 0
    """About how many tokens the skills add to each of the agent's calls."""
    suspect_answers: dict[str, str] = Field(default_factory=dict)
    """Training tasks whose expected answer looks wrong, each with the reason."""
    removed_lines: list[str] = Field(default_factory=list)
    """Lines that a person wrote in a skill, and that an accepted edit removed or changed."""


class Evaluation(Record):
    """What `evaluate` returns, and `eval` prints with `--json`."""

    split: Split
    n: int
    score: float
    errors: int = 0
    """Always 0 in a finished evaluation. A task that crashes the agent is in `failures`."""
    failures: dict[str, str]
