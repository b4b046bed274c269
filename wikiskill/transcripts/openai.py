"""Lists of OpenAI chat messages."""

from typing import Any

from wikiskill.transcripts.conversation import Conversation, valid_score
from wikiskill.util.json_text import as_text


def read_openai(record: dict[str, Any]) -> Conversation:
    seen = Conversation(score=valid_score(record.get("score", record.get("reward"))))
    for message in record["messages"]:
        seen.speak(message["role"], as_text(message.get("content")))
        for call in message.get("tool_calls") or ():
            seen.act(call["function"]["name"], call["function"].get("arguments"))
    return seen
