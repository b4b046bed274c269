"""Codex."""

from pathlib import Path
from typing import Any

from wikiskill.clients.client import Client, Isolation
from wikiskill.clients.homes import folder_from, kept_settings, link, link_all
from wikiskill.clients.transcript import Transcript
from wikiskill.util.json_text import as_text, to_json

_PROVIDER = (
    "model model_provider model_providers model_reasoning_effort model_context_window "
    "openai_base_url chatgpt_base_url cli_auth_credentials_store analytics "
    "check_for_update_on_startup"
)
_HIDES_DESCRIPTIONS = "omit_skill_descriptions"
_TOOLS = "shell_tool unified_exec multi_agent view_image goals model_catalog_lookup"


def read_codex(event: dict[str, Any], seen: Transcript) -> None:
    item = event.get("item", {})
    match event["type"], item.get("type"):
        case "item.completed", "agent_message":
            seen.say(item["text"])
            seen.error = ""
        case "item.completed", "command_execution":
            seen.error = ""
            seen.act("shell", item["command"])
            seen.observe(item.get("aggregated_output"))
        case "item.completed", "file_change" | "mcp_tool_call":
            seen.act(item["type"], item)
        case "turn.completed", _:
            seen.count(event.get("usage"))
            seen.error = ""  # Earlier errors were reconnections.
            seen.is_complete = True
        case "turn.failed" | "error", _:
            seen.error = as_text(event.get("error") or event.get("message")) or "failed"


def isolate_codex(scratch: Path, as_agent: bool) -> Isolation:
    own, stand_in = folder_from("CODEX_HOME", Path.home() / ".codex"), scratch / ".codex"
    link_all(Path.home(), scratch, but=(".codex", ".agents"))
    link(own, stand_in, ["auth.json", ".env"])
    settings = kept_settings(own / "config.toml", _PROVIDER.split())
    # Set here, a feature that this version lacks is ignored. As a flag it would be an error.
    settings["features"] = dict.fromkeys(
        (_HIDES_DESCRIPTIONS if as_agent else _TOOLS).split(), False
    )
    lines = [f"{name} = {_toml(value)}\n" for name, value in settings.items()]
    (stand_in / "config.toml").write_text("".join(lines), encoding="utf-8")
    return Isolation(variables={"HOME": str(scratch), "CODEX_HOME": str(stand_in)})


def _toml(value: Any) -> str:
    if not isinstance(value, dict):
        return to_json(value)
    return "{" + ", ".join(f"{to_json(key)} = {_toml(item)}" for key, item in value.items()) + "}"


CODEX = Client(
    command="codex exec --json --skip-git-repo-check --ephemeral",
    as_agent="--sandbox workspace-write",
    skills_folder=".agents/skills",
    read=read_codex,
    as_model="--sandbox read-only -c web_search=disabled",
    isolate=isolate_codex,
    last_arguments="-",  # Take the prompt from standard input.
)
