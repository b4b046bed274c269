"""Headless coding agents: how each one is started, and what its JSON events mean."""

import contextlib
import json
from pathlib import Path

from wikiskill.clients.claude import read_claude
from wikiskill.clients.client import Client
from wikiskill.clients.codex import read_codex
from wikiskill.clients.gemini import GEMINI_TURN_LIMIT, read_gemini
from wikiskill.clients.opencode import read_opencode
from wikiskill.clients.transcript import Transcript
from wikiskill.core.errors import RunError
from wikiskill.system.process import run_process
from wikiskill.util.text import one_line

CLIENTS = {
    "claude": Client(
        "claude -p --output-format stream-json --verbose --no-session-persistence",
        "--permission-mode acceptEdits --allowedTools Skill",
        ".claude/skills",
        read_claude,
    ),
    "codex": Client(
        "codex exec --json --skip-git-repo-check --ephemeral",
        "--sandbox workspace-write",
        ".agents/skills",
        read_codex,
    ),
    "gemini": Client(
        "gemini --output-format stream-json --skip-trust",
        "--approval-mode auto_edit --allowed-tools activate_skill",
        ".gemini/skills",
        read_gemini,
    ),
    "opencode": Client("opencode run --format json", "", ".opencode/skills", read_opencode),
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
