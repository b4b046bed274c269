"""Codex."""

from typing import Any

from wikiskill.clients.client import Client
from wikiskill.clients.transcript import Transcript
from wikiskill.util.json_text import as_text


def read_codex(event: dict[str, Any], seen: Transcript) -> None:
    item = event.get("item", {})
    match event["type"], item.get("type"):
        case "item.completed", "agent_message":
            seen.say(item["text"])
        case "item.completed", "command_execution":
            seen.act("shell", item["command"])
            seen.observe(item.get("aggregated_output"))
        case "item.completed", "file_change" | "mcp_tool_call":
            seen.act(item["type"], item)
        case "turn.completed", _:
            seen.count(event.get("usage"))
            seen.error = ""  # Earlier errors were reconnections.
        case "turn.failed" | "error", _:
            seen.error = as_text(event.get("error") or event.get("message")) or "failed"


CODEX = Client(
    command="codex exec --json --skip-git-repo-check --ephemeral",
    as_agent="--sandbox workspace-write",
    skills_folder=".agents/skills",
    read=read_codex,
    last_arguments="-",  # Take the prompt from standard input.
)
