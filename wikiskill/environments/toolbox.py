"""An environment made of plain functions: docstrings and annotations describe the tools."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from wikiskill.core.errors import WikiskillError
from wikiskill.core.schema import Call, Tool
from wikiskill.core.trace import Grade
from wikiskill.environments import Outcome
from wikiskill.environments.functions import describe, is_langchain_tool, typed_arguments
from wikiskill.util import concurrency
from wikiskill.util.json_text import as_text


class RefusedError(Exception):
    """A tool turned the action down and changed nothing."""


class Toolbox:
    """An environment whose tools are functions. A subclass adds its own state and grading."""

    instructions = ""
    horizon: int | None = None
    needs_sandbox = False
    needs_customer = False

    def __init__(self, opening: str, functions: Iterable[Callable[..., Any]]) -> None:
        self._opening = opening
        described = [(describe(function), function) for function in functions]
        self._functions = {tool.name: function for tool, function in described}
        self.tools: Sequence[Tool] = [tool for tool, _ in described]

    async def reset(self) -> str:
        return self._opening

    async def step(self, call: Call) -> Outcome:
        function = self._functions[call.tool]
        try:
            arguments = typed_arguments(function, call.arguments)
        except ValueError as problem:
            return Outcome(observation=f"Error: invalid argument {problem}", ok=False)
        try:
            result = await self.perform(function, arguments)
        except RefusedError as refusal:
            return Outcome(observation=f"Error: {refusal}", ok=False)
        return result if isinstance(result, Outcome) else Outcome(observation=as_text(result))

    async def perform(self, function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        result = _invoker(function)(**arguments)
        return await result if inspect.isawaitable(result) else result

    async def grade(self, answer: str) -> Grade | None:
        return None

    async def close(self) -> None: ...


class UserTools(Toolbox):
    """Whatever a user's tool raises goes back to the model as a refusal."""

    def __init__(self, opening: str, tools: Iterable[Any]) -> None:
        super().__init__(opening, tools)

    async def perform(self, function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        try:
            result = await concurrency.call(_invoker(function), **arguments)
        except (RefusedError, WikiskillError):
            raise
        except Exception as error:
            raise RefusedError(f"{type(error).__name__}: {error}") from error
        if result is None:
            return "Done."
        return result if isinstance(result, Outcome) else str(result)


def _invoker(tool: Any) -> Any:
    """A function that takes the tool's arguments by name."""
    if not is_langchain_tool(tool):
        return tool

    async def invoke(**arguments: Any) -> Any:
        return await tool.ainvoke(arguments)

    return invoke
