"""What an agent did with one task, and the grade that it got."""

from typing import Literal

from pydantic import Field

from wikiskill.core.record import Record
from wikiskill.util.text import clip, clip_around_error, slug


class Grade(Record):
    """A score from 0 to 1 for one attempt, with feedback that the optimizer can learn from."""

    score: float = Field(ge=0, le=1)
    feedback: str = ""


class Step(Record):
    """One entry in an agent's trajectory, such as a tool call or its result."""

    kind: Literal["reasoning", "message", "action", "observation", "state", "rule", "error", "diff"]
    text: str

    @property
    def user_turn(self) -> str:
        """What the user said, if this is a later turn of an imported conversation."""
        is_turn = self.kind == "observation" and self.text.startswith("User: ")
        return self.text.removeprefix("User: ") if is_turn else ""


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
    """The saved record of one graded attempt: the task, the steps, the answer and the score."""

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
    def points(self) -> float:
        """The score, where an unknown outcome counts as none."""
        return self.score or 0

    @property
    def outcome(self) -> str:
        if self.score is None:
            return "outcome unknown"
        return "passed" if self.passed else f"failed (score {self.score:.2g})"

    def render(self, limit: int = 15_000) -> str:
        """The trace as a model reads it. Cuts fall on the input and the steps."""
        ending = {
            "Diff": "".join(step.text for step in self.steps if step.kind == "diff"),
            "Answer": self.answer,
            "Expected": self.expected,
            "Feedback": self.failure or self.feedback,
            "Provisional rules": " ".join(s.text for s in self.steps if s.kind == "rule"),
            "Skills used": ", ".join(self.skills_used or ()),
        }
        tail = "".join(f"{k}: {clip_around_error(v, limit // 6)}\n" for k, v in ending.items() if v)
        steps = "".join(f"[{s.kind}] {s.text}\n" for s in self.steps if s.kind != "diff")
        chars_left = limit - len(tail) - 100
        task = clip(self.input, max(chars_left // 3, chars_left - len(steps)))
        head = f"Trace {self.id}: {self.outcome}\nTask: {task}\n"
        return head + clip_around_error(steps, chars_left - len(task)) + tail
