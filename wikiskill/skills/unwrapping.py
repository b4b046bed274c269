"""A SKILL.md without the code fence, and the chat around it, that a model wrapped it in."""

import re
import textwrap
from collections.abc import Sequence

from wikiskill.skills.skill import split_frontmatter

MOST_CHAT_LINES = 6

_FENCE = re.compile(r"^[ \t]*(?P<mark>`{3,}|~{3,})[ \t]*(?P<tag>[^`\n]*?)[ \t]*$", re.M)
_CHAT = re.compile(
    r"\b(?:the|your|updated|revised|new) (?:skill|instructions)\b[^\n]*:$"
    r"|^(?:sure|certainly|okay|of course|here you go|here it is)\b|\blet me know\b|\bhope th",
    re.I | re.M,
)


def unwrapped(text: str) -> str:
    """Code blocks that are part of the skill stay, even one that shows another SKILL.md."""
    text = re.sub(r"\r\n?", "\n", text).lstrip("\ufeff")
    header, body = split_frontmatter(text)
    fences = list(_FENCE.finditer(body))
    if not fences:
        return text
    opening = fences[0]
    closing = _closing(opening, fences[1:])
    inner = textwrap.dedent(body[opening.end() : closing.start() if closing else None])
    inner = inner.strip("\n") + "\n"
    before = body[: opening.start()].strip()
    after = body[closing.end() :].strip() if closing else ""
    has_frontmatter = bool({"name", "description"} & split_frontmatter(inner)[0].keys())

    if header:
        if before or after:
            return text
        if has_frontmatter:
            return unwrapped(inner)
        is_markdown = opening["tag"].lower() in ("markdown", "md")
        return text.removesuffix(body) + inner if is_markdown else text
    if has_frontmatter:
        is_wrapped = _is_short(before) or bool(_CHAT.search(before))
    elif before or after:
        around = f"{before}\n{after}"
        is_wrapped = _is_short(around) and bool(_CHAT.search(around))
    else:
        is_wrapped = True
    if not is_wrapped:
        return text
    return unwrapped(inner) if has_frontmatter else inner


def _is_short(chat: str) -> bool:
    """A few lines, and not the title of a skill."""
    lines = [line for line in chat.splitlines() if line.strip()]
    return len(lines) <= MOST_CHAT_LINES and not chat.startswith("# ")


def _closing(opening: re.Match[str], fences: Sequence[re.Match[str]]) -> re.Match[str] | None:
    """Models nest fences of one length, so a Markdown parser would end at the first inner block."""
    inner = None
    for index, fence in enumerate(fences):
        if inner:
            if _closes(fence, inner):
                inner = None
            continue
        following = fences[index + 1 : index + 3]
        opens_a_block = len(following) == 2 and _closes(following[0], fence)
        if _closes(fence, opening) and not opens_a_block:
            return fence
        inner = fence
    return None


def _closes(fence: re.Match[str], opening: re.Match[str]) -> bool:
    return not fence["tag"] and fence["mark"].startswith(opening["mark"])
