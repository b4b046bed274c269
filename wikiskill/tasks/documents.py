"""Records from JSON, JSON Lines and YAML. Problems are raised as ValueError."""

import json
import re
from typing import Any

from wikiskill.util import yamlish

Records = list[tuple[str, Any]]
"""Each record with its place in the file."""

GARBLED = re.compile(
    r"[\xc0-\xff]{4}|\b(?![\xde\xfe])[\xc0-\xff]{2,3}\b"  # Cyrillic, read as Windows-1252.
    r"|[\u0192\u201a][^\x00-\x7f]"  # Japanese, read as Windows-1252.
    r"|[\xc2\xc3][\xa0-\xbf]|\xe2\u20ac|\ufffd"  # Damaged UTF-8.
)
_GAP = re.compile(r"(?:[\s,\ufeff\x1e]|(?://|#)[^\n]*)*")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"an object gives the key '{max(keys, key=keys.count)}' twice. Keep one")
    return value


def json_values(text: str) -> Records:
    """One document, or many in a row, whatever the lines look like."""
    decoder = json.JSONDecoder(
        strict=False, object_pairs_hook=_object, parse_constant=lambda _: None
    )
    values = []
    line = 1
    counted = 0  # Newlines before this offset are in `line`.
    position = 0
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise ValueError(
                f"line {error.lineno}, column {error.colno} is not valid JSON ({error.msg}). "
                "JSON needs double quotes, and allows no comments or trailing commas"
            ) from None
        except RecursionError:
            raise ValueError(f"line {line} is nested too deeply. Flatten it") from None
        values.append((f"line {line}", value))
    return values


def from_json(text: str) -> Records:
    return _unwrapped(json_values(text))


def from_yaml(text: str) -> Records:
    documents = [document for document in yamlish.load_all(text, as_text=True) if document]
    return _unwrapped([(f"document {n}", document) for n, document in enumerate(documents, 1)])


def _unwrapped(values: Records) -> Records:
    if len(values) == 1 and isinstance(whole := values[0][1], dict):
        return _inside(whole) or values
    if all(isinstance(value, list) for _, value in values):
        items = [item for _, value in values for item in value]
        return [(f"item {number}", item) for number, item in enumerate(items, 1)]
    return values


def _inside(whole: dict[str, Any]) -> Records:
    """The tasks in `{"examples": [...]}`, `{"train": [...], "test": [...]}` or `{ID: {...}}`."""
    lists = {k: v for k, v in whole.items() if isinstance(v, list) and v and isinstance(v[0], dict)}
    if len(lists) == 1:
        return _unwrapped([("", items) for items in lists.values()])
    if lists.keys() - {"train", "validation", "val", "dev", "test"}:
        raise ValueError(f"it holds several lists ({', '.join(lists)}). Keep only the tasks")
    if lists:
        return [
            (f"{split} item {number}", {"split": split} | item if isinstance(item, dict) else item)
            for split, items in lists.items()
            for number, item in enumerate(items, 1)
        ]
    if len(whole) == 1 and isinstance(inner := next(iter(whole.values())), dict):
        return _inside(inner)
    if all(isinstance(value, dict) for value in whole.values()):
        return [(f"item {key}", {"id": key} | value) for key, value in whole.items()]
    return []
