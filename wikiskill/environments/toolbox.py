"""An environment made of plain functions: docstrings and annotations describe the tools."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from wikiskill.core.errors import WikiskillError
from wikiskill.core.schema import Call, Schema, Tool, obj
from wikiskill.core.trace import Grade
from wikiskill.environments import Outcome
from wikiskill.util import concurrency
from wikiskill.util.json_text import as_text


class RefusedError(Exception):
    """A tool turned the action down and changed nothing."""


class Toolbox:
    instructions = ""
    horizon: int | None = None
    needs_sandbox = False
    needs_customer = False

    def __init__(self, opening: str, functions: Iterable[Callable[..., Any]]) -> None:
        self._opening = opening
        described = [(_describe(getattr(f, "__func__", f)), f) for f in functions]
        self._functions = {tool.name: function for tool, function in described}
        self.tools: Sequence[Tool] = [tool for tool, _ in described]

    async def reset(self) -> str:
        return self._opening

    async def step(self, call: Call) -> Outcome:
        try:
            result = await self.perform(self._functions[call.tool], call.arguments)
        except RefusedError as refusal:
            return Outcome(observation=f"Error: {refusal}", ok=False)
        return result if isinstance(result, Outcome) else Outcome(observation=as_text(result))

    async def perform(self, function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        result = function(**arguments)
        return await result if inspect.isawaitable(result) else result

    async def grade(self, answer: str) -> Grade | None:
        return None

    async def close(self) -> None: ...


class UserTools(Toolbox):
    """Whatever a user's tool raises goes back to the model as a refusal."""

    def __init__(self, opening: str, tools: Iterable[Any]) -> None:
        super().__init__(opening, [_plain_function(tool) for tool in tools])

    async def perform(self, function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        try:
            result = await concurrency.call(function, **arguments)
        except (RefusedError, WikiskillError):
            raise
        except Exception as error:
            raise RefusedError(f"{type(error).__name__}: {error}") from error
        return (
            result
            if isinstance(result, str | Outcome)
            else "Done."
            if result is None
            else str(result)
        )


def _plain_function(tool: Any) -> Any:
    """A LangChain tool keeps the function that it was made from."""
    is_langchain = hasattr(tool, "args_schema")
    return (tool.func or tool.coroutine) if is_langchain else tool


@cache
def _describe(function: Callable[..., Any]) -> Tool:
    parameters = [
        parameter
        for parameter in inspect.signature(function, eval_str=True).parameters.values()
        if parameter.name != "self"
        and parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    ]
    optional = [p.name for p in parameters if p.default is not p.empty]
    return Tool(
        name=function.__name__,
        description=" ".join((function.__doc__ or function.__name__).split()),
        parameters=obj(optional, **{p.name: _schema(p.annotation) for p in parameters}),
    )


def _schema(annotation: Any) -> Schema:
    return TypeAdapter(str if annotation is inspect.Parameter.empty else annotation).json_schema()
