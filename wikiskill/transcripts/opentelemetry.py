"""OpenTelemetry GenAI spans."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from wikiskill.transcripts.conversation import Conversation, valid_score


def read_telemetry(records: list[Any]) -> Iterator[Conversation]:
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
            seen.score = valid_score(facts.get("gen_ai.evaluation.score.value", seen.score))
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
