"""Other tools' transcripts as traces: Claude Code, Codex, OpenAI messages, ATIF, OpenTelemetry."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wikiskill.core.trace import Step, Trace
from wikiskill.tasks.documents import json_values
from wikiskill.transcripts.atif import read_atif
from wikiskill.transcripts.claude_code import read_claude_code
from wikiskill.transcripts.codex import read_codex
from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.openai import read_openai
from wikiskill.transcripts.opentelemetry import read_telemetry
from wikiskill.util.encoding import decode
from wikiskill.util.hashing import digest
from wikiskill.util.redact import Redactor
from wikiskill.util.text import clip

MAX_FILE_BYTES, STEP_CHARS = 200_000_000, 8000


def read_transcripts(path: Path) -> list[Trace]:
    """Raises ValueError with the reason if the file cannot be used."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError("it is over 200 MB")
    text = decode(path.read_bytes())
    try:
        values = json_values(text)
    except ValueError:
        if path.suffix != ".jsonl" or text.endswith("\n") or "\n" not in text:
            raise
        values = json_values(text.rpartition("\n")[0])  # A live session's last line may be torn.
    records = [
        item for _, value in values for item in (value if isinstance(value, list) else [value])
    ]
    try:
        traces = [_trace(found) for found in _conversations(records) if found.task and found.steps]
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(
            f"a record is not as its format says ({type(error).__name__}: {error})"
        ) from None
    if not traces:
        raise ValueError(
            "it has no task with a reply (OpenTelemetry records content only if asked to)"
        )
    return traces


def _conversations(records: list[Any]) -> Iterator[Conversation]:
    keys = {key for record in records if isinstance(record, dict) for key in record}
    if "parentUuid" in keys:
        yield read_claude_code(records)
    elif "payload" in keys:
        yield read_codex(records)
    elif {"steps", "schema_version"} <= keys:
        yield from map(read_atif, records)
    elif keys & {"resourceSpans", "attributes"}:
        yield from read_telemetry(records)
    elif "messages" in keys or "role" in keys:
        yield from map(read_openai, records if "messages" in keys else [{"messages": records}])
    elif records and isinstance(records[0], list):
        yield from (read_openai({"messages": messages}) for messages in records)
    else:
        raise ValueError("it is not Claude Code, Codex, OpenAI messages, ATIF or OpenTelemetry")


def _trace(seen: Conversation) -> Trace:
    redact = Redactor().thorough
    steps = [Step(kind=step.kind, text=clip(redact(step.text), STEP_CHARS)) for step in seen.steps]
    name = f"imported-{digest(seen.task, [step.text for step in steps])[:10]}"
    return Trace(
        id=name,
        task=name,
        input=redact(seen.task),
        expected="",
        answer=redact(seen.answer or ""),
        score=seen.score,
        failure=redact(seen.failure),
        steps=steps,
    )
