"""A task's input, which may be several chat messages."""

import re
from dataclasses import dataclass, field
from typing import Any

from wikiskill.tasks.table import cell_text

_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "example_user"), "user"),
    **dict.fromkeys(("assistant", "ai", "example_assistant"), "assistant"),
}


@dataclass
class Chat:
    """Messages in their order. An agent that takes only text gets them with their roles' names."""

    messages: list[dict[str, str]] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, value: Any) -> "Chat":
        """From a text, or from a list of messages."""
        chat = cls()
        given = value if is_chat(value) else [{"role": "user", "content": value}]
        for message in map(_unwrapped, given):
            role = _role(message)
            if message.get("tool_calls"):
                chat.obstacles.append("a tool call in a message")
            elif role not in _ROLES:
                chat.obstacles.append(f"a message with the role '{role[:20]}'")
            elif "content" not in message:
                chat.obstacles.append("a message with no `content`")
            elif text := chat._text(message.get("content")):
                chat.messages.append({"role": _ROLES[role], "content": text})
        return chat

    @classmethod
    def from_text(cls, text: str) -> "Chat":
        """The reverse of `text`, for a conversation that begins and ends with the user."""
        before, *parts = re.split(r"(?:\A|\r?\n\r?\n)(User|Assistant): ", text)
        turns = [{"role": r, "content": c} for r, c in zip(parts[::2], parts[1::2], strict=True)]
        is_a_chat = not before and len(turns) > 1 and turns[-1]["role"] == "User"
        return cls.of(turns if is_a_chat else text)

    def _text(self, content: Any) -> str:
        if not isinstance(content, list) or not all(_is_part(part) for part in content):
            return cell_text(content)
        if any(part["type"] not in ("text", "input_text") for part in content):
            self.obstacles.append("an image or other media in a message")
        return "\n".join(cell_text(part.get("text")) for part in content).strip()

    @property
    def is_plain(self) -> bool:
        return [message["role"] for message in self.messages] == ["user"]

    @property
    def text(self) -> str:
        if self.is_plain:
            return self.messages[0]["content"]
        return "\n\n".join(f"{m['role'].title()}: {m['content']}" for m in self.messages)

    def as_data(self) -> dict[str, Any]:
        return {} if self.is_plain else {"chat_messages": self.messages}


def is_chat(value: Any) -> bool:
    if not isinstance(value, list) or not value:
        return False
    if not all(isinstance(item, dict) for item in value):
        return False
    messages = list(map(_unwrapped, value))
    return all(map(_role, messages)) and any("content" in message for message in messages)


def _unwrapped(message: dict[str, Any]) -> dict[str, Any]:
    """LangChain saves a message's fields under `data` or `kwargs`."""
    fields = message.get("data") or message.get("kwargs")
    if not isinstance(fields, dict) or "content" not in fields:
        return message
    kind = message["id"][-1] if isinstance(message.get("id"), list) else message.get("type")
    return {"type": cell_text(kind).removesuffix("Message")} | fields


def _role(message: dict[str, Any]) -> str:
    name = cell_text(message.get("name"))
    if name in ("example_user", "example_assistant"):
        return name
    return cell_text(message.get("role") or message.get("type")).lower()


def _is_part(part: Any) -> bool:
    return isinstance(part, dict) and "type" in part
