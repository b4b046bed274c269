"""Two clones that both learned cannot be merged: each score was won against its own history."""

import re
from collections.abc import Iterable
from pathlib import Path

from wikiskill.core.errors import InputError

ATTRIBUTES = "wiki/notes.md merge=union\nwiki/log.md merge=union\n"
"""So that notes and imports from one clone do merge with another's learning."""

_MARKER = re.compile(r"(?m)^<{7} .*\n(?s:.*?)^={7}\n(?s:.*?)^>{7} ")
_ALWAYS_READ = ("results/*.json*", "wikiskill.yaml", "skills/**/*", "wiki/*.md", "tasks/*.jsonl")


def check_no_conflict(
    root: Path, paths: Iterable[str] | None = None, is_merging: bool = False
) -> None:
    """In these files, or else in those that every command relies on."""
    files = [file for pattern in _ALWAYS_READ for file in sorted(root.glob(pattern))]
    for file in files if paths is None else [root / path for path in paths]:
        data = file.read_bytes() if file.is_file() and not file.is_symlink() else b""
        if b"<<<<<<< " not in data:
            continue
        text = data.decode(errors="replace").replace("\r\n", "\n")
        if not _MARKER.search(text if is_merging else _unfenced(text)):
            continue
        if file.name == "spend.json":
            raise InputError(
                f"{file} has a merge conflict in it: both clones have spent. Keep the side with "
                "more calls, add what the other spent if your caps need it, and run again."
            )
        if not file.is_relative_to(root / "results"):
            raise InputError(f"{file} has a merge conflict in it. Resolve it, and run again.")
        raise InputError(
            f"{file} has a merge conflict in it: two clones have both learned, and their scores "
            "cannot be merged. Undo the merge (`git merge --abort`) and keep one of them. Copy "
            "any rules that you want from the other's skills/, and `wikiskill evolve` scores them."
        )


def _unfenced(text: str) -> str:
    """A skill about git may show a conflict in a code block."""
    return re.sub(r"(?ms)^(`{3,}).*?^\1$", "", text)
