"""Claude Code's saved sessions."""

from typing import Any

from wikiskill.transcripts.conversation import Conversation


def read_claude_code(lines: list[Any]) -> Conversation:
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
