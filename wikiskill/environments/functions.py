"""Python functions and LangChain tools as tools: their schemas, and their typed arguments."""

import inspect
import json
from collections.abc import Callable, Collection
from functools import cache
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from wikiskill.core.errors import InputError
from wikiskill.core.schema import Schema, Tool, obj
from wikiskill.util.text import one_line

_TEXT = TypeAdapter(str)


def is_langchain_tool(function: Any) -> bool:
    return hasattr(function, "args_schema")


def describe(function: Any) -> Tool:
    if is_langchain_tool(function):
        return _describe_langchain_tool(function)
    return _describe_function(_unbound(function))


def typed_arguments(function: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    """A model's JSON arguments as their annotated types. Raises ValueError if one does not fit."""
    if is_langchain_tool(function):
        return arguments  # It converts them itself.
    adapters = _adapters(_unbound(function))
    typed = dict(arguments)
    for name, value in arguments.items():
        # Every JSON string is a `str` already, even with half an emoji, which pydantic rejects.
        if name not in adapters or (adapters[name] is _TEXT and isinstance(value, str)):
            continue
        try:
            typed[name] = adapters[name].validate_json(json.dumps(value))
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, [name, *problem["loc"]]))
            raise ValueError(f"{place}: {one_line(problem['msg'], 300)}") from None
    return typed


def _unbound(function: Any) -> Any:
    """The caches must not keep an environment alive through its methods."""
    return getattr(function, "__func__", function)


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return [
        parameter
        for parameter in inspect.signature(function, eval_str=True).parameters.values()
        if parameter.name != "self"
        and parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    ]


def _adapter(parameter: inspect.Parameter) -> TypeAdapter[Any]:
    if parameter.annotation in (parameter.empty, str):
        return _TEXT
    return TypeAdapter(parameter.annotation)


@cache
def _adapters(function: Callable[..., Any]) -> dict[str, TypeAdapter[Any]]:
    return {p.name: _adapter(p) for p in _parameters(function) if p.annotation is not p.empty}


@cache
def _describe_function(function: Callable[..., Any]) -> Tool:
    return Tool(
        name=function.__name__,
        description=" ".join((function.__doc__ or function.__name__).split()),
        parameters=_signature_schema(function),
    )


def _signature_schema(function: Callable[..., Any], only: Collection[str] | None = None) -> Schema:
    try:
        parameters = [p for p in _parameters(function) if only is None or p.name in only]
        properties = {p.name: _inlined(_adapter(p).json_schema()) for p in parameters}
    except (NameError, PydanticUserError) as error:
        reason = str(error).split(". ")[0]
        raise InputError(
            f"Cannot describe the tool {function.__name__} to a model: {one_line(reason)}. "
            "Annotate its parameters with JSON types, or with dataclasses or pydantic models "
            "that are defined at the top of a module."
        ) from None
    optional = [p.name for p in parameters if p.default is not p.empty]
    return obj(optional, **properties)


def _describe_langchain_tool(tool: Any) -> Tool:
    from langchain_core.utils.function_calling import convert_to_openai_function

    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None)
    if function and tool.args_schema is None:
        parameters = _signature_schema(function)
    elif function and getattr(tool.args_schema, "__name__", None) == tool.name:
        # LangChain took this schema from the function. `args` leaves out what it injects.
        parameters = _signature_schema(function, only=tool.args)
    else:
        parameters = obj() | _inlined(convert_to_openai_function(tool)["parameters"])
    return Tool(
        name=tool.name,
        description=" ".join((tool.description or tool.name).split()),
        parameters=parameters,
    )


def _inlined(schema: Schema) -> Schema:
    """Without references, which would point nowhere once it is part of a larger schema.

    Where a type contains itself the schema stops, and only pydantic checks the deeper levels.
    """
    if "$defs" not in schema:
        return schema
    from langchain_core.utils.json_schema import dereference_refs

    inlined = dereference_refs(schema)
    inlined.pop("$defs", None)
    return inlined
