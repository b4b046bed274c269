"""Gemini CLI."""

from typing import Any

from wikiskill.clients.client import Client
from wikiskill.clients.transcript import Transcript
from wikiskill.util.json_text import as_text

GEMINI_TURN_LIMIT = 53


def read_gemini(event: dict[str, Any], seen: Transcript) -> None:
    match event["type"]:
        case "message" if event.get("role") == "assistant":
            text = event["content"]
            if event.get("delta") and seen.steps and seen.steps[-1].kind == "message":
                text = seen.steps.pop().text + text
            seen.say(text)
        case "tool_use":
            seen.act(event["tool_name"], event.get("parameters"))
        case "tool_result":
            seen.observe(event.get("output") or event.get("error"))
        case "result":
            seen.count(event.get("stats"))
            if event.get("status") != "success":
                seen.error = as_text(event.get("error")) or "failed"


GEMINI = Client(
    command="gemini --output-format stream-json --skip-trust",
    as_agent="--approval-mode auto_edit --allowed-tools activate_skill",
    skills_folder=".gemini/skills",
    read=read_gemini,
    turn_limit_code=GEMINI_TURN_LIMIT,
)
