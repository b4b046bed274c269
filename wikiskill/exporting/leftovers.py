"""What stays in a folder that an export replaces, because it was never part of the skill."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from wikiskill.skills.files import list_folder
from wikiskill.skills.skill import PURPOSE_FILE
from wikiskill.skills.withholding import TaskFile


def leftovers(target: Path, task_file: TaskFile) -> list[str]:
    """Its evals/, the task file, hidden files and the links that could not be copied."""
    if not target.is_dir():
        return []
    listing = list_folder(target)
    names = [*listing.evals, *task_file.copies_in(target), *listing.hidden, *listing.bad_links]
    if PURPOSE_FILE in listing.files:
        names.append(PURPOSE_FILE)
    return names


def carry_over(names: Iterable[str], old: Path, new: Path) -> None:
    """Copied and not moved, so that the old folder is whole until the new one takes its place."""
    old = old.resolve()
    for name in names:
        source = old / name
        copy = new / name
        is_behind_a_link = source.parent.resolve() != source.parent
        if is_behind_a_link or copy.exists():
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, copy, symlinks=True)
        else:
            shutil.copy2(source, copy, follow_symlinks=False)
