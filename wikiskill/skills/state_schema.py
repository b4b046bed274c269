"""A skill's state schema: the JSON Schema in its assets/ folder."""

import json
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.core.schema import Schema
from wikiskill.skills.skill import SCHEMA_FILE, Skills
from wikiskill.util.encoding import decode
from wikiskill.util.text import one_line


def parse_schema(text: str) -> Schema:
    """Raises ValueError unless the runtime can start from it."""
    from jsonschema import Draft202012Validator, SchemaError

    try:
        schema = json.loads(text)
        Draft202012Validator.check_schema(schema)
        if not isinstance(schema, dict) or schema.get("type") != "object":
            raise ValueError('its top level must have "type": "object"')
        _check_references(schema, schema)
        error = next(Draft202012Validator(schema).iter_errors(initial_state(schema)), None)
    except SchemaError as invalid:
        raise ValueError(f"it is not a JSON Schema: {one_line(invalid.message)}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if error:
        raise ValueError(
            f"the starting state breaks it ({one_line(error.message)}); add a `default`"
        )
    return schema


def _check_references(part: Any, whole: Schema) -> None:
    """jsonschema would fetch a remote reference, at an address that a model chose."""
    if isinstance(part, dict):
        for key in ("$ref", "$dynamicRef"):
            target = part.get(key)
            if not isinstance(target, str):
                continue
            if target not in [f"#/$defs/{name}" for name in whole.get("$defs", ())]:
                raise ValueError(f"the reference {target!r} must point into its own $defs")
        if isinstance(part.get("$id"), str) and part is not whole:
            raise ValueError("$id is allowed only at the top")
        for child in part.values():
            _check_references(child, whole)
    elif isinstance(part, list):
        for child in part:
            _check_references(child, whole)


def initial_state(schema: Schema) -> dict[str, Any]:
    """Each field's default, or an empty value of its type if it is required."""
    empty = {"array": [], "string": "", "integer": 0, "number": 0, "boolean": False}
    state = {}
    for name, field in schema.get("properties", {}).items():
        if isinstance(field, dict) and "default" in field:
            state[name] = field["default"]
        elif isinstance(field, dict) and name in schema.get("required", ()):
            if field.get("enum"):
                state[name] = field["enum"][0]
            else:
                state[name] = empty.get(str(field.get("type")), initial_state(field))
    return state


def schema_of(skills: Skills) -> Schema | None:
    """The schema of the first skill that has one."""
    for skill in skills:
        if SCHEMA_FILE in skill.files:
            try:
                return parse_schema(decode(skill.files[SCHEMA_FILE]))
            except ValueError as error:
                raise InputError(f"Fix {skill.name}/{SCHEMA_FILE}: {error}.") from None
    return None
