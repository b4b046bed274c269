"""The state, and the only way to change it: a merge patch that leaves it valid."""

import json
from typing import Any

from wikiskill.core.errors import InputError, ReplyError
from wikiskill.core.schema import Schema, array, obj, string
from wikiskill.skills.state_schema import initial_state
from wikiskill.util.text import one_line

STATE_LIMIT = 16_000

RESIDUAL: Schema = obj(
    goal=string(), milestones=array(string()), open_threads=array(string()), context=array(string())
) | {"additionalProperties": False}
"""The state of a skill that brings no schema."""


class FaultError(ReplyError):
    """A step's reply that cannot be used. `kind` names the cause, for counting."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def merge_patch(target: Any, patch: Any) -> Any:
    """RFC 7396. Neither argument is changed."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key), value)
    return merged


def compact(state: Any) -> str:
    return json.dumps(state, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


class StateStore:
    """Holds an episode's JSON state, and checks patches against its schema and size limit."""

    def __init__(self, schema: Schema | None, limit: int = STATE_LIMIT) -> None:
        from jsonschema import Draft202012Validator

        self.is_residual = schema is None
        self.schema = schema or RESIDUAL
        self.limit = limit
        self.state: dict[str, Any] = initial_state(self.schema)
        self._validator = Draft202012Validator(self.schema)

    def merged(self, patch: Any) -> dict[str, Any]:
        """The state that this patch would give. It stores nothing."""
        if not isinstance(patch, dict):
            raise FaultError("wrong_type", "state_patch must be an object.")
        if not patch:
            return self.state
        try:
            state: dict[str, Any] = merge_patch(self.state, patch)
            size = len(compact(state))
            error = next(self._validator.iter_errors(state), None) if size <= self.limit else None
        except (RecursionError, ValueError):
            raise FaultError(
                "broken_json", "The patch nests too deeply, or holds an infinite number."
            ) from None
        if size > self.limit:
            raise FaultError(
                "too_large",
                f"The state would have {size} characters, over the limit of {self.limit}. "
                "Remove what is no longer needed.",
            )
        if error:
            kinds = {"required": "lost_key", "type": "wrong_type"}
            kind = kinds.get(str(error.validator), "schema")
            raise FaultError(
                kind, f"The state would be invalid at {error.json_path}: {one_line(error.message)}"
            )
        return state

    def adopt(self, state: Any) -> None:
        """Start from a state that was saved earlier, or by another agent."""
        if error := next(self._validator.iter_errors(state), None):
            raise InputError(
                f"The saved state does not fit this skill's schema at {error.json_path}: "
                f"{one_line(error.message)}. Use the skill that made it, or start a new run."
            )
        if len(compact(state)) > self.limit:
            raise InputError(f"The saved state is over {self.limit} characters. Shorten it.")
        self.state = state

    def render(self) -> str:
        if not self.is_residual:
            return f"State: {compact(self.state)}"
        fields = "".join(f"{name}: {compact(value)}\n" for name, value in self.state.items())
        return f"<residual_state>\n{fields}</residual_state>"


def patch_schema(schema: Any) -> Any:
    """For constrained decoding: any field may be left out, and only optional ones deleted."""
    if not isinstance(schema, dict) or schema.get("type") != "object":
        return {} if "$ref" in str(schema) else schema

    def deletable(field: Any) -> Any:
        return {"anyOf": [patch_schema(field), {"type": "null"}]} if patch_schema(field) else {}

    required = schema.get("required", ())
    fields = {}
    for name, field in schema.get("properties", {}).items():
        fields[name] = patch_schema(field) if name in required else deletable(field)
    others = schema.get("additionalProperties", not fields or "patternProperties" in schema)
    return {
        "type": "object",
        "properties": fields,
        "additionalProperties": deletable(others) if isinstance(others, dict) else others,
    }
