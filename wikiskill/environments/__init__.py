"""What a multi-step agent acts on. One environment object serves one attempt at one task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from wikiskill.core.record import Record
from wikiskill.core.schema import Call, Tool, obj, string
from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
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
    observation: str
    ok: bool = True
    """False if the action was refused and changed nothing."""
    done: bool = False


class Environment(Protocol):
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


Factory = Callable[[Task, EnvironmentContext], Environment]


FINISH = Tool(name="finish", description="Give your final answer.", parameters=obj(answer=string()))


def step_limit(steps: int) -> str:
    return f"the limit of {steps} steps was reached"
