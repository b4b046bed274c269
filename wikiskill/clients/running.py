"""One run of a coding client, and what its ending means."""

import contextlib
import json
import re
from collections.abc import Sequence
from pathlib import Path

from wikiskill.clients.client import Client
from wikiskill.clients.transcript import OVERFLOWED, REFUSED, Transcript
from wikiskill.core.errors import RunError, TaskError, TransientError
from wikiskill.system.output import FLOODED
from wikiskill.system.process import Finished, fresh_folder, run_process
from wikiskill.system.repositories import environment
from wikiskill.system.sandbox import Sandbox
from wikiskill.util.text import one_line

_FAILURES = {
    OVERFLOWED: r"prompt.is.too.long|prompt_too_long|ran out of room|ContextOverflowError"
    r"|input token count .{0,30}exceeds|context_length_exceeded",
    REFUSED: r"content_filter|ContentFilterError|blocked due to safety",
}
_RATE_LIMIT = re.compile(r"(?i)(?:status\w*|error|code)\W{0,4}429\b|too many requests|rate.?limit")
_OUTAGE = re.compile(r"(?i)(?:status\w*|error)\W{0,4}5\d\d\b|service unavailable|overloaded")
_EXIT_CODE_OF_429 = 429 % 256


async def run(
    client: Client,
    spec: str,
    prompt: str,
    folder: Path,
    timeout: float,
    as_agent: bool,
    arguments: Sequence[str],
    place: Sandbox,
) -> Transcript:
    name, _, model = spec.partition(":")
    with fresh_folder() as scratch:
        isolation = client.isolate(scratch, as_agent)
        command = client.command_line(model, as_agent, [*isolation.arguments, *arguments])
        env = environment() | isolation.variables
        finished = await run_process(place.program(command, folder), folder, timeout, prompt, env)
    seen = Transcript()
    for line in finished.stdout.split("\n"):
        # Clients print warnings between events, and add kinds of event over time.
        with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):
            client.read(json.loads(line), seen)
    if finished.code is None:
        _check_provider(name, client, seen, finished)
        seen.failure = f"the time limit of {timeout:g} s was reached"
    elif finished.is_flooded:
        seen.failure = FLOODED
    elif finished.code == client.turn_limit_code:
        seen.failure = "the turn limit was reached"
    for failure, pattern in _FAILURES.items():
        if not seen.failure and re.search(pattern, seen.error, re.IGNORECASE):
            seen.failure = failure
    if seen.failure:
        return seen
    if seen.error or finished.code or (seen.answer is None and not seen.is_complete):
        raise _error(name, seen, finished)
    if seen.answer is None and not seen.steps:
        seen.failure = "the client ended its turn without a reply"
    return seen


def _check_provider(name: str, client: Client, seen: Transcript, finished: Finished) -> None:
    """Time that ran out while the provider was failing says nothing about the skill."""
    trouble = seen.error
    is_in_a_tool = bool(seen.steps) and seen.steps[-1].kind == "action"
    if client.retrying and not is_in_a_tool:
        trouble = trouble or "".join(re.findall(client.retrying, finished.stderr)[-1:])
    if trouble:
        raise RunError(
            f"{name} ran out of time while its provider was failing: {one_line(trouble, 300)}. "
            "Nothing was scored wrongly; once the provider is back, the same command resumes."
        )


def _error(name: str, seen: Transcript, finished: Finished) -> RunError:
    cause = f"{name} failed: {one_line(seen.error, 400) or finished.last_words}"
    if finished.code == _EXIT_CODE_OF_429 or _RATE_LIMIT.search(seen.error):
        return TransientError(cause, rate_limit=True)
    if _OUTAGE.search(seen.error):
        return RunError(f"{cause}. Once the provider is back, the same command resumes.")
    return TaskError(f"{cause}. Check that `{name}` is logged in and works by itself")
