"""The OpenAI chat format, which servers and the embedded llama.cpp both speak."""

from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from wikiskill.core.errors import TransientError
from wikiskill.core.schema import Call
from wikiskill.models.base import Options, ai_message
from wikiskill.models.messages import ECHO
from wikiskill.util.json_text import as_text, to_json
from wikiskill.util.text import one_line

_STANDARD = [
    "role",
    "content",
    "tool_calls",
    "refusal",
    "annotations",
    "id",
    "type",
    "function",
    "index",
]
_ROLES = {"human": "user", "ai": "assistant"}


def request_body(messages: list[BaseMessage], options: Options) -> dict[str, Any]:
    body: dict[str, Any] = {
        "messages": [_message(message) for message in messages],
        "max_tokens": options.max_tokens,
    }
    if options.temperature is not None:
        body["temperature"] = options.temperature
    if options.tools:
        body["tools"] = [{"type": "function", "function": t.model_dump()} for t in options.tools]
    if options.json_schema:
        wanted = {"name": "reply", "schema": options.json_schema}
        body["response_format"] = {"type": "json_schema", "json_schema": wanted}
    return body


def _message(message: BaseMessage) -> dict[str, Any]:
    wire: dict[str, Any] = {
        "role": _ROLES.get(message.type, message.type),
        "content": message.content,
    }
    if isinstance(message, ToolMessage):
        wire["tool_call_id"] = message.tool_call_id
    echo = dict(message.additional_kwargs)
    of_calls = echo.pop("tool_calls", {})
    if isinstance(message, AIMessage) and message.tool_calls:
        wire["tool_calls"] = [
            {
                "id": call["id"],
                "type": "function",
                "function": {"name": call["name"], "arguments": to_json(call["args"])},
                **of_calls.get(call["id"], {}),
            }
            for call in message.tool_calls
        ]
    return wire | echo


def read_completion(body: Any) -> AIMessage:
    try:
        choice, usage = body["choices"][0], body.get("usage") or {}
        if choice.get("error") or choice.get("finish_reason") == "error":
            raise TransientError(f"generation failed: {one_line(to_json(choice), 300)}")
        tokens = usage.get("prompt_tokens"), usage.get("completion_tokens")
        message = read_message(choice["message"], choice.get("finish_reason"), *tokens)
        details = usage.get("prompt_tokens_details") or {}
        assert message.usage_metadata
        message.usage_metadata["input_token_details"] = {
            "cache_read": details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0,
            "cache_creation": details.get("cache_write_tokens") or 0,
        }
        return message
    except (LookupError, TypeError, AttributeError, ValueError):
        raise TransientError(f"not a chat completion: {one_line(to_json(body))}") from None


def read_message(message: dict[str, Any], ending: Any, given: Any, written: Any) -> AIMessage:
    calls = [
        Call.parse(
            call["function"]["name"], call["function"].get("arguments"), call.get("id") or ""
        )
        for call in message.get("tool_calls") or ()
    ]
    good = [call for call in calls if isinstance(call.arguments, dict)]
    bad = [call for call in calls if not isinstance(call.arguments, dict)]
    reasoning = [message.get(key) for key in ("reasoning_content", "reasoning", "thinking")]
    return ai_message(
        as_text(message.get("content") or message.get("refusal")),
        given,
        written,
        tool_calls=[{"name": c.tool, "args": c.arguments, "id": c.id} for c in good],
        invalid_tool_calls=[{"name": c.tool, "args": str(c.arguments), "id": c.id} for c in bad],
        response_metadata={"finish_reason": ending},
        additional_kwargs={
            "reasoning_content": next(filter(None, reasoning), ""),
            ECHO: _echo(message),
        },
    )


def _echo(message: dict[str, Any]) -> dict[str, Any]:
    """Whatever a server adds to a message or to a call, such as reasoning or its signature."""
    echo = {name: value for name, value in message.items() if value and name not in _STANDARD}
    of_calls = {
        call.get("id") or f"call_{number}": added
        for number, call in enumerate(message.get("tool_calls") or ())
        if (added := {name: call[name] for name in call if name not in _STANDARD and call[name]})
    }
    return echo | ({"tool_calls": of_calls} if of_calls else {})
