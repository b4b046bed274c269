"""JSON Schemas for what we ask of models, and the tools that are built from them."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from wikiskill.core.errors import ReplyError
from wikiskill.core.record import Record
from wikiskill.util.json_text import to_json
from wikiskill.util.text import one_line

Schema = dict[str, Any]


def obj(optional: Sequence[str] = (), /, **properties: Schema) -> Schema:
    required = [name for name in properties if name not in optional]
    return {"type": "object", "properties": properties, "required": required}


def array(items: Schema, **limits: int) -> Schema:
    return {"type": "array", "items": items, **limits}


def string(description: str = "", **limits: int) -> Schema:
    schema: Schema = {"type": "string"}
    if description:
        schema["description"] = description
    return schema | limits


def choice(values: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(values)}


EDITS = array(
    obj(
        ["target"],
        op=choice(["append", "replace", "insert_after"]),
        target=string("An exact passage that occurs once. Not used by append."),
        content=string(),
    )
)


def checked(value: Any, schema: Schema) -> Any:
    """The value without its nulls, which models send for fields that they mean to leave out."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    validator = Draft202012Validator(schema)
    try:
        cleaned = _without_nulls(value)
    except RecursionError:
        raise ReplyError("The JSON is nested too deeply.") from None
    error = best_match(validator.iter_errors(cleaned))
    if error is None:
        return cleaned
    if validator.is_valid(value):  # A field that is required and may be null.
        return value
    raise ReplyError(f"At {error.json_path}: {one_line(error.message, 300)}")


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value]
    return value


class Tool(Record):
    """What a model is told about a tool: its name, its purpose and its arguments."""

    name: str
    description: str
    parameters: Schema

    @property
    def signature(self) -> str:
        arguments = ", ".join(_outline(*item) for item in self.parameters["properties"].items())
        return f"{self.name}({arguments}): {self.description}"

    @property
    def call_schema(self) -> Schema:
        return obj(tool=choice([self.name]), arguments=self.parameters)


def _outline(name: str, schema: Schema) -> str:
    """A compact form of a schema, since a small model pays for every token."""
    shape = _shape(schema)
    return f"{name}: {shape}" if shape else name


def _shape(schema: Schema) -> str:
    """Empty for text, which is what a model assumes."""
    if "items" in schema:
        return f"[{_shape(schema['items']) or 'text'}]"
    if "properties" in schema:
        fields = ", ".join(_outline(*item) for item in schema["properties"].items())
        return f"{{{fields}}}"
    if 0 < len(schema.get("enum", ())) <= 4:
        return "|".join(map(str, schema["enum"]))
    # A model cannot guess the fields of an optional object, or of one among several.
    options = schema.get("anyOf") or schema.get("oneOf") or []
    if any("properties" in option.get("items", option) for option in options):
        return "|".join(_shape(option) or "text" for option in options)
    kind = schema.get("type", "string")
    return "" if kind == "string" else str(kind)


class Call(Record):
    """A model's request to use one tool."""

    tool: str
    arguments: Any
    """An object, or the model's text where that was not JSON."""
    id: str = ""

    @classmethod
    def parse(cls, tool: str, arguments: Any, id: str = "") -> "Call":
        if isinstance(arguments, str):
            try:
                arguments = json.loads(arguments or "{}", strict=False)
            except (ValueError, RecursionError):
                return cls(tool=tool, arguments=arguments, id=id)
        return cls(tool=tool, arguments={} if arguments is None else arguments, id=id)

    @property
    def text(self) -> str:
        return to_json({"tool": self.tool, "arguments": self.arguments})

    def checked(self, tools: Sequence[Tool]) -> "Call":
        for tool in tools:
            if tool.name.casefold() == self.tool.casefold():
                arguments = checked(self.arguments, tool.parameters)
                known = {k: v for k, v in arguments.items() if k in tool.parameters["properties"]}
                return Call(tool=tool.name, arguments=known, id=self.id)
        raise ReplyError(f"No tool is named '{self.tool}'. Use {', '.join(t.name for t in tools)}.")
