"""Lists of OpenAI chat messages."""

from typing import Any

from wikiskill.transcripts.conversation import Conversation, valid_score
from wikiskill.transcripts.format import Format, keys_of
from wikiskill.util.json_text import as_text


def read_openai(record: dict[str, Any]) -> Conversation:
    seen = Conversation(score=valid_score(record.get("score", record.get("reward"))))
    for message in record["messages"]:
        seen.speak(message["role"], as_text(message.get("content")))
        for call in message.get("tool_calls") or ():
            seen.act(call["function"]["name"], call["function"].get("arguments"))
    return seen


def _matches(records: list[Any]) -> bool:
    if keys_of(records) & {"messages", "role"}:
        return True
    return bool(records) and isinstance(records[0], list)


def _read_all(records: list[Any]) -> list[Conversation]:
    """The records are objects with `messages`, the messages of one chat, or lists of messages."""
    keys = keys_of(records)
    if "messages" in keys:
        return [read_openai(record) for record in records]
    if "role" in keys:
        return [read_openai({"messages": records})]
    return [read_openai({"messages": messages}) for messages in records]


OPENAI = Format(
    name="OpenAI messages",
    matches=_matches,
    read=_read_all,
)
