"""Gemini CLI."""

from typing import Any

from wikiskill.clients.transcript import Transcript
from wikiskill.util.json_text import as_text

GEMINI_TURN_LIMIT = 53


def read_gemini(event: dict[str, Any], seen: Transcript) -> None:
    match event["type"]:
        case "message" if event.get("role") == "assistant":
            goes_on = event.get("delta") and seen.steps and seen.steps[-1].kind == "message"
            seen.say((seen.steps.pop().text if goes_on else "") + event["content"])
        case "tool_use":
            seen.act(event["tool_name"], event.get("parameters"))
        case "tool_result":
            seen.observe(event.get("output") or event.get("error"))
        case "result":
            seen.count(event.get("stats"))
            if event.get("status") != "success":
                seen.error = as_text(event.get("error")) or "failed"
