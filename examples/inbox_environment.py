"""An environment in which the agent has to open a ticket before it can assign it."""

from wikiskill import Task
from wikiskill.environments import EnvironmentContext, Outcome
from wikiskill.environments.toolbox import RefusedError, Toolbox


class Inbox(Toolbox):
    """One ticket, hidden until it is opened."""

    instructions = "Open the ticket, then assign it to a desk."

    def __init__(self, task: Task, context: EnvironmentContext) -> None:
        super().__init__("A ticket is waiting.", [self.open_ticket, self.assign])
        self.ticket = task.input
        self.is_open = False

    def open_ticket(self) -> str:
        """Read the waiting ticket."""
        self.is_open = True
        return self.ticket

    def assign(self, desk: str) -> Outcome:
        """Hand the ticket to a desk."""
        if not self.is_open:
            raise RefusedError("Open the ticket first.")
        return Outcome(observation=desk, done=True)
