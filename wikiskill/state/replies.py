"""The form of a step's reply: reasoning, a state patch and one action."""

import contextlib
import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wikiskill.core.errors import ReplyError
from wikiskill.core.schema import Call, Schema, Tool, obj, string
from wikiskill.models.messages import Reply
from wikiskill.state.store import FaultError, StateStore, patch_schema
from wikiskill.util.json_text import find_json


@dataclass(frozen=True)
class Decision:
    """A validated reply for one step: its reasoning, patch, resulting state and tool call."""

    reasoning: str
    patch: dict[str, Any]
    state: dict[str, Any]
    call: Call


def reply_schema(store: StateStore | None, tools: Sequence[Tool], brief: bool) -> Schema:
    """Reasoning comes first, so that a model held to the schema can still think."""
    fields = {"reasoning": string(maxLength=120) if brief else string()}
    if store:
        fields["state_patch"] = patch_schema(store.schema)
    return obj(**fields, action={"anyOf": [tool.call_schema for tool in tools]})


def decide(reply: Reply, store: StateStore, keeps_state: bool, tools: Sequence[Tool]) -> Decision:
    """Raises FaultError, having changed nothing."""
    if reply.failure:
        raise FaultError("cut_off", f"{reply.failure.capitalize()}. Be brief.")
    try:
        value = find_json(reply.text)
    except ValueError as error:
        raise FaultError("broken_json", f"The reply is not JSON: {error}.") from None
    if not isinstance(value, dict) or "action" not in value:
        raise FaultError("broken_json", "The reply must be one JSON object with an `action`.")
    patch = value.get("state_patch") if keeps_state else None
    if patch is None:
        patch = {}
    state = store.merged(patch)
    try:
        call = _call(value["action"], tools).checked(tools)
    except (ReplyError, ValueError, RecursionError) as error:
        raise FaultError("bad_action", f"The action is not valid. {error}") from None
    prose = reply.text.partition("{")[0].removesuffix("```json\n").strip()
    reasoning = " ".join(filter(None, (reply.reasoning, prose, str(value.get("reasoning") or ""))))
    return Decision(reasoning, patch, state, call)


def _call(action: Any, tools: Sequence[Tool]) -> Call:
    """An object, or the paper's form: a name followed by its arguments in order."""
    if isinstance(action, dict):
        return Call.parse(str(action.get("tool")), action.get("arguments"))
    name, _, rest = str(action).strip().partition(" ")
    tool = next((tool for tool in tools if tool.name.casefold() == name.casefold()), None)
    fields: Schema = tool.parameters["properties"] if tool else {}
    values = [rest] if len(fields) == 1 else shlex.split(rest)
    arguments = dict(zip(fields, values, strict=False))
    for field, text in arguments.items():
        if fields[field].get("type") != "string":
            with contextlib.suppress(ValueError):
                arguments[field] = json.loads(text)
    return Call(tool=name, arguments=arguments)
