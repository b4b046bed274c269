"""Claude Code's saved sessions."""

from typing import Any

from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.format import Format, keys_of


def read_claude_code(lines: list[Any]) -> Conversation:
    """The file is a tree, since a user can rewind. The last leaf's branch is what happened."""
    by_id = {line["uuid"]: line for line in lines if "uuid" in line and not line.get("isSidechain")}
    branch = []
    leaf = next((key for key in reversed(by_id) if "message" in by_id[key]), None)
    while line := by_id.pop(leaf, None):
        branch.append(line)
        leaf = line.get("parentUuid") or line.get("logicalParentUuid")
    # Each result of parallel calls is a child of its own call, so some lie off the branch.
    aside = {block["tool_use_id"]: block for line in by_id.values() for block in _results(line)}
    for line in branch:
        for block in _results(line):
            aside.pop(block["tool_use_id"], None)
    seen = Conversation()
    waiting: list[Any] = []
    for line in reversed(branch):
        if "message" not in line or line.get("isMeta") or line.get("isCompactSummary"):
            continue
        if line["type"] == "user":
            seen.read_blocks(waiting)
            waiting = []
        _read_message(line["type"], line["message"]["content"], seen)
        waiting += [aside[block["id"]] for block in _blocks(line) if block.get("id") in aside]
    seen.read_blocks(waiting)
    return seen


def _blocks(line: Any) -> list[Any]:
    content = line.get("message", {}).get("content")
    return content if isinstance(content, list) else []


def _results(line: Any) -> list[Any]:
    return [block for block in _blocks(line) if "tool_use_id" in block]


def _read_message(role: str, content: Any, seen: Conversation) -> None:
    if not isinstance(content, list):
        seen.speak(role, content)
        return
    for block in content:
        if block["type"] == "text":
            seen.speak(role, block["text"])
        else:
            seen.read_blocks([block])


CLAUDE_CODE = Format(
    name="Claude Code",
    matches=lambda records: "parentUuid" in keys_of(records),
    read=lambda records: [read_claude_code(records)],
)
