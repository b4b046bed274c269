"""The paper's three edit operations. A list of edits applies whole or not at all."""

from collections.abc import Iterable
from typing import Literal

from wikiskill.core.errors import ReplyError
from wikiskill.core.record import Record
from wikiskill.util.text import one_line


class Edit(Record):
    """One change to a text: append `content`, or put it in place of `target` or after it."""

    op: Literal["append", "replace", "insert_after"]
    target: str | None = None
    content: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    for edit in edits:
        text = _apply(text, edit)
    return text


def _apply(text: str, edit: Edit) -> str:
    if edit.op == "append":
        return f"{text.rstrip()}\n{edit.content.rstrip()}\n"
    if not edit.target:
        raise ReplyError(f"`{edit.op}` needs a target. No edit was applied.")
    start = text.find(edit.target)
    if start < 0 or text.find(edit.target, start + 1) >= 0:
        problem = "was not found" if start < 0 else "is ambiguous, as it occurs more than once"
        raise ReplyError(
            f"The target {one_line(edit.target, 80)!r} {problem}. No edit was applied. "
            "Copy a passage that occurs exactly once."
        )
    end = start + len(edit.target)
    if edit.op == "replace":
        return text[:start] + edit.content + text[end:]
    ends_line = text[end : end + 1] in ("", "\n") and not edit.target.endswith("\n")
    gap = "\n" if ends_line and not edit.content.startswith(("\n", " ")) else ""
    return text[:end] + gap + edit.content + text[end:]
