"""A stand-in for the user's home, with the login but no skills, memory, hooks or MCP servers."""

import json
import os
import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError

_JSONC_EXTRAS = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/|,(?=\s*[}\]])', re.DOTALL)


def folder_from(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default)


def link_all(source: Path, target: Path, but: Collection[str]) -> None:
    """The agent's own commands still find the user's tools and their settings."""
    names = [path.name for path in source.iterdir()] if source.is_dir() else []
    link(source, target, [name for name in names if name not in but])


def link(source: Path, target: Path, names: Collection[str]) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for name in names:
        if (source / name).exists():
            (target / name).symlink_to((source / name).absolute())


def kept_settings(file: Path, names: Collection[str]) -> dict[str, Any]:
    """Of a TOML file, or of JSON with comments."""
    if not file.is_file():
        return {}
    try:
        text = file.read_text(encoding="utf-8-sig")
        if file.suffix == ".toml":
            settings = tomllib.loads(text)
        else:
            # A comment may stand between a last comma and its bracket, so this takes two passes.
            plain = _JSONC_EXTRAS.sub(r"\1", _JSONC_EXTRAS.sub(r"\1", text))
            settings = dict(json.loads(plain.strip() or "{}"))
    except (ValueError, TypeError) as error:
        raise InputError(f"Cannot read the client's settings in {file}: {error}. Fix it.") from None
    return {name: value for name, value in settings.items() if name in names}
