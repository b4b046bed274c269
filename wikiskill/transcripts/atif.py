"""Agent Trajectory Interchange Format (ATIF) files."""

from typing import Any

from wikiskill.core.trace import Step
from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.format import Format, keys_of
from wikiskill.util.json_text import as_text


def read_atif(record: dict[str, Any]) -> Conversation:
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


ATIF = Format(
    name="ATIF",
    matches=lambda records: {"steps", "schema_version"} <= keys_of(records),
    read=lambda records: map(read_atif, records),
)
