"""The files that a row of a task file names."""

import re
from pathlib import Path, PurePosixPath
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.tasks.table import cell_text
from wikiskill.util.text import one_line


def attachments(value: Any, folder: Path, place: str) -> list[tuple[str, Path]]:
    """Each file with its short name, which starts at the file or folder that the cell lists."""
    files: list[tuple[str, Path]] = []
    for name in listed_names(value):
        path = (folder / name).resolve()
        if not path.is_relative_to(folder.resolve()) or not path.exists():
            raise InputError(
                f"{place} names the file '{name}', which is not in {folder.resolve()}. "
                "Put it there, or rename the column if it does not list files."
            )
        files += files_under(folder, name).items()
    return files


def listed_names(value: Any) -> list[str]:
    listed = value if isinstance(value, list) else re.split(r"[;\n]", cell_text(value))
    return [name for item in listed if (name := cell_text(item).replace("\\", "/"))]


def files_under(folder: Path, name: str) -> dict[str, Path]:
    """By their short names. There are none if the name is missing or leads out of the folder."""
    try:
        path = (folder / name.replace("\\", "/")).resolve()
        if not name or not path.is_relative_to(folder.resolve()) or not path.exists():
            return {}
    except (OSError, ValueError, RuntimeError):  # Some formats give a file's content in its place.
        return {}
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    plain = [file for file in files if file.is_file() and not file.is_symlink()]
    return {file.relative_to(path.parent).as_posix(): file for file in plain}


def safe_name(name: str, place: str) -> str:
    """A path that stays in the attempt's folder, and out of its repository's own files."""
    path = PurePosixPath(name)
    parts = {part.lower() for part in path.parts}
    if not parts or path.is_absolute() or parts & {"..", ".git"}:
        raise InputError(
            f"{place} names the path '{one_line(name, 80)}'. Give one inside the agent's folder, "
            "with no .. or .git in it."
        )
    return path.as_posix()


def named(
    attached: list[tuple[str, Path]], folder: Path, stored: dict[Path, str]
) -> dict[str, str]:
    """Where short names clash, all the files keep their paths from the task file's folder."""
    if not attached:
        return {}
    short = {name: stored[file] for name, file in attached}
    folders = {parent.as_posix() for name in short for parent in Path(name).parents}
    if len(short) == len(set(attached)) and not folders & short.keys():
        return short
    return {file.relative_to(folder.resolve()).as_posix(): stored[file] for _, file in attached}
