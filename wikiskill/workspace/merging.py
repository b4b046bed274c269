"""Two clones that both learned cannot be merged: each score was won against its own history."""

import re
from pathlib import Path

from wikiskill.core.errors import InputError

ATTRIBUTES = "wiki/notes.md merge=union\nwiki/log.md merge=union\n"
"""So that notes and imports from one clone do merge with another's learning."""

_MARKER = re.compile(r"(?m)^<{7} .*\n(?s:.*?)^={7}\n(?s:.*?)^>{7} ")
_LEARNED = ("results/*.json*", "skills/*/SKILL.md")
_WRITTEN = ("wikiskill.yaml", "wiki/*.md", "tasks/*.jsonl")


def check_no_conflict(root: Path) -> None:
    for pattern in (*_LEARNED, *_WRITTEN):
        for file in sorted(root.glob(pattern)):
            data = file.read_bytes()
            if b"<<<<<<< " not in data or not _MARKER.search(data.decode(errors="replace")):
                continue
            if pattern != _LEARNED[0]:
                raise InputError(f"{file} has a merge conflict in it. Resolve it, and run again.")
            raise InputError(
                f"{file} has a merge conflict in it: two clones have both learned, and their "
                "scores cannot be merged. Undo the merge (`git merge --abort`) and keep one of "
                "them. Copy any rules that you want from the other's skills/, and `wikiskill "
                "evolve` scores them."
            )
