"""The SKILL.state warehouse: 500 shelves, and events that need a memory of what is where."""

import random

from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.environments import EnvironmentContext, Outcome
from wikiskill.environments.toolbox import RefusedError
from wikiskill.suites.worlds.simulation import Simulation

SHELVES = frozenset(f"shelf_{number}" for number in range(500))


class Warehouse(Simulation):
    """A simulated warehouse, scored by the share of events that get the right action."""

    instructions = (
        "You run a warehouse with shelves shelf_0 to shelf_499, empty at first. A shelf holds one "
        "item. Answer each event with one action. Receive: store the item on an empty shelf. "
        "Order: ship the item from its shelf. Maintenance: move that shelf's item to an empty "
        "shelf. An audit tells you where an item really is now."
    )

    def __init__(self, task: Task, context: EnvironmentContext | None = None) -> None:
        super().__init__(task, [self.store, self.ship, self.move, self.wait])
        self._capacity = min(task.data.get("stock", 400), 400)
        self.stock: dict[str, str] = {}
        """Each item's shelf."""
        self._event = ("", "")
        self._handled = False
        self._correct = self._received = 0
        self._moved_secretly: str | None = None

    def store(self, item: str, shelf: str) -> str:
        """Put a received item on an empty shelf."""
        if self._event != ("receive", item):
            raise RefusedError(f"{item} is not waiting to be stored.")
        self._place(item, shelf)
        self._handled = True
        return f"Stored {item} on {shelf}."

    def ship(self, item: str, shelf: str) -> str:
        """Send an item out from its shelf."""
        self._require(item, shelf)
        del self.stock[item]
        self._handled = self._event == ("order", item)
        return f"Shipped {item}."

    def move(self, item: str, old: str, new: str) -> str:
        """Move an item to an empty shelf."""
        self._require(item, old)
        self._place(item, new)
        self._handled = self._event == ("maintenance", item)
        return f"Moved {item} to {new}."

    def _require(self, item: str, shelf: str) -> None:
        if self.stock.get(item) != shelf:
            raise RefusedError(f"{item} is not on {shelf}.")

    def _place(self, item: str, shelf: str) -> None:
        if shelf not in SHELVES or shelf in self.stock.values():
            raise RefusedError(f"{shelf} is not an empty shelf.")
        self.stock[item] = shelf

    def after(self, outcome: Outcome) -> None:
        if self._handled:
            self._correct += 1
        self.acted_on(self._event[1], self._handled)
        self._handled = False

    def next_event(self) -> str:
        kinds = []
        if len(self.stock) < self._capacity:
            kinds.append("receive")
        if self.stock:
            kinds += ["order", "maintenance"]
        kind = "order" if self._moved_secretly else self.random.choice(kinds)
        if kind == "receive":
            self._received += 1
            self._event = kind, f"item_{self._received}"
            return f"Receive: {self._event[1]} has arrived."
        # The moved item is asked for next, so that recovery from the drift is always measured.
        item = self._moved_secretly or self.random.choice(list(self.stock))
        self._moved_secretly = None
        self._event = kind, item
        if kind == "order":
            return f"Order: a customer wants {item}."
        return f"Maintenance: clear {self.stock[item]}."

    def drift(self) -> tuple[str, str] | None:
        if not self.stock:
            return None
        item = self._moved_secretly = self.random.choice(list(self.stock))
        self.stock[item] = self.random.choice(sorted(SHELVES - set(self.stock.values())))
        return item, f"Audit: {item} was found on {self.stock[item]}."

    def telemetry(self, draw: random.Random) -> str:
        return draw.choice(
            [
                f"robot {draw.randrange(40)}: battery {draw.randrange(100)}%",
                f"zone {draw.randrange(12)}: {draw.uniform(15, 25):.1f} C, humidity "
                f"{draw.randrange(30, 60)}%",
                f"camera {draw.randrange(30)}: forklift in aisle {draw.randrange(20)}",
            ]
        )

    async def grade(self, answer: str) -> Grade:
        return Grade(
            score=self._correct / self.horizon,
            feedback=f"{self._correct} of {self.horizon} events were handled.",
        )
