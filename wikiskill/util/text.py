"""Small helpers for text that comes from files, users and models."""

import codecs
import hashlib
import json
import re
import unicodedata
from typing import Any

# Deliberately low, so that estimates of tokens err on the high side.
CHARS_PER_TOKEN = 3

_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes, encoding: str | None = None) -> str:
    """Text with plain newlines, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    text = data.decode(encoding or detect_encoding(data), errors="replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def detect_encoding(data: bytes) -> str:
    for bom, name in _BOMS:
        if data.startswith(bom):
            return name
    head = data[:4000]
    if head.count(0) > len(head) / 4:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    text = data.decode(errors="replace")
    damaged = text.count("\ufffd") - data.count("\ufffd".encode())
    # A few bad bytes among valid multi-byte characters are damage, not another encoding.
    intact = len(text) - len(text.encode("ascii", "ignore")) - damaged
    return "cp1252" if damaged > intact else "utf-8"


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def slug(text: str, fallback: str = "item", limit: int = 64) -> str:
    """A name that is safe as a file name and valid as an Agent Skills name."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", plain).strip("-")[:limit].strip("-") or fallback


def clip(text: str, limit: int) -> str:
    """Keep the head and the tail, and say how much is missing between them."""
    if len(text) <= limit:
        return text
    keep = max(limit - 34, 0)
    head, tail = text[: keep - keep // 3], text[len(text) - keep // 3 :]
    return f"{head}\n[{len(text) - keep} characters cut]\n{tail}"


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text[: limit * 20]).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def fold(text: str) -> str:
    """The form in which two texts count as the same: case, spacing and curly quotes aside."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return " ".join((plain if plain.isascii() else plain.translate(_STRAIGHT_QUOTES)).split())


def label_key(text: str) -> str:
    return fold(text).removesuffix(".")


def fenced(text: str, language: str = "") -> str:
    """A Markdown code block that its content cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def unfenced(text: str) -> str:
    """Without the code fence that a file copied from a chat still has around it."""
    first, _, rest = text.strip().partition("\n")
    return rest.removesuffix("```") if first.startswith("```") and rest.endswith("```") else text


def to_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def find_json(text: str) -> Any:
    """The last complete JSON object or list in a reply. Truncated JSON is never completed."""
    decoder = json.JSONDecoder(strict=False, parse_constant=_refuse_constant)
    found, position = [], 0
    opening = re.compile(r'\{\s*["}]|\[\s*(?:[\[{"\]]|-?\d)')
    while match := opening.search(text, position):
        try:
            value, position = decoder.raw_decode(text, match.start())
            found.append(value)
        except json.JSONDecodeError as error:
            position = max(error.pos, match.start() + 1)
            if text[match.start()] == "{":
                found.clear()  # What came before was not the model's last word.
        except RecursionError:
            raise ValueError("the JSON is nested too deeply") from None
    if not found:
        raise ValueError("no complete JSON object was found")
    return ([value for value in found if isinstance(value, dict)] or found)[-1]


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
