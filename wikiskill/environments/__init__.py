"""What a multi-step agent acts on. One environment object serves one attempt at one task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from wikiskill.core import plugins
from wikiskill.core.record import Record
from wikiskill.core.schema import Call, Tool, obj, string
from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.system.context import attempt_folder
from wikiskill.system.sandbox import Sandbox

if TYPE_CHECKING:
    from wikiskill.core.prompts import Prompts
    from wikiskill.models.model import Model

ENVIRONMENTS = {
    "folder": "wikiskill.environments.folder:Folder",
    "documents": "wikiskill.environments.folder:Documents",
    "search": "wikiskill.environments.search:Search",
    "spreadsheet": "wikiskill.suites.spreadsheetbench.environment:Spreadsheet",
    "alfworld": "wikiskill.suites.alfworld.environment:Alfworld",
    "tau": "wikiskill.suites.tau.environment:CustomerService",
    "warehouse": "wikiskill.suites.worlds.warehouse:Warehouse",
    "repository": "wikiskill.suites.worlds.repository:Repository",
}


class Outcome(Record):
    """What an environment answers to one action."""

    observation: str
    ok: bool = True
    """False if the action was refused and changed nothing."""
    done: bool = False


class Environment(Protocol):
    """The tools and the world of one attempt. Its class is called with a task and a context."""

    needs_sandbox: bool = False
    """It runs commands that a model wrote, through the context's sandbox."""
    needs_customer: bool = False
    """It has the `judge` model play a person, through the context's customer."""
    instructions: str
    tools: Sequence[Tool]
    horizon: int | None
    """Set for a simulated world that ends the episode itself: the most actions that it allows.
    A saved run on such a world is resumed by replaying its actions."""

    async def reset(self) -> str: ...

    async def step(self, call: Call) -> Outcome: ...

    async def grade(self, answer: str) -> Grade | None:
        """None leaves the answer to the workspace's grader."""

    async def close(self) -> None: ...


@dataclass
class EnvironmentContext:
    """What an environment may need besides its task."""

    root: Path = Path()
    sandbox: Sandbox = field(default_factory=Sandbox)
    search_url: str | None = None
    customer: "Callable[[], tuple[Model, Prompts]] | None" = None
    shared: dict[str, Any] = field(default_factory=dict)
    """For what is costly to build and the same for every task, such as a search index."""
    make_folder: Callable[[], Path] = attempt_folder

    @property
    def folder(self) -> Path:
        """The attempt's own folder, with the task's files."""
        return self.make_folder()


Factory = Callable[[Task, EnvironmentContext], Environment]


@dataclass(frozen=True)
class EnvironmentType:
    """An environment's class or factory function, with the capabilities that it declares."""

    factory: Factory
    needs_sandbox: bool
    needs_customer: bool

    @classmethod
    def named(cls, name: str) -> "EnvironmentType":
        factory = plugins.resolve("environment", name, ENVIRONMENTS)
        # A user's factory need not inherit the protocol, so its defaults are filled in here.
        return cls(
            factory,
            getattr(factory, "needs_sandbox", Environment.needs_sandbox),
            getattr(factory, "needs_customer", Environment.needs_customer),
        )


FINISH = Tool(name="finish", description="Give your final answer.", parameters=obj(answer=string()))


def step_limit(steps: int) -> str:
    return f"the limit of {steps} steps was reached"
