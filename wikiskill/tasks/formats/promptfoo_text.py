"""promptfoo's templates and `file://` values. Nothing in them is run."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wikiskill.tasks.formats.files import read_text, read_yaml
from wikiskill.tasks.table import cell_text
from wikiskill.util.json_text import to_json

FILE = "file://"
MAX_CHARS = 2_000_000
CODE = re.compile(r"\.(?:py|[cm]?js|ts|rb|sh)(?::[\w.]+)?$")
_MEDIA = re.compile(r"(?i)\.(?:png|jpe?g|gif|webp|pdf|mp[34]|wav|webm)$")
_PLACEHOLDER = re.compile(r"\{\{([^{}]*)\}\}")
_COMMENT = re.compile(r"\{#(?:(?!\{#).)*?#\}", re.DOTALL)
_VARIABLE = re.compile(r"\s*([^\W\d][\w.]*)\s*(?:\|\s*(trim|lower|upper|dump|safe)\s*)?")


class UnsupportedError(Exception):
    """Names what cannot be honoured."""


def from_file(value: Any, folder: Path) -> Any:
    if not isinstance(value, str) or not value.startswith(FILE):
        return value
    name = value.removeprefix(FILE)
    if CODE.search(name):
        raise UnsupportedError(f"code in {name}")
    if _MEDIA.search(name):
        raise UnsupportedError("an image or other media")
    if name.endswith((".yaml", ".yml")):
        return read_yaml(folder / name)
    return read_text(folder / name).strip()


def filled(template: Any, variables: Mapping[str, Any]) -> Any:
    """Every text in it, with `{{ name }}` and `{{ name.field }}` replaced."""
    if isinstance(template, list):
        return [filled(item, variables) for item in template]
    if isinstance(template, dict):
        return {key: filled(item, variables) for key, item in template.items()}
    if not isinstance(template, str):
        return template
    template = _COMMENT.sub("", template)
    if "{%" in template:
        raise UnsupportedError("a template that has `{% ... %}`")
    chars = 0

    def replacement(placeholder: re.Match[str]) -> str:
        nonlocal chars
        text = _value(placeholder[1], variables)
        chars += len(text)
        if chars > MAX_CHARS:
            raise ValueError("a template comes to over two million characters. Shorten it")
        return text

    return _PLACEHOLDER.sub(replacement, template)


def _value(expression: str, variables: Mapping[str, Any]) -> str:
    match = _VARIABLE.fullmatch(expression)
    if not match:
        raise UnsupportedError(f"the expression `{expression.strip()[:40]}`")
    value: Any = variables
    for key in match[1].split("."):
        if not isinstance(value, Mapping) or key not in value:
            raise UnsupportedError(f"no value for the variable `{match[1]}`")
        value = value[key]
    text = cell_text(value)
    return {"dump": to_json(value), "lower": text.lower(), "upper": text.upper()}.get(
        match[2], text
    )
