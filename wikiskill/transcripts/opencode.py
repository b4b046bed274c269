"""What `opencode export` prints."""

from typing import Any

from wikiskill.core.trace import Step
from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.format import Format, keys_of
from wikiskill.util.json_text import as_text


def read_opencode(session: Any) -> Conversation:
    seen = Conversation()
    for message in session["messages"]:
        for part in message["parts"]:
            if part["type"] == "text" and not part.get("synthetic"):
                seen.speak(message["info"]["role"], part["text"])
            elif part["type"] == "reasoning":
                seen.steps.append(Step(kind="reasoning", text=part["text"]))
            elif part["type"] == "tool":
                seen.act(part["tool"], part["state"].get("input"))
                seen.observe(part["state"].get("output") or part["state"].get("error"))
        if error := message["info"].get("error"):
            seen.steps.append(Step(kind="error", text=as_text(error)))
    return seen


def _matches(records: list[Any]) -> bool:
    if not {"info", "messages"} <= keys_of(records[:1]):
        return False
    return "parts" in keys_of(records[0]["messages"])


OPENCODE = Format(
    name="OpenCode", matches=_matches, read=lambda records: map(read_opencode, records)
)
