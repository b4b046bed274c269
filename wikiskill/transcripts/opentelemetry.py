"""OpenTelemetry GenAI spans."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from wikiskill.transcripts.conversation import Conversation, valid_score
from wikiskill.transcripts.format import Format, keys_of


def read_telemetry(records: list[Any]) -> Iterator[Conversation]:
    """One conversation for each trace."""
    traces = defaultdict(list)
    for span in sorted(_spans(records), key=_start_time):
        attributes: dict[str, Any] = {}
        for part in (span, *span.get("events", ())):
            attributes.update(_attributes(part))
        trace_id = (
            span.get("traceId")
            or span.get("context", {}).get("trace_id")
            or attributes.get("gen_ai.conversation.id")
        )
        traces[trace_id].append(attributes)
    return map(_conversation, traces.values())


def _spans(records: list[Any]) -> Iterator[dict[str, Any]]:
    for record in records:
        if "resourceSpans" not in record:
            yield record
        for resource in record.get("resourceSpans", ()):
            for scope in resource.get("scopeSpans", ()):
                yield from scope.get("spans", ())


def _start_time(span: dict[str, Any]) -> str:
    """Padded, so that nanoseconds sort as text, as ISO dates do."""
    return str(span.get("startTimeUnixNano") or span.get("start_time")).zfill(30)


def _conversation(spans: list[dict[str, Any]]) -> Conversation:
    seen = Conversation()
    calls = [span for span in spans if "gen_ai.input.messages" in span]
    if calls:  # Each call repeats the conversation so far, so the last one holds all of it.
        _read_messages(calls[-1]["gen_ai.input.messages"], seen)
        _read_messages(calls[-1].get("gen_ai.output.messages", []), seen)
    for span in spans:
        seen.score = valid_score(span.get("gen_ai.evaluation.score.value", seen.score))
        seen.failure = span.get("error.type", seen.failure)
    return seen


def _read_messages(messages: Any, seen: Conversation) -> None:
    if isinstance(messages, str):
        messages = json.loads(messages)
    for message in messages:
        for part in message["parts"]:
            if part["type"] == "tool_call":
                seen.act(part["name"], part.get("arguments"))
            elif part["type"] == "tool_call_response":
                seen.observe(part.get("response"))
            elif part["type"] == "text":
                seen.speak(message["role"], part["content"])


def _attributes(part: dict[str, Any]) -> dict[str, Any]:
    found = part.get("attributes") or {}
    if isinstance(found, dict):
        return found
    return {item["key"]: _unboxed(item["value"]) for item in found}


def _unboxed(value: dict[str, Any]) -> Any:
    kind = next(iter(value), "")
    inner: Any = value.get(kind)
    if kind == "arrayValue":
        return [_unboxed(item) for item in inner.get("values", ())]
    if kind == "kvlistValue":
        return _attributes({"attributes": inner.get("values")})
    return int(inner) if kind == "intValue" else inner


OPENTELEMETRY = Format(
    name="OpenTelemetry",
    matches=lambda records: bool({"resourceSpans", "attributes"} & keys_of(records)),
    read=read_telemetry,
)
