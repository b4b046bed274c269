"""Gemini CLI."""

from pathlib import Path
from typing import Any

from wikiskill.clients.client import Client, Isolation
from wikiskill.clients.homes import folder_from, kept_settings, link
from wikiskill.clients.transcript import Transcript
from wikiskill.util.json_text import as_text, to_json

GEMINI_TURN_LIMIT = 53
_LOGIN = ("security", "model", "general", "privacy", "telemetry")
_NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'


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
        case "error" if event.get("severity") == "error":
            seen.error = as_text(event.get("message"))
        case "result":
            stats = event.get("stats") or {}
            seen.count(stats)
            # Thinking is counted in the total alone.
            total = (stats.get("total_tokens") or 0) - seen.input_tokens
            seen.output_tokens = max(seen.output_tokens, total)
            seen.is_complete = event.get("status") == "success"
            if not seen.is_complete:
                seen.error = as_text(event.get("error")) or seen.error or "failed"
            elif seen.answer:
                seen.error = ""


def isolate_gemini(scratch: Path, as_agent: bool) -> Isolation:
    home = folder_from("GEMINI_CLI_HOME", Path.home())
    link(home, scratch, [".env"])
    link(
        home / ".gemini", scratch / ".gemini", [".env", "oauth_creds.json", "google_accounts.json"]
    )
    settings = kept_settings(home / ".gemini/settings.json", _LOGIN)
    (scratch / ".gemini/settings.json").write_text(to_json(settings), encoding="utf-8")
    variables = {"GEMINI_CLI_HOME": str(scratch)}
    if as_agent:
        return Isolation([], variables)
    (scratch / "no-tools.toml").write_text(_NO_TOOLS)
    return Isolation(["--policy", str(scratch / "no-tools.toml")], variables)


GEMINI = Client(
    command="gemini --output-format stream-json --skip-trust",
    as_agent="--approval-mode auto_edit --allowed-tools activate_skill",
    skills_folder=".gemini/skills",
    read=read_gemini,
    turn_limit_code=GEMINI_TURN_LIMIT,
    isolate=isolate_gemini,
    retrying=r"Attempt \d+ failed[^\n]*",
    shell_arguments="--allowed-tools run_shell_command",
)
