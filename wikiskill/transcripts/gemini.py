"""Gemini CLI's saved sessions."""

from typing import Any

from wikiskill.core.trace import Step
from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.format import Format, keys_of


def read_gemini(lines: list[Any]) -> Conversation:
    seen = Conversation()
    for message in _messages(lines):
        content = message.get("content") or []
        parts = [{"text": content}] if isinstance(content, str) else content
        text = "\n".join(part["text"] for part in parts if "text" in part)
        for thought in message.get("thoughts") or ():
            seen.steps.append(Step(kind="reasoning", text=thought.get("description", "")))
        # A user's message repeats the results of the calls before it, which are read from those.
        seen.speak("assistant" if message["type"] == "gemini" else message["type"], text)
        for call in message.get("toolCalls") or ():
            seen.act(call["name"], call.get("args"))
            for part in call.get("result") or ():
                response = part.get("functionResponse", {}).get("response", part)
                seen.observe(response.get("output", response))
    return seen


def _messages(lines: list[Any]) -> list[Any]:
    """A message is written again each time it grows. Older files are one object with them all."""
    by_id: dict[str, Any] = {}
    for line in lines:
        if "messages" in (whole := line.get("$set", line)):
            by_id = {message["id"]: message for message in whole["messages"]}
        elif line.get("$rewindTo") in by_id:
            kept = list(by_id)[: list(by_id).index(line["$rewindTo"])]
            by_id = {key: by_id[key] for key in kept}
        elif "id" in line:
            by_id[line["id"]] = line
    return list(by_id.values())


GEMINI = Format(
    name="Gemini CLI",
    matches=lambda records: "projectHash" in keys_of(records),
    read=lambda records: [read_gemini(records)],
)
