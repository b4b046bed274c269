"""The coding clients by name, and one run of any of them."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from wikiskill.clients.claude import CLAUDE
from wikiskill.clients.client import Client
from wikiskill.clients.codex import CODEX
from wikiskill.clients.gemini import GEMINI
from wikiskill.clients.opencode import OPENCODE
from wikiskill.clients.running import run
from wikiskill.clients.transcript import Transcript
from wikiskill.core.errors import InputError
from wikiskill.system.sandbox import Sandbox

CLIENTS = {
    "claude": CLAUDE,
    "codex": CODEX,
    "gemini": GEMINI,
    "opencode": OPENCODE,
}
"""A new client is a file in this folder that defines a `Client`, and a row here."""


def client_named(spec: str) -> Client | None:
    """For `claude`, or `claude:MODEL`."""
    return CLIENTS.get(spec.partition(":")[0])


async def run_client(
    spec: str,
    prompt: str,
    folder: Path,
    timeout: float,
    as_agent: bool,
    arguments: Sequence[str] = (),
    place: Sandbox | None = None,
) -> Transcript:
    client = CLIENTS[spec.partition(":")[0]]
    return await run(client, spec, prompt, folder, timeout, as_agent, arguments, place or Sandbox())


def check_no_flags(agent: str) -> None:
    """With flags, a client's name would make a plain command, which is given no skill."""
    first, *rest = agent.split() or [""]
    if rest and client_named(first) and "WIKISKILL_SKILLS" not in agent:
        flags = shlex.quote(agent.split(maxsplit=1)[1])
        raise InputError(
            f"--agent takes a client's name alone. Use: --agent {first} --agent-args={flags}"
        )
