"""OpenInference's attributes on OpenTelemetry spans."""

from collections.abc import Mapping, Sequence
from typing import Any

from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.ratings import Rating
from wikiskill.transcripts.runs import Run, conversation_of

SPAN_KIND = "openinference.span.kind"
IS_ROOT = "wikiskill.is_root"
"""Not an attribute of theirs: the reader of spans adds it."""
_KINDS = {"TOOL": "tool", "RETRIEVER": "tool", "LLM": "model"}


def read_openinference(spans: Sequence[Mapping[str, Any]]) -> Conversation:
    """Each span is given as its attributes."""
    seen = conversation_of([_run(span) for span in spans if SPAN_KIND in span])
    for span in spans:
        for scope in ("", "trace.", "session."):
            for noun in ("annotation", "evaluation"):
                for entry in _listed(span, f"{scope}{noun}s", noun):
                    value = entry.get("score", entry.get("label"))
                    comment = entry.get("explanation", "")
                    seen.ratings.append(Rating(entry.get("name", ""), value, comment))
    return seen


def _run(span: Mapping[str, Any]) -> Run:
    return Run(
        kind=_KINDS.get(span[SPAN_KIND], ""),
        name=span.get("tool.name", span[SPAN_KIND].lower()),
        input=_messages(span, "llm.input_messages") or span.get("input.value"),
        output=_messages(span, "llm.output_messages") or span.get("output.value"),
        is_root=span[IS_ROOT],
        error=span.get("exception.message", ""),
    )


def _messages(span: Mapping[str, Any], prefix: str) -> list[dict[str, Any]]:
    messages = []
    for message in _listed(span, prefix, "message"):
        parts = [part.get("text", "") for part in _listed(message, "contents", "message_content")]
        calls = [
            {"name": call["function.name"], "arguments": call.get("function.arguments")}
            for call in _listed(message, "tool_calls", "tool_call")
        ]
        content = message.get("content") or "\n".join(parts)
        messages.append({"role": message["role"], "content": content, "tool_calls": calls})
    return messages


def _listed(attributes: Mapping[str, Any], prefix: str, noun: str) -> list[dict[str, Any]]:
    """A list is flattened to keys such as `PREFIX.0.NOUN.field`."""
    items: dict[int, dict[str, Any]] = {}
    for key, value in attributes.items():
        index, _, field = key.removeprefix(f"{prefix}.").partition(f".{noun}.")
        if index.isdecimal():
            items.setdefault(int(index), {})[field] = value
    return [items[index] for index in sorted(items)]
