"""Claude Code."""

from pathlib import Path
from typing import Any

from wikiskill.clients.client import Client, Isolation
from wikiskill.clients.homes import folder_from, kept_settings
from wikiskill.clients.transcript import OVERFLOWED, REFUSED, Transcript
from wikiskill.util.json_text import to_json

_LOGIN = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "env", "model")


def read_claude(event: dict[str, Any], seen: Transcript) -> None:
    if event["type"] in ("assistant", "user"):
        seen.read_blocks(event["message"]["content"])
        seen.error = ""  # Earlier errors were retried.
    elif event.get("subtype") == "api_retry":
        seen.error = f"status {event.get('error_status')}: {event.get('error')}"
    elif event["type"] == "result":
        seen.count(event.get("usage"))
        seen.count(event.get("usage"), "cache_read_input_tokens", "")
        seen.count(event.get("usage"), "cache_creation_input_tokens", "")
        seen.cost = event.get("total_cost_usd")
        if event.get("subtype") == "error_max_turns":
            seen.failure = "the turn limit was reached"
        elif event.get("terminal_reason") == "prompt_too_long":
            seen.failure = OVERFLOWED
        elif event.get("stop_reason") == "refusal":
            seen.failure = REFUSED
        elif event.get("is_error"):  # Even where the subtype says "success".
            seen.error = event.get("result") or event.get("subtype") or "failed"
            if status := event.get("api_error_status"):
                seen.error += f" (status {status})"
        else:
            seen.error = ""
            seen.answer = event.get("result") or ""


def isolate_claude(scratch: Path, as_agent: bool) -> Isolation:
    arguments = ["--setting-sources", "project", "--strict-mcp-config"]
    home = folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude")
    if login := kept_settings(home / "settings.json", _LOGIN):
        (scratch / "settings.json").write_text(to_json(login), encoding="utf-8")
        arguments += ["--settings", str(scratch / "settings.json")]
    return Isolation(arguments)


CLAUDE = Client(
    command="claude -p --output-format stream-json --verbose --no-session-persistence",
    as_agent="--permission-mode acceptEdits --allowedTools Skill",
    skills_folder=".claude/skills",
    read=read_claude,
    as_model="--tools '' --safe-mode",
    isolate=isolate_claude,
    shell_arguments="--allowedTools Bash",
)
