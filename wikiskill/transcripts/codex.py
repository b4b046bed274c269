"""Codex's saved sessions."""

from typing import Any

from wikiskill.core.trace import Step
from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.format import Format, keys_of
from wikiskill.util.json_text import as_text


def read_codex(lines: list[Any]) -> Conversation:
    seen = Conversation()
    for line in lines:
        item = line.get("payload", {})
        kind = item.get("type", "") if line.get("type") == "response_item" else ""
        if kind == "message":
            seen.speak(item["role"], as_text(item["content"]))
        elif kind.endswith("_output"):
            seen.observe(item.get("output"))
        elif kind.endswith("_call"):
            seen.act(
                item.get("name", kind),
                item.get("arguments") or item.get("input") or item.get("action"),
            )
        elif item.get("type") == "turn_aborted":
            seen.steps.append(Step(kind="error", text="The turn was aborted."))
    return seen


CODEX = Format(
    name="Codex",
    matches=lambda records: "payload" in keys_of(records),
    read=lambda records: [read_codex(records)],
)
