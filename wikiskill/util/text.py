"""Small helpers for text that comes from files, users and models."""

import re
import unicodedata

# Deliberately low, so that estimates of tokens err on the high side.
CHARS_PER_TOKEN = 3
# The usual figure, for what is only reported.
CHARS_A_TOKEN = 4

_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_ERROR = re.compile(
    r"\[error\]|Traceback \(most|(?:Error|Exception):|\b(?:ERROR|FAILED|FAIL|FATAL)\b"
    r"|\berror(?:\[\w+\])?:|\[Exit code|\bpanicked at\b"
)


def slug(text: str, fallback: str = "item", limit: int = 64) -> str:
    """A name that is safe as a file name and valid as an Agent Skills name."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", plain).strip("-")[:limit].strip("-") or fallback


def clip(text: str, limit: int) -> str:
    """Keep the head and the tail, and say how much is missing between them."""
    if len(text) <= limit:
        return text
    keep = max(limit - 34, 0)
    head = text[: keep - keep // 3]
    tail = text[len(text) - keep // 3 :]
    return f"{head}\n[{len(text) - keep} characters cut]\n{tail}"


def clip_around_error(text: str, limit: int) -> str:
    """Like `clip`, but the first error in the part that would be cut is kept as well."""
    edge = limit // 6
    error = _ERROR.search(text, edge, len(text) - edge) if limit < len(text) else None
    if error is None or limit < 400:
        return clip(text, limit)
    width = limit - 2 * edge - 70
    start = max(min(error.start() - width // 3, len(text) - edge - width), edge)
    parts = [text[:edge], text[start : start + width], text[len(text) - edge :]]
    gaps = [start - edge, len(text) - edge - start - width]
    first, second = (f"\n[{gap} characters cut]\n" if gap else "" for gap in gaps)
    return parts[0] + first + parts[1] + second + parts[2]


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text[: limit * 20]).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def printable(text: str) -> str:
    """Text from tasks and models must not drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def fold(text: str) -> str:
    """The form in which two texts count as the same: case, spacing and curly quotes aside."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    if not plain.isascii():  # Translating is slow, and most text has no curly quote.
        plain = plain.translate(_STRAIGHT_QUOTES)
    return " ".join(plain.split())


def label_key(text: str) -> str:
    return fold(text).removesuffix(".")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
