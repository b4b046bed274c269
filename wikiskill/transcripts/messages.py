"""Chat messages as OpenAI's two APIs, Anthropic's and LangChain write them."""

from typing import Any

from wikiskill.core.trace import Step
from wikiskill.transcripts.conversation import Conversation
from wikiskill.util.json_text import as_text

_ROLES = {
    **dict.fromkeys(("human", "customer"), "user"),
    **dict.fromkeys(("ai", "model", "agent", "bot"), "assistant"),
    "function": "tool",
}
_KNOWN_ROLES = ("user", "assistant", "tool", "system", "developer")
_TEXTS = ("text", "input_text", "output_text", "refusal")


def are_messages(value: Any) -> bool:
    if not isinstance(value, list) or not value or not all(isinstance(m, dict) for m in value):
        return False
    return any(_role(_unwrapped(message)) in ("user", "assistant") for message in value)


def read_messages(messages: list[Any], seen: Conversation) -> None:
    for message in map(_unwrapped, messages):
        kind = message.get("type") or ""
        if kind.endswith("_output"):
            seen.observe(message.get("output"))
        elif kind.endswith("_call"):
            arguments = message.get("arguments") or message.get("input") or message.get("action")
            seen.act(message.get("name", kind), arguments)
        elif kind == "reasoning":
            seen.steps.append(Step(kind="reasoning", text=as_text(message.get("summary"))))
        else:
            _read_message(message, seen)


def _unwrapped(message: dict[str, Any]) -> dict[str, Any]:
    """LangChain wraps a message's fields in `kwargs` or in `data`."""
    if "lc" in message:
        kind = message["id"][-1].lower().partition("message")[0]
        return {**message["kwargs"], "type": kind}
    if isinstance(message.get("data"), dict):
        return {**message["data"], "type": message.get("type")}
    return message


def _role(message: dict[str, Any]) -> str:
    role = str(message.get("role") or message.get("type") or "").strip().lower()
    return _ROLES.get(role, role)


def _read_message(message: dict[str, Any], seen: Conversation) -> None:
    role, content = _role(message), message.get("content")
    if not role:
        raise KeyError("role")
    if role not in _KNOWN_ROLES and content:
        seen.unknown_roles.add(role)
    calls = message.get("tool_calls") or ()
    if role == "tool" or not isinstance(content, list):
        seen.speak(role, as_text(content))
    else:
        blocks = [{"type": "text", "text": b} if isinstance(b, str) else b for b in content]
        seen.read_blocks(
            [block for block in blocks if block["type"] in ("tool_result", "thinking")]
        )
        texts = [b.get("text") or b.get("refusal") or "" for b in blocks if b["type"] in _TEXTS]
        seen.speak(role, "\n".join(texts).strip())
        if not calls:  # LangChain lists Anthropic's calls in both places.
            seen.read_blocks([block for block in blocks if block["type"] == "tool_use"])
    for call in calls:
        function = call.get("function", call)
        seen.act(function["name"], function.get("arguments", function.get("args")))
