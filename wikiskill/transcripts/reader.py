"""Other tools' transcripts as traces: Claude Code, Codex, OpenAI messages, ATIF, OpenTelemetry."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wikiskill.clients.registry import Transcript, as_text
from wikiskill.core.records import Step, Trace
from wikiskill.tasks.documents import json_values
from wikiskill.util.redact import Redactor
from wikiskill.util.text import clip, decode, digest

MAX_FILE_BYTES, STEP_CHARS = 200_000_000, 8000

_CLIENT_CHATTER = re.compile(
    r"\s*(?:<(?:command-|local-command|environment_context"
    r"|user_instructions|system-reminder)|# AGENTS\.md)"
)


@dataclass
class Conversation(Transcript):
    task: str = ""
    score: float | None = None

    def hear(self, text: str) -> None:
        """The first thing a user says is the task. The rest are often corrections."""
        if not text.strip() or _CLIENT_CHATTER.match(text):
            return
        if self.task:
            self.observe(f"User: {text}")
        self.task = self.task or text

    def speak(self, role: str, text: str) -> None:
        if role in ("user", "human"):
            self.hear(text)
        elif role in ("assistant", "agent") and text:
            self.say(text)
        elif role == "tool":
            self.observe(text)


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
        yield _claude(records)
    elif "payload" in keys:
        yield _codex(records)
    elif {"steps", "schema_version"} <= keys:
        yield from map(_atif, records)
    elif keys & {"resourceSpans", "attributes"}:
        yield from _telemetry(records)
    elif "messages" in keys or "role" in keys:
        yield from map(_openai, records if "messages" in keys else [{"messages": records}])
    elif records and isinstance(records[0], list):
        yield from (_openai({"messages": messages}) for messages in records)
    else:
        raise ValueError("it is not Claude Code, Codex, OpenAI messages, ATIF or OpenTelemetry")


def _claude(lines: list[Any]) -> Conversation:
    """The file is a tree, since a user can rewind. The last leaf's branch is what happened."""
    by_id = {line["uuid"]: line for line in lines if "uuid" in line and not line.get("isSidechain")}
    branch, seen = [], Conversation()
    leaf = next((key for key in reversed(by_id) if "message" in by_id[key]), None)
    while line := by_id.pop(leaf, None):
        branch.append(line)
        leaf = line.get("parentUuid") or line.get("logicalParentUuid")
    for line in reversed(branch):
        if "message" in line and not line.get("isMeta") and not line.get("isCompactSummary"):
            content = line["message"]["content"]
            for block in (
                content if isinstance(content, list) else [{"type": "text", "text": content}]
            ):
                seen.speak(line["type"], block["text"]) if block[
                    "type"
                ] == "text" else seen.read_blocks([block])
    return seen


def _codex(lines: list[Any]) -> Conversation:
    seen = Conversation()
    for line in lines:
        item = line.get("payload", {})
        kind = item.get("type", "") if line.get("type") == "response_item" else ""
        if kind == "message":
            seen.speak(item["role"], as_text(item["content"]))
        elif kind.endswith("_output"):
            seen.observe(item.get("output"))
        elif kind.endswith("_call"):
            seen.act(
                item.get("name", kind),
                item.get("arguments") or item.get("input") or item.get("action"),
            )
        elif item.get("type") == "turn_aborted":
            seen.steps.append(Step(kind="error", text="The turn was aborted."))
    return seen


def _openai(record: dict[str, Any]) -> Conversation:
    seen = Conversation(score=_score(record.get("score", record.get("reward"))))
    for message in record["messages"]:
        seen.speak(message["role"], as_text(message.get("content")))
        for call in message.get("tool_calls") or ():
            seen.act(call["function"]["name"], call["function"].get("arguments"))
    return seen


def _atif(record: dict[str, Any]) -> Conversation:
    seen = Conversation()
    for step in record["steps"]:
        if step.get("reasoning_content"):
            seen.steps.append(Step(kind="reasoning", text=step["reasoning_content"]))
        seen.speak(step["source"], as_text(step.get("message")))
        for call in step.get("tool_calls") or ():
            seen.act(call["function_name"], call.get("arguments"))
        for result in (step.get("observation") or {}).get("results", ()):
            seen.observe(result.get("content"))
    return seen


def _telemetry(records: list[Any]) -> Iterator[Conversation]:
    spans = [
        span
        for record in records
        for resource in record.get("resourceSpans", [{"scopeSpans": [{"spans": [record]}]}])
        for group in resource.get("scopeSpans", ())
        for span in group.get("spans", ())
    ]
    threads = defaultdict(list)
    for span in sorted(
        spans,
        key=lambda span: str(span.get("startTimeUnixNano") or span.get("start_time")).zfill(30),
    ):
        facts = {
            k: v for part in (span, *span.get("events", ())) for k, v in _attributes(part).items()
        }
        threads[
            span.get("traceId")
            or span.get("context", {}).get("trace_id")
            or facts.get("gen_ai.conversation.id")
        ].append(facts)
    for thread in threads.values():
        seen = Conversation()
        # Each call repeats the conversation so far, so the last one holds all of it.
        last: dict[str, Any] = next(
            (facts for facts in reversed(thread) if "gen_ai.input.messages" in facts), {}
        )
        for side in (last.get(f"gen_ai.{name}.messages", []) for name in ("input", "output")):
            for message in json.loads(side) if isinstance(side, str) else side:
                for part in message["parts"]:
                    if part["type"] == "tool_call":
                        seen.act(part["name"], part.get("arguments"))
                    elif part["type"] == "tool_call_response":
                        seen.observe(part.get("response"))
                    elif part["type"] == "text":
                        seen.speak(message["role"], part["content"])
        for facts in thread:
            seen.score = _score(facts.get("gen_ai.evaluation.score.value", seen.score))
            seen.failure = facts.get("error.type", seen.failure)
        yield seen


def _attributes(part: dict[str, Any]) -> dict[str, Any]:
    found = part.get("attributes") or {}
    return (
        found
        if isinstance(found, dict)
        else {item["key"]: _unboxed(item["value"]) for item in found}
    )


def _unboxed(value: dict[str, Any]) -> Any:
    kind = next(iter(value), "")
    inner: Any = value.get(kind)
    if kind == "arrayValue":
        return [_unboxed(item) for item in inner.get("values", ())]
    if kind == "kvlistValue":
        return _attributes({"attributes": inner.get("values")})
    return int(inner) if kind == "intValue" else inner


def _score(value: Any) -> float | None:
    return float(value) if isinstance(value, int | float) and 0 <= value <= 1 else None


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
