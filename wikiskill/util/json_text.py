"""JSON in and out of text."""

import json
import re
from typing import Any, NamedTuple

_OPENING = re.compile(r'\{\s*["}]|\[\s*(?:[\[{"\]]|-?\d|(?:true|false|null)\b)')
# Each failure counts the lines before it, so without a limit the time would be quadratic.
_MAX_FAILURES = 1000


def as_text(content: Any) -> str:
    """Text from a string, a list of content parts or any other JSON value."""
    if isinstance(content, list) and all(isinstance(p, dict) and "type" in p for p in content):
        return "\n".join(as_text(part.get("text", part.get("content"))) for part in content).strip()
    if isinstance(content, str):
        return content
    if content is None:
        return ""
    return to_json(content)


def to_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


class JsonSpan(NamedTuple):
    """A JSON object or list, and where it stands in a text."""

    value: Any
    start: int
    end: int


def json_spans(text: str) -> list[JsonSpan]:
    """The complete JSON objects and lists in a reply. Truncated JSON is never completed."""
    decoder = json.JSONDecoder(strict=False, parse_constant=_refuse_constant)
    found = []
    position = failures = 0
    while match := _OPENING.search(text, position):
        try:
            value, position = decoder.raw_decode(text, match.start())
            found.append(JsonSpan(value, match.start(), position))
        except json.JSONDecodeError as error:
            position = max(error.pos, match.start() + 1)
            if text[match.start()] == "{":
                found.clear()  # What came before was not the model's last word.
            failures += 1
            if failures > _MAX_FAILURES:
                raise ValueError("the text is full of broken JSON") from None
        except RecursionError:
            raise ValueError("the JSON is nested too deeply") from None
    return found


def find_json(text: str) -> Any:
    """The last complete JSON object in a reply, or else the last list."""
    found = [span.value for span in json_spans(text)]
    if not found:
        raise ValueError("no complete JSON object was found")
    objects = [value for value in found if isinstance(value, dict)]
    return objects[-1] if objects else found[-1]


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")
