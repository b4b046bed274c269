"""Lines that a person wrote in the wiki, put back where a model's rewrite would lose them."""

import json
import re

from wikiskill.core.record import Files
from wikiskill.util.hashing import digest
from wikiskill.util.json_text import to_json
from wikiskill.wiki.pages import EMPTY_WIKI, INDEX, Pattern, index_lines
from wikiskill.workspace.layout import Workspace

# Git's authors would tell the same, but not after a squashed merge or in a shallow clone.
WRITTEN = "results/wiki-lines.json"
"""For each page, a digest of each line that wikiskill wrote there."""


def keeping_hand_edits(workspace: Workspace, files: Files) -> Files:
    pages = {p: text for p, text in files.items() if p == INDEX or p.startswith("wiki/patterns/")}
    if not pages:
        return files
    written: dict[str, str] = json.loads(workspace.read(WRITTEN) or "{}")
    is_unrecorded = not written and bool(workspace.curations())
    if is_unrecorded:  # A workspace from before this record: take its pages for the curator's.
        for file in [workspace.root / INDEX, *workspace.root.glob("wiki/patterns/*.md")]:
            path = file.relative_to(workspace.root).as_posix()
            written[path] = " ".join(map(_key, _lines(path, workspace.read(path))))
    kept = dict(files)
    for path, text in pages.items():
        ours = written.pop(path, "").split()
        if not isinstance(text, str):
            continue
        theirs = [line for line in _lines(path, workspace.read(path)) if _key(line) not in ours]
        written[path] = " ".join(_key(line) for line in _lines(path, text) if line not in theirs)
        if lost := [line for line in theirs if _key(line) not in map(_key, _lines(path, text))]:
            kept[path] = _index_with(text, lost) if path == INDEX else _page_with(text, lost)
    return kept | {WRITTEN: to_json(dict(sorted(written.items())), 1) + "\n"}


def _lines(path: str, page: str) -> list[str]:
    text = (
        page.removeprefix(EMPTY_WIKI[INDEX]) if path == INDEX else Pattern.parse("", page).content
    )
    return [line for line in text.splitlines() if line.strip()]


def _key(line: str) -> str:
    """Compaction moves pages, and with them the targets of links."""
    return digest(re.sub(r"\]\([^)]*\)", "]", line).strip())[:6]


def _page_with(text: str, lost: list[str]) -> str:
    page = Pattern.parse("", text)
    return Pattern("", "\n".join([page.content, "", *lost]), page.traces).page


def _index_with(index: str, lost: list[str]) -> str:
    lines = index_lines(index)
    for line in lost:
        name = next(iter(index_lines(line)), None)
        if name is None:
            index += f"{line}\n"
        elif name in lines:
            index = index.replace(lines[name], line)
    return index
