"""The coding clients by name, and one run of any of them."""

import contextlib
import json
from pathlib import Path

from wikiskill.clients.claude import CLAUDE
from wikiskill.clients.client import Client
from wikiskill.clients.codex import CODEX
from wikiskill.clients.gemini import GEMINI
from wikiskill.clients.opencode import OPENCODE
from wikiskill.clients.transcript import Transcript
from wikiskill.core.errors import TaskError
from wikiskill.system.process import run_process
from wikiskill.util.text import one_line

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
    spec: str, prompt: str, folder: Path, timeout: float, as_agent: bool
) -> Transcript:
    name, _, model = spec.partition(":")
    client = CLIENTS[name]
    finished = await run_process(client.command_line(model, as_agent), folder, timeout, prompt)
    seen = Transcript()
    for line in finished.stdout.split("\n"):
        # Clients print warnings between events, and add kinds of event over time.
        with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):
            client.read(json.loads(line), seen)
    if finished.code is None:
        seen.failure = f"the time limit of {timeout:g} s was reached"
    elif finished.code == client.turn_limit_code:
        seen.failure = "the turn limit was reached"
    if not seen.failure and (seen.error or finished.code or seen.answer is None):
        raise TaskError(
            f"{name} failed: {one_line(seen.error, 400) or finished.last_words}. "
            f"Check that `{name}` is logged in and works by itself"
        )
    return seen
