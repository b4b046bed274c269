"""Messages and replies, and their translation to and from LangChain's."""

import re
from collections.abc import Sequence
from typing import Any

from langchain_core import messages as lc
from pydantic import Field

from wikiskill.core.record import Record
from wikiskill.core.schema import Call, Tool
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

    @property
    def message(self) -> Message:
        calls = [call.model_dump() for call in self.calls]
        return {"role": "assistant", "content": self.text, "calls": calls, "echo": self.echo}


CUT_OFF = "the reply was cut off at the token limit"
EMPTY = "the reply was empty"


def to_langchain(message: Message) -> lc.BaseMessage:
    content = message["content"]
    if message["role"] == "tool":
        return lc.ToolMessage(content, tool_call_id=message["id"])
    if message["role"] == "system":
        return lc.SystemMessage(content)
    if message["role"] != "assistant":
        return lc.HumanMessage(content)
    calls = [
        {
            "name": call["tool"],
            "args": call["arguments"] if isinstance(call["arguments"], dict) else {},
            "id": call["id"],
        }
        for call in message.get("calls", ())
    ]
    return lc.AIMessage(content, tool_calls=calls, additional_kwargs=message.get("echo", {}))


def from_langchain(message: lc.AIMessage) -> Reply:
    text, thought, unfinished = split_thinking(str(message.text))
    extra = message.additional_kwargs
    meta = message.response_metadata
    every_call: list[Any] = [*message.tool_calls, *message.invalid_tool_calls]
    calls = [
        Call.parse(call["name"] or "", call["args"], call["id"] or f"call_{number}")
        for number, call in enumerate(every_call)
    ]
    ending = str(meta.get("finish_reason") or meta.get("stop_reason") or meta.get("done_reason"))
    failure = ""
    if unfinished or ending.lower() in ("length", "max_tokens"):
        failure = CUT_OFF
    elif not text and not calls:
        failure = EMPTY
    echo = {}
    if extra.get("reasoning_details"):
        echo["reasoning_details"] = extra["reasoning_details"]
    usage = message.usage_metadata
    return Reply(
        text=text,
        reasoning=str(extra.get("reasoning_content") or thought),
        calls=calls,
        failure=failure,
        echo=echo,
        input_tokens=usage["input_tokens"] if usage else 0,
        output_tokens=usage["output_tokens"] if usage else 0,
    )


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
