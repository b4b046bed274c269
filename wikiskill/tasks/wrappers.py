"""A message without the mail prefix, the greeting and the signature around it."""

import re
from collections.abc import Sequence

from wikiskill.tasks.wording import GREETINGS, SIGN_OFFS

MAX_SIGNATURE_CHARS = 300
MAX_LAYERS = 4


def _any_of(phrases: frozenset[str]) -> str:
    longest_first = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
    return f"(?i:{'|'.join(map(re.escape, longest_first))})"


_PREFIX = r"(?i:(?:re|fwd?|aw|wg|sv|tr|rv|subject|urgent) ?(?:\[\d+\])?:|\[(?:ext\w*|urgent)\])"
_ADDRESSEE = r"(?:[A-ZÀ-Þ][\w.'/-]*|team|support|customer|service|all|there|folks|sir|or|and|madam)"
_GREETING = rf"(?:{_any_of(GREETINGS)}|(?i:dear))(?:(?: {_ADDRESSEE}){{0,4}}| \w+) ?[,:!\r\n]"
_HEAD = re.compile(rf"(?:(?:{_PREFIX}|{_GREETING})\s*)+")

_CLOSINGS = frozenset(
    {"best", "all the best", "best wishes", "warm regards", "sincerely", "yours sincerely", "br"}
)
_SIGN_OFF = rf"(?:{_any_of(SIGN_OFFS)}[,.!]*|{_any_of(_CLOSINGS)}(?:,|(?=[\r\n])))"
# Capitalised words, numbers and addresses. Other words would be more of the message.
_DETAIL = r"(?:[A-ZÀ-Þ\d+(|&-]\S*|[\w.+-]+@\S+|www\.\S+|of|at|from|in|and|van|von|de)"
_NAME = rf"[A-ZÀ-Þ]\S*(?:\s+{_DETAIL}){{0,15}}"
_SIGNATURE = re.compile(
    rf"\s(?:{_SIGN_OFF}\s+(?:{_NAME}|[^\W\d]+\.?)"
    rf"|(?:--|(?<=[.!?\n]\s)[-\u2013\u2014]|(?<=\n)[-\u2013\u2014](?!\s)|\u2014)\s*{_NAME}"
    r"|\(?(?:Sent (?:from|via|with)|Get Outlook for)(?: \S+){1,5}"
    r"|\(?(?i:sent from my(?: \S+){0,2} (?:i?phone|ipad|android|mobile|device))\S*)$"
)
_SIGNATURE_BLOCK = re.compile(rf"\n(?:{_SIGN_OFF}|--) *(?:[\r\n]+[^\r\n]{{1,60}}){{1,6}}$")
_CUES = {max(phrase.split(), key=len) for phrase in SIGN_OFFS | _CLOSINGS} | {"sent", "outlook"}


def unwrapped(text: str, words: Sequence[str]) -> str:
    """The text's `words` show at a glance that most texts have no signature to search for."""
    text = text.strip()
    message = text
    if head := _HEAD.match(message):
        message = message[head.end() :]
    has_dash = "-" in text or "\u2013" in text or "\u2014" in text
    if not has_dash and _CUES.isdisjoint(words):
        return message or text
    for _ in range(MAX_LAYERS):
        start = max(0, len(message) - MAX_SIGNATURE_CHARS)
        tail = _SIGNATURE_BLOCK.search(message, start) or _SIGNATURE.search(message, start)
        if not tail:
            break
        message = message[: tail.start()].rstrip()
    return message or text
