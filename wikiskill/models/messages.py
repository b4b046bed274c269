"""Messages and replies, and their translation to and from LangChain's."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core import messages as lc
from pydantic import Field

from wikiskill.core.record import Record
from wikiskill.core.schema import Call, Tool
from wikiskill.models.faults import FILTERED_ENDINGS
from wikiskill.util.json_text import find_json

Message = dict[str, Any]


def system(text: str) -> Message:
    return {"role": "system", "content": text}


def user(text: str) -> Message:
    return {"role": "user", "content": text}


def tool_result(call: Call, text: str) -> Message:
    return {"role": "tool", "content": text, "id": call.id}


class Reply(Record):
    """A model's reply in a provider-neutral form: text, reasoning, tool calls and token counts."""

    text: str = ""
    reasoning: str = ""
    calls: list[Call] = Field(default_factory=list)
    failure: str = ""
    """Set if the reply stayed cut off or empty. Its text must not be used."""
    echo: dict[str, Any] = Field(default_factory=dict)
    """What the provider needs to get back in the next turn."""
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    """Both are part of `input_tokens`."""

    @property
    def message(self) -> Message:
        calls = [call.model_dump() for call in self.calls]
        return {"role": "assistant", "content": self.text, "calls": calls, "echo": self.echo}


CUT_OFF = "the reply was cut off at the token limit"
EMPTY = "the reply was empty"
FILTERED = "a content filter stopped the reply"
ECHO, WHOLE = "wikiskill_echo", "whole_message"
"""Where a chat model puts `Reply.echo`, and the key in that for a LangChain message."""


def to_langchain(message: Message) -> lc.BaseMessage:
    content = message["content"]
    if message["role"] == "tool":
        return lc.ToolMessage(content, tool_call_id=message["id"])
    if message["role"] == "system":
        return lc.SystemMessage(content)
    if message["role"] != "assistant":
        images = [{"type": "image_url", "image_url": {"url": u}} for u in message.get("images", ())]
        return lc.HumanMessage([{"type": "text", "text": content}, *images] if images else content)
    if whole := message.get("echo", {}).get(WHOLE):
        return lc.AIMessage(**json.loads(whole, object_hook=_decoded))
    calls = [
        {
            "name": call["tool"],
            "args": call["arguments"] if isinstance(call["arguments"], dict) else {},
            "id": call["id"],
        }
        for call in message.get("calls", ())
    ]
    return lc.AIMessage(content, tool_calls=calls, additional_kwargs=message.get("echo", {}))


def has_images(messages: Sequence[lc.BaseMessage]) -> bool:
    return any(
        message.type == "human" and isinstance(message.content, list) for message in messages
    )


def with_whole_echo(message: lc.AIMessage) -> lc.AIMessage:
    """Reasoning and its signatures have to go back exactly as they came."""
    fields = message.model_dump(exclude={"usage_metadata"})
    whole = json.dumps(fields, default=_encoded)
    extra = {**message.additional_kwargs, ECHO: {WHOLE: whole}}
    return message.model_copy(update={"additional_kwargs": extra})


def _encoded(value: Any) -> Any:
    return {"$bytes": base64.b64encode(value).decode()} if isinstance(value, bytes) else str(value)


def _decoded(value: dict[str, Any]) -> Any:
    return base64.b64decode(value["$bytes"]) if value.keys() == {"$bytes"} else value


def from_langchain(message: lc.AIMessage) -> Reply:
    text, thought, unfinished = split_thinking(str(message.text))
    extra = message.additional_kwargs
    meta = message.response_metadata
    every_call: list[Any] = [*message.tool_calls, *message.invalid_tool_calls]
    calls = [
        Call.parse(call["name"] or "", call["args"], call["id"] or f"call_{number}")
        for number, call in enumerate(every_call)
    ]
    usage: Mapping[str, Any] = message.usage_metadata or {}
    details = usage.get("input_token_details") or {}
    writes = ("cache_creation", "ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens")
    blocks = message.content_blocks if isinstance(message.content, list) else []
    thoughts = [block.get("reasoning", "") for block in blocks if block["type"] == "reasoning"]
    return Reply(
        text=text,
        reasoning=str(extra.get("reasoning_content") or "\n".join(thoughts).strip() or thought),
        calls=calls,
        failure=CUT_OFF if unfinished else _failure(meta, is_empty=not text and not calls),
        echo=extra.get(ECHO, {}),
        input_tokens=usage.get("input_tokens", 0),
        output_tokens=usage.get("output_tokens", 0),
        cached_tokens=details.get("cache_read") or 0,
        cache_write_tokens=sum(details.get(name) or 0 for name in writes),
    )


def _failure(meta: Mapping[str, Any], is_empty: bool) -> str:
    names = ("finish_reason", "stop_reason", "stopReason", "done_reason")
    ending = next((str(meta[name]).lower() for name in names if meta.get(name)), "")
    ending = (meta.get("incomplete_details") or {}).get("reason") or ending
    if ending in ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"):
        return CUT_OFF
    if FILTERED_ENDINGS.fullmatch(ending) or (meta.get("prompt_feedback") or {}).get(
        "block_reason"
    ):
        return FILTERED
    return EMPTY if is_empty else ""


def split_thinking(content: str) -> tuple[str, str, bool]:
    """The answer, the reasoning, and whether the reasoning never ended.

    Some chat templates write the opening tag themselves, so it may be missing. A tag inside
    JSON is somebody's text.
    """
    thought, closer, text = content.partition("</think>")
    thought = thought.strip()
    opened = thought.startswith("<think>")
    if closer and (opened or not re.match(r"[{`]", thought)):
        return text.strip(), thought.removeprefix("<think>").strip(), False
    if opened:
        return "", thought.removeprefix("<think>"), True
    return content.strip(), "", False


def as_json_turns(messages: Sequence[Message], tools: Sequence[Tool]) -> list[Message]:
    """The same conversation for a model without native tool calls."""
    signatures = "\n".join(f"- {tool.signature}" for tool in tools)
    form = (
        f'Tools:\n{signatures}\nReply with one JSON object: {{"tool": NAME, "arguments": {{...}}}}'
    )
    first, *rest = messages
    turns = [system(f"{first['content']}\n\n{form}")]
    for message in rest:
        calls = "\n".join(Call(**call).text for call in message.get("calls", ()))
        role = "user" if message["role"] == "tool" else message["role"]
        turns.append({"role": role, "content": calls or message["content"]})
    return turns


def with_json_call(reply: Reply, turn: int) -> Reply:
    """Read a tool call that was written as text."""
    try:
        value = find_json(reply.text)
        name = value.get("tool") or value["name"]
        call = Call.parse(str(name), value["arguments"], f"call_{turn}")
    except (ValueError, KeyError, AttributeError):
        return reply
    return reply.model_copy(update={"calls": [call], "text": ""})
