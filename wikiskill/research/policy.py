"""A scripted warehouse worker for simulated benchmarks. It knows only what its prompt says."""

import itertools
import json
import re
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from wikiskill.models.base import Options, OwnChatModel, ai_message

_MOVES = re.compile(
    r"(?:Stored|Moved|Audit:) (item_\d+) (?:on|to|was found on) (shelf_\d+)|Shipped (item_\d+)"
)


class ScriptedWorker(OwnChatModel):
    """A chat model that plays the warehouse by fixed rules, to measure prompt sizes for free."""

    reply_chars: int = 0

    async def complete(self, messages: list[BaseMessage], options: Options) -> AIMessage:
        text = warehouse_reply(str(messages[-1].content))
        self.reply_chars += len(text)
        return ai_message(text, 0, 0)


def warehouse_reply(prompt: str) -> str:
    state = re.match(r"State: (.*)", prompt)
    known: dict[str, str] = json.loads(state[1]).get("stock", {}) if state else {}
    stock = dict(known)
    for item, shelf, shipped in _MOVES.findall(prompt):
        if shipped:
            stock.pop(shipped, None)
        else:
            stock[item] = shelf
    reasoning, action = _act(prompt.rpartition("Observation: ")[2], stock)
    patch = {
        item: stock.get(item)
        for item in sorted({*known, *stock})
        if stock.get(item) != known.get(item)
    }
    reply: dict[str, Any] = {
        "reasoning": reasoning,
        "state_patch": {"stock": patch},
        "action": action,
    }
    if not state:
        del reply["state_patch"]
    return json.dumps(reply)


def _act(observation: str, stock: dict[str, str]) -> tuple[str, str]:
    """The reasoning and the action. `stock` is updated to what the action will make it."""
    taken = set(stock.values())
    shelves = (f"shelf_{number}" for number in itertools.count())
    free = next(shelf for shelf in shelves if shelf not in taken)
    if event := re.search(r"Receive: (\w+)", observation):
        item = event[1]
        stock[item] = free
        return (
            f"{item} has just arrived and needs a place. The lowest shelf that I know to be "
            f"empty is {free}, so I will store it there.",
            f"store {item} {free}",
        )
    event = re.search(r"wants (\w+)", observation)
    if event and event[1] in stock:
        item = event[1]
        shelf = stock.pop(item)
        return (
            f"A customer has ordered {item}. My latest record puts it on {shelf}, so I will "
            "ship it from there, which frees the shelf.",
            f"ship {item} {shelf}",
        )
    event = re.search(r"clear (\w+)", observation)
    if event and event[1] in taken:
        shelf = event[1]
        item = next(item for item in stock if stock[item] == shelf)
        stock[item] = free
        return (
            f"{shelf} has to be cleared for maintenance, and it holds {item}. {free} is "
            "empty, so I will move the item over there.",
            f"move {item} {shelf} {free}",
        )
    return "Nothing that I can see tells me where that item is, so I will not guess.", "wait"
