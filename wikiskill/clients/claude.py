"""Claude Code."""

from typing import Any

from wikiskill.clients.client import Client
from wikiskill.clients.transcript import Transcript


def read_claude(event: dict[str, Any], seen: Transcript) -> None:
    if event["type"] in ("assistant", "user"):
        seen.read_blocks(event["message"]["content"])
    elif event["type"] == "result":
        seen.count(event.get("usage"))
        seen.cost = event.get("total_cost_usd")
        if event.get("subtype") == "error_max_turns":
            seen.failure = "the turn limit was reached"
        elif event.get("is_error"):  # Even where the subtype says "success".
            seen.error = event.get("result") or event.get("subtype") or "failed"
        else:
            seen.answer = event.get("result") or ""


CLAUDE = Client(
    command="claude -p --output-format stream-json --verbose --no-session-persistence",
    as_agent="--permission-mode acceptEdits --allowedTools Skill",
    skills_folder=".claude/skills",
    read=read_claude,
)
