"""Pydantic AI's message history."""

from typing import Any

from wikiskill.core.trace import Step
from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.format import Format, keys_of
from wikiskill.util.json_text import as_text


def read_pydantic_ai(messages: list[Any]) -> Conversation:
    seen = Conversation()
    for part in (part for message in messages for part in message["parts"]):
        kind, content = part["part_kind"], part.get("content")
        if kind == "user-prompt":
            pieces = content if isinstance(content, list) else [content]
            seen.hear("\n".join(piece for piece in pieces if isinstance(piece, str)))
        elif kind == "text":
            seen.say(content)
        elif kind == "thinking":
            seen.steps.append(Step(kind="reasoning", text=content))
        elif kind.endswith("tool-call"):
            seen.act(part["tool_name"], part.get("args"))
            if part["tool_name"].startswith("final_result"):  # How it returns structured output.
                seen.answer = as_text(part.get("args"))
        elif kind.endswith("tool-return") or kind == "retry-prompt":
            seen.observe(content)
    return seen


PYDANTIC_AI = Format(
    name="Pydantic AI",
    matches=lambda records: {"kind", "parts"} <= keys_of(records),
    read=lambda records: [read_pydantic_ai(records)],
    is_one_list=True,
)
