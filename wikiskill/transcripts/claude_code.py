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
    seen = Conversation()
    for line in reversed(branch):
        if "message" in line and not line.get("isMeta") and not line.get("isCompactSummary"):
            _read_message(line["type"], line["message"]["content"], seen)
    return seen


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
