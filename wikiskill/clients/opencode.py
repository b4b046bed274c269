"""OpenCode."""

from typing import Any

from wikiskill.clients.client import Client
from wikiskill.clients.transcript import Transcript
from wikiskill.util.json_text import as_text


def read_opencode(event: dict[str, Any], seen: Transcript) -> None:
    part = event.get("part", {})
    match event["type"]:
        case "text":
            seen.say(part["text"])
        case "tool_use":
            seen.act(part["tool"], part["state"].get("input"))
            seen.observe(part["state"].get("output") or part["state"].get("error"))
        case "step_finish":
            seen.count(part.get("tokens"), "input", "output")
            seen.cost = (seen.cost or 0) + (part.get("cost") or 0)
        case "error":
            seen.error = as_text(event.get("error")) or "failed"


OPENCODE = Client(
    command="opencode run --format json",
    as_agent="",
    skills_folder=".opencode/skills",
    read=read_opencode,
)
