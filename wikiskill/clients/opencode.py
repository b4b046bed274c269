"""OpenCode."""

from pathlib import Path
from typing import Any

from wikiskill.clients.client import Client, Isolation
from wikiskill.clients.homes import folder_from, kept_settings, link, link_all
from wikiskill.clients.transcript import Transcript
from wikiskill.util.json_text import as_text, to_json

_PROVIDER = "model small_model provider enabled_providers disabled_providers share autoupdate"
# With these it need not install its own packages again for each run.
_INSTALLED = ("node_modules", "package.json", "package-lock.json", "bun.lock")


def read_opencode(event: dict[str, Any], seen: Transcript) -> None:
    part = event.get("part", {})
    match event["type"]:
        case "text":
            seen.say(part["text"])
        case "tool_use":
            seen.act(part["tool"], part["state"].get("input"))
            seen.observe(part["state"].get("output") or part["state"].get("error"))
        case "step_finish":
            tokens = part.get("tokens") or {}
            seen.count(tokens, "input", "output")
            seen.count(tokens, "", "reasoning")
            seen.count(tokens.get("cache"), "read", "")
            seen.count(tokens.get("cache"), "write", "")
            seen.is_complete = part.get("reason") == "stop"
            seen.cost = (seen.cost or 0) + (part.get("cost") or 0)
        case "error":
            seen.error = as_text(event.get("error")) or "failed"


def isolate_opencode(scratch: Path, as_agent: bool) -> Isolation:
    configs = folder_from("XDG_CONFIG_HOME", Path.home() / ".config")
    own, stand_in = configs / "opencode", scratch / ".config/opencode"
    link_all(Path.home(), scratch, but=(".config", ".opencode", ".claude", ".agents"))
    link_all(configs, scratch / ".config", but=["opencode"])
    link(own, stand_in, _INSTALLED)
    settings: dict[str, Any] = {}
    for name in ("config.json", "opencode.json", "opencode.jsonc"):
        settings |= kept_settings(own / name, _PROVIDER.split())
    (stand_in / "opencode.json").write_text(to_json(settings), encoding="utf-8")
    variables = {
        "HOME": str(scratch),
        "XDG_CONFIG_HOME": str(scratch / ".config"),
        "XDG_DATA_HOME": str(folder_from("XDG_DATA_HOME", Path.home() / ".local/share")),
        "XDG_CACHE_HOME": str(folder_from("XDG_CACHE_HOME", Path.home() / ".cache")),
    }
    if not as_agent:
        variables["OPENCODE_PERMISSION"] = to_json({"*": "deny"})
    return Isolation([], variables)


OPENCODE = Client(
    # Without a title it spends a request on one.
    command="opencode run --format json --title wikiskill --print-logs --log-level ERROR",
    as_agent="",
    skills_folder=".opencode/skills",
    read=read_opencode,
    isolate=isolate_opencode,
    retrying=r"(?:AI_APICallError|stream error)[^\n]*",
)
