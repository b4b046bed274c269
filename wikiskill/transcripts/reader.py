"""Other tools' transcripts as traces."""

from pathlib import Path

from wikiskill.core.trace import Step, Trace
from wikiskill.tasks.documents import json_values
from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.registry import format_of
from wikiskill.util.encoding import decode
from wikiskill.util.hashing import digest
from wikiskill.util.redact import Redactor
from wikiskill.util.text import clip

MAX_FILE_BYTES = 200_000_000
STEP_CHARS = 8000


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
    records = []
    for _, value in values:
        records.extend(value if isinstance(value, list) else [value])
    try:
        conversations = format_of(records).read(records)
        traces = [_trace(found) for found in conversations if found.task and found.steps]
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(
            f"a record is not as its format says ({type(error).__name__}: {error})"
        ) from None
    if not traces:
        raise ValueError(
            "it has no task with a reply (OpenTelemetry records content only if asked to)"
        )
    return traces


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
