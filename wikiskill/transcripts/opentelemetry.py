"""OpenTelemetry GenAI spans."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.format import Format, keys_of
from wikiskill.transcripts.openinference import IS_ROOT, SPAN_KIND, read_openinference
from wikiskill.transcripts.ratings import Rating

_EVALUATION = "gen_ai.evaluation."


def read_telemetry(records: list[Any]) -> Iterator[Conversation]:
    """One conversation for each trace."""
    traces: dict[str | None, list[dict[str, Any]]] = defaultdict(list)
    for span in sorted(_spans(records), key=_start_time):
        attributes: dict[str, Any] = {
            IS_ROOT: not (span.get("parentSpanId") or span.get("parent_id"))
        }
        evaluations = []
        for part in (span, *span.get("events", ())):
            found = _attributes(part)
            if any(key.startswith(_EVALUATION) for key in found):
                evaluations.append(
                    {key: found[key] for key in found if key.startswith(_EVALUATION)}
                )
            attributes |= {key: found[key] for key in found if not key.startswith(_EVALUATION)}
        trace_id = (
            span.get("traceId")
            or span.get("context", {}).get("trace_id")
            or attributes.get("gen_ai.conversation.id")
        )
        traces[trace_id] += [attributes, *evaluations]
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
    elif any(SPAN_KIND in span for span in spans):
        seen = read_openinference(spans)
    for span in spans:
        if any(key.startswith(_EVALUATION) for key in span):
            seen.ratings.append(_rating(span))
        seen.failure = span.get("error.type", seen.failure)
    return seen


def _rating(event: dict[str, Any]) -> Rating:
    fields = {key.removeprefix(_EVALUATION): value for key, value in event.items()}
    value = fields.get("score.value", fields.get("score.label"))
    return Rating(fields.get("name", "score"), value, fields.get("explanation", ""))


def _read_messages(messages: Any, seen: Conversation) -> None:
    if isinstance(messages, str):
        messages = json.loads(messages)
    for message in messages:
        for part in message["parts"]:
            if part["type"] == "tool_call":
                seen.act(part["name"], part.get("arguments"))
            elif part["type"] == "tool_call_response":
                seen.observe(part.get("response", part.get("result")))  # Pydantic AI's name.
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
    joins_files=True,
    if_empty=". OpenTelemetry records content only if you set "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY where the agent runs",
)
