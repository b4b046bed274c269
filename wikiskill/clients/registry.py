"""Headless coding agents: how each one is started, and what its JSON events mean."""

import contextlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wikiskill.core.errors import RunError
from wikiskill.core.records import Step
from wikiskill.system.process import run_process
from wikiskill.util.text import one_line, to_json

GEMINI_TURN_LIMIT = 53


@dataclass
class Transcript:
    steps: list[Step] = field(default_factory=list)
    answer: str | None = None
    error: str = ""
    failure: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None

    def say(self, text: str) -> None:
        self.answer = text
        self.steps.append(Step(kind="message", text=text))

    def act(self, tool: str, arguments: Any) -> None:
        self.steps.append(Step(kind="action", text=f"{tool} {as_text(arguments)}"))

    def observe(self, output: Any) -> None:
        self.steps.append(Step(kind="observation", text=as_text(output)))

    def count(self, usage: Any, input: str = "input_tokens", output: str = "output_tokens") -> None:
        self.input_tokens += (usage or {}).get(input) or 0
        self.output_tokens += (usage or {}).get(output) or 0

    def read_blocks(self, content: Any) -> None:
        """Anthropic's content blocks."""
        for block in content if isinstance(content, list) else ():
            match block.get("type"):
                case "text":
                    self.say(block["text"])
                case "thinking":
                    self.steps.append(Step(kind="reasoning", text=block.get("thinking", "")))
                case "tool_use":
                    self.act(block["name"], block.get("input"))
                case "tool_result":
                    self.observe(block.get("content"))


def as_text(content: Any) -> str:
    """Text from a string, a list of content parts or any other JSON value."""
    if isinstance(content, list) and all(isinstance(p, dict) and "type" in p for p in content):
        return "\n".join(as_text(part.get("text", part.get("content"))) for part in content).strip()
    return content if isinstance(content, str) else "" if content is None else to_json(content)


def _claude(event: dict[str, Any], seen: Transcript) -> None:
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


def _codex(event: dict[str, Any], seen: Transcript) -> None:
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


def _gemini(event: dict[str, Any], seen: Transcript) -> None:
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


def _opencode(event: dict[str, Any], seen: Transcript) -> None:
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


@dataclass(frozen=True)
class Client:
    command: str
    as_agent: str
    """Flags that let it load skills and edit files in its folder."""
    skills_folder: str
    read: Callable[[dict[str, Any], Transcript], None]


CLIENTS = {
    "claude": Client(
        "claude -p --output-format stream-json --verbose --no-session-persistence",
        "--permission-mode acceptEdits --allowedTools Skill",
        ".claude/skills",
        _claude,
    ),
    "codex": Client(
        "codex exec --json --skip-git-repo-check --ephemeral",
        "--sandbox workspace-write",
        ".agents/skills",
        _codex,
    ),
    "gemini": Client(
        "gemini --output-format stream-json --skip-trust",
        "--approval-mode auto_edit --allowed-tools activate_skill",
        ".gemini/skills",
        _gemini,
    ),
    "opencode": Client("opencode run --format json", "", ".opencode/skills", _opencode),
}


def client_named(spec: str) -> Client | None:
    """For `claude`, or `claude:MODEL`."""
    return CLIENTS.get(spec.partition(":")[0])


async def run_client(
    spec: str, prompt: str, folder: Path, timeout: float, as_agent: bool
) -> Transcript:
    name, _, model = spec.partition(":")
    client = CLIENTS[name]
    command = f"{client.command} {client.as_agent if as_agent else ''}".split()
    command += ["--model", model] if model else []
    finished = await run_process(command + ["-"] * (name == "codex"), folder, timeout, prompt)
    seen = Transcript()
    for line in finished.stdout.split("\n"):
        # Clients print warnings between events, and add kinds of event over time.
        with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):
            client.read(json.loads(line), seen)
    if finished.code is None:
        seen.failure = f"the time limit of {timeout:g} s was reached"
    elif name == "gemini" and finished.code == GEMINI_TURN_LIMIT:
        seen.failure = "the turn limit was reached"
    if not seen.failure and (seen.error or finished.code or seen.answer is None):
        raise RunError(
            f"{name} failed: {one_line(seen.error, 400) or finished.last_words}. "
            f"Check that `{name}` is logged in and works by itself, then repeat the command."
        )
    return seen
