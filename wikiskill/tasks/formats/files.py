"""The files that an eval is spread over. Problems are raised as ValueError."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from wikiskill.tasks.formats.case import mapping
from wikiskill.util import yamlish
from wikiskill.util.encoding import decode

MAX_BYTES = 50_000_000
MAX_DEPTH = 6
_FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)


def read_text(path: Path) -> str:
    if not path.is_file():
        raise ValueError(f"there is no file {path}. Put it there")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is over 50 MB. Shrink it")
    return decode(path.read_bytes())


def read_yaml(path: Path) -> Any:
    return _yaml(read_text(path), path)


def read_markdown(path: Path) -> tuple[dict[str, Any], str]:
    """Its frontmatter and its body."""
    text = read_text(path)
    if match := _FRONTMATTER.match(text):
        header = mapping(_yaml(match[1], path), f"the frontmatter of {path}")
        return header, text[match.end() :].strip()
    return {}, text.strip()


def _yaml(text: str, path: Path) -> Any:
    try:
        return yamlish.load_as_json(text)
    except ValueError as error:
        raise ValueError(f"in {path}, {error}") from None


def folders_with(root: Path, marks: Sequence[str]) -> Iterator[Path]:
    """Those that hold one of these files. What lies inside one belongs to it."""
    for folder, folders, files in os.walk(root):
        is_marked = any(mark in files for mark in marks)
        if is_marked:
            yield Path(folder)
        is_deep = len(Path(folder).relative_to(root).parts) >= MAX_DEPTH
        visible = sorted(name for name in folders if not name.startswith((".", "node_modules")))
        folders[:] = [] if is_marked or is_deep else visible
