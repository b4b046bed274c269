"""A LangGraph agent: its tool calls go in the trace, and each model call is under the caps."""

import uuid
from dataclasses import dataclass
from typing import Any

from wikiskill.core.settings import Price
from wikiskill.core.trace import Attempt, Step
from wikiskill.models.budget import Budget
from wikiskill.util.json_text import as_text

RECURSION = "the turn limit was reached"
INTERRUPTED = "the graph stopped to wait for a person"


def is_graph(target: Any) -> bool:
    return "messages" in getattr(target, "channels", ())


@dataclass(frozen=True)
class Graph:
    """A compiled graph whose state has `messages`."""

    graph: Any
    budget: Budget
    price: Price | None

    async def attempt(self, system: str, turns: list[dict[str, Any]]) -> Attempt:
        import langsmith

        from wikiskill.agents.graph_billing import billed

        given = [{"role": "system", "content": system, "id": "system"}] if system else []
        given += [turn | {"id": f"task-{number}"} for number, turn in enumerate(turns)]
        given_ids = {message["id"] for message in given}
        # By id, since a graph may trim its messages as it goes.
        messages: dict[str, Any] = {}
        failure = ""
        async with billed(self.budget, self.price) as callbacks:
            config = {"callbacks": callbacks, "configurable": {"thread_id": str(uuid.uuid4())}}
            states = self.graph.astream({"messages": given}, config, stream_mode="values")
            try:
                with langsmith.tracing_context(enabled=False):
                    async for state in states:
                        messages |= _by_id(state.get("messages", ()))
                        failure = INTERRUPTED if state.get("__interrupt__") else ""
            except RecursionError:
                failure = RECURSION
        new = [message for name, message in messages.items() if name not in given_ids]
        answer = as_text(new[-1].content) if new and not failure else ""
        return Attempt(answer=answer, steps=_steps(new if failure else new[:-1]), failure=failure)


def _by_id(messages: Any) -> dict[str, Any]:
    """A state without the `add_messages` reducer holds them as they were given, with no ids."""
    from langchain_core.messages import convert_to_messages

    converted = convert_to_messages(messages)
    return {m.id or f"{position} {m.content}": m for position, m in enumerate(converted)}


def _steps(messages: list[Any]) -> list[Step]:
    steps = []
    for message in messages:
        if message.type == "tool":
            steps.append(Step(kind="observation", text=as_text(message.content)))
        elif message.type == "ai":
            if text := as_text(message.content):
                steps.append(Step(kind="message", text=text))
            for call in message.tool_calls:
                steps.append(Step(kind="action", text=f"{call['name']} {as_text(call['args'])}"))
    return steps
