"""What a task can carry in its `data`: its own checks, and a repository or a container."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from wikiskill.core.record import Record
from wikiskill.core.task import Task

CheckKind = Literal[
    "equals",
    "equals-json",
    "contains",
    "contains-all",
    "starts-with",
    "regex",
    "is-json",
    "contains-json",
    "answer",
    "choices",
    "judge",
    "file-exists",
    "tool-used",
    "tool-order",
    "skill-loaded",
    "command",
    "tests",
    "reward",
    "same-effect",
    "same-rows",
]


class Check(Record):
    """One thing that has to hold of an attempt."""

    kind: CheckKind
    values: list[str] = Field(default_factory=list)
    """Alternatives, unless the kind's function in graders/own says otherwise."""
    negated: bool = False
    ignore_case: bool = False
    weight: float = Field(default=1, ge=0)
    file: str = ""
    """The file in the agent's folder to look at, in place of the reply."""
    whole_trace: bool = False
    """Look at all the agent's steps, in place of the reply."""
    seconds: float | None = None
    """For a command. Default: the agent's time limit."""
    at_least: int = 1
    at_most: int | None = None
    """How often a pattern has to match, or a tool be used."""

    def allows(self, count: int) -> bool:
        return self.at_least <= count and (self.at_most is None or count <= self.at_most)

    @property
    def how_often(self) -> str:
        if self.at_most is None:
            return "" if self.at_least == 1 else f" at least {self.at_least} times"
        if self.at_least == self.at_most:
            return f" exactly {self.at_most} times"
        return f" {self.at_least} to {self.at_most} times"


class Checks(Record):
    """A task's checks. The score is the weighted share that hold."""

    checks: list[Check] = Field(default_factory=list)
    threshold: float | None = None
    """A share that is enough for a full score."""

    @classmethod
    def of(cls, task: Task) -> "Checks":
        return cls.model_validate(task.data.get("own_checks", {}))

    def as_data(self) -> dict[str, Any]:
        return {"own_checks": self.model_dump(exclude_defaults=True)}


class Repository(Record):
    """The git commit that a task starts from."""

    repo: str
    """A URL, or a path from the workspace."""
    commit: str
    setup: str = ""
    restores_tests: bool = False
    """Before the check, so that removing or silencing a test gains nothing."""

    @classmethod
    def of(cls, task: Task) -> "Repository | None":
        found = task.data.get("checkout")
        return cls.model_validate(found) if found else None

    def as_data(self) -> dict[str, Any]:
        return {"checkout": self.model_dump(exclude_defaults=True)}


class Container(Record):
    """The file system that a task brings. The attempt's folder appears in it as `workdir`."""

    # The task's hidden files under these prefixes never go to the attempt's folder.
    BUILD: ClassVar[str] = ".container/build/"
    """What the image is built from."""
    BEFORE: ClassVar[str] = ".container/before/"
    """Laid over / before the agent starts, where no image is used."""
    AFTER: ClassVar[str] = ".container/after/"
    """Laid over / once it has finished."""

    workdir: str
    image: str = ""
    needs_image: bool = True
    """Otherwise its files, `folders` and `variables` are all that the image would add."""
    folders: list[str] = Field(default_factory=list)
    variables: dict[str, str] = Field(default_factory=dict)
    setup: str = ""
    """A script that makes the starting files."""
    first_on_path: str = ""
    has_network: bool = True

    @classmethod
    def of(cls, task: Task) -> "Container | None":
        found = task.data.get("own_container")
        return cls.model_validate(found) if found else None

    def as_data(self) -> dict[str, Any]:
        return {"own_container": self.model_dump(exclude_defaults=True)}


def identifying_data(task: Task) -> dict[str, Any]:
    """Tasks that differ only in how they are graded are copies of each other."""
    if not has_own_checks(task):
        return task.data
    return {name: task.data[name] for name in ("checkout", "own_container") if name in task.data}


def has_own_checks(task: Task) -> bool:
    return "own_checks" in task.data


def for_agent(task: Task) -> Task:
    """Without what would give the answer away."""
    if not has_own_checks(task):
        return task.model_copy(update={"answer": ""})
    data = {name: value for name, value in task.data.items() if name == "chat_messages"}
    return task.model_copy(update={"answer": "", "hidden": {}, "data": data})
