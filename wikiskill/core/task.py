"""A task, and the three splits that tasks fall into."""

from typing import Any, Literal

from pydantic import Field

from wikiskill.core.record import Record

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")


class Task(Record):
    """One input for the agent, with the expected answer and any files that it needs."""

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
