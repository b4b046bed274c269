"""A tree of runs, as tracing tools record one: the agent's, its model calls and its tools."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wikiskill.tasks.table import structured
from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.messages import are_messages, read_messages
from wikiskill.util.json_text import as_text

_TEXT_KEYS = ("input", "question", "query", "prompt", "output", "answer", "response", "content")


@dataclass(frozen=True)
class Run:
    """One node of the tree."""

    kind: str
    """`tool`, `model` or anything else."""
    name: str
    input: Any
    output: Any
    is_root: bool
    error: str = ""


def conversation_of(runs: Sequence[Run]) -> Conversation:
    """The runs are in the order in which they started."""
    seen, others = Conversation(), [run for run in runs if run.kind != "tool"]
    with_input = [run for run in others if run.input]
    if not with_input:
        return seen
    root = next((run for run in with_input if run.is_root), None)
    calls = [run for run in with_input if run.kind == "model"]
    if root is None or root.kind == "model":  # The last call repeats the conversation so far.
        root = (calls or with_input[:1])[-1]
    given, returned = _messages(root.input, "user"), _messages(root.output, "assistant")
    whole = Conversation()
    read_messages(returned, whole)
    # A graph returns its input messages too.
    if not whole.task:
        read_messages(given, seen)
        if root.kind != "model" and not any(step.kind == "action" for step in whole.steps):
            for tool in (run for run in runs if run.kind == "tool"):
                seen.act(tool.name, structured(tool.input))
                seen.observe(tool.error or text_in(tool.output))
    read_messages(returned, seen)
    seen.failure = root.error
    return seen


def text_in(value: Any) -> str:
    """Tracers wrap a text in an object, under a key of the user's choice."""
    value = structured(value)
    if isinstance(value, dict):
        known = [key for key in _TEXT_KEYS if value.get(key)]
        if len(value) == 1 or known[:1] == ["content"]:
            return text_in(value[(known or list(value))[0]])
        if "kwargs" in value and "lc" in value:
            return text_in(value["kwargs"])
    return as_text(value)


def _messages(value: Any, role: str) -> list[Any]:
    value = structured(value)
    if isinstance(value, dict):
        if choices := value.get("choices"):
            return [choices[0]["message"]]
        if generations := value.get("generations"):
            first = generations[0][0] if isinstance(generations[0], list) else generations[0]
            return _messages(first.get("message") or first.get("text"), role)
        if are_messages([value]):
            return [value]
        value = value.get("messages") or (next(iter(value.values())) if len(value) == 1 else value)
    if isinstance(value, list) and value and all(isinstance(item, list) for item in value):
        pairs = [{"role": item[0], "content": item[1]} for item in value if len(item) == 2]
        value = pairs if are_messages(pairs) else value[0]
    return value if are_messages(value) else [{"role": role, "content": text_in(value)}]
