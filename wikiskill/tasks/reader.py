"""A table's rows as tasks: which column is which, and what each task brings with it."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.core.settings import Settings
from wikiskill.core.task import Split, Task
from wikiskill.tasks import names
from wikiskill.tasks.table import Table, cell_text, read_table
from wikiskill.util.hashing import digest
from wikiskill.util.text import label_key

MAX_ATTACHMENT_BYTES = 50_000_000

_SPLIT_NAMES: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "val", "valid", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


@dataclass
class TaskSource:
    """Tasks as they were read, before they are split."""

    tasks: list[Task] = field(default_factory=list)
    splits: dict[str, Split] = field(default_factory=dict)
    """By task id, where the source decides."""
    files: dict[str, Path | bytes] = field(default_factory=dict)
    """Workspace paths, and their content or where it is now."""
    notes: list[str] = field(default_factory=list)

    def add(self, task: Task, split: Split | None = None) -> None:
        self.tasks.append(task)
        if split:
            self.splits[task.id] = split

    def attach(self, file: Path | bytes, suffix: str = "") -> str:
        """The workspace path under which a file is frozen with the tasks."""
        if isinstance(file, Path) and file.stat().st_size > MAX_ATTACHMENT_BYTES:
            raise InputError(f"{file} is over 50 MB, too large for a task's file. Shrink it.")
        suffix = file.suffix if isinstance(file, Path) else suffix
        stored = f"tasks/files/{hashlib.sha256(_content(file)).hexdigest()[:16]}{suffix}"
        self.files[stored] = file
        return stored

    def content(self, stored: str) -> bytes:
        return _content(self.files[stored])


def _content(file: Path | bytes) -> bytes:
    return file.read_bytes() if isinstance(file, Path) else file


def read_tasks(path: Path, settings: Settings, needs_answers: bool = True) -> TaskSource:
    table = read_table(path, settings.sheet, settings.encoding)
    return tasks_from(table, settings, needs_answers, path.parent)


def tasks_from(table: Table, settings: Settings, needs_answers: bool, folder: Path) -> TaskSource:
    inputs, answer = _columns(table.columns, settings, needs_answers)
    others = [column for column in table.columns if column not in (*inputs, answer)]
    role = {}
    for kind in ("id", "split", "files", "group"):
        matches = names.candidates(kind, others)
        role[kind] = matches[0] if matches else ""
    source = TaskSource()
    skipped = []
    taken = Counter[str]()
    for row, place in zip(table.rows, table.places, strict=True):
        parts = {column: cell_text(row.get(column)) for column in inputs}
        gold = cell_text(row.get(answer))
        if not any(parts.values()) or (needs_answers and not gold):
            skipped.append(place)
            continue
        labelled = "\n".join(f"{column}: {part}" for column, part in parts.items() if part)
        text = labelled if len(inputs) > 1 else parts[inputs[0]]
        files = _attachments(row.get(role["files"]), folder, place, source)
        name = cell_text(row.get(role["id"])) or f"t-{digest(text, files)[:8]}"
        taken[name] += 1
        task = Task(
            id=name if taken[name] == 1 else f"{name}~{taken[name]}",
            input=text,
            answer=gold,
            files=files,
            group=cell_text(row.get(role["group"])),
        )
        source.add(task, _split(cell_text(row.get(role["split"])), place))
    if skipped and not source.tasks:
        wanted = " or ".join(map(repr, filter(None, [*inputs, answer])))
        raise InputError(
            f"Every row lacks {wanted}. Fill them in, or name other columns with --input and "
            "--answer."
        )
    if skipped:
        shown = ", ".join(skipped[:5])
        if len(skipped) > 5:
            shown += ", ..."
        source.notes.append(f"Left out {len(skipped)} with no input or no answer: {shown}.")
    source.notes.insert(0, f"Input column: {', '.join(inputs)}. Answer column: {answer or 'none'}.")
    return source


def _columns(columns: list[str], settings: Settings, needs_answers: bool) -> tuple[list[str], str]:
    listing = f"The columns are: {', '.join(repr(column[:40]) for column in columns[:30])}."

    def named(wanted: str, flag: str) -> list[str]:
        for parts in ([wanted], wanted.split(",")):
            found = []
            for part in parts:
                exact = [column for column in columns if column == part]
                loose = [column for column in columns if names.plain(column) == names.plain(part)]
                found.append(exact or loose)
            if all(found):
                return [matches[0] for matches in found]
        raise InputError(f"There is no column '{wanted}'. {listing} Give one of them to {flag}.")

    def obvious(role: str, used: list[str]) -> list[str]:
        return names.candidates(role, [column for column in columns if column not in used])

    answers = named(settings.answer, "--answer")[:1] if settings.answer else []
    inputs = named(settings.input, "--input") if settings.input else obvious("input", answers)
    answers = answers or obvious("answer", inputs)
    rest = [c for c in columns if c not in inputs + answers and not names.is_known(c)]
    if len(columns) == 2 and len(rest) == 1:
        inputs = inputs or rest
        answers = answers or rest
    missing = []
    if len(inputs) != 1 and not settings.input:
        missing.append("--input COLUMN")
    if len(answers) > 1 or (needs_answers and not answers):
        missing.append("--answer COLUMN")
    if missing:
        raise InputError(
            f"It is not clear which columns to use. {listing} Add {' '.join(missing)}."
        )
    if set(inputs) & set(answers):
        raise InputError("--input includes the answer column, which gives it away. Choose another.")
    answer = answers[0] if answers else ""
    return inputs, answer


def _split(value: str, place: str) -> Split | None:
    if value and label_key(value) not in _SPLIT_NAMES:
        raise InputError(f"The split in {place} is '{value}'. Use train, validation or test.")
    return _SPLIT_NAMES.get(label_key(value))


def _attachments(value: Any, folder: Path, place: str, source: TaskSource) -> dict[str, str]:
    listed = value if isinstance(value, list) else re.split(r"[;\n]", cell_text(value))
    files = {}
    for name in filter(None, (cell_text(item).replace("\\", "/") for item in listed)):
        path = (folder / name).resolve()
        if not path.is_relative_to(folder.resolve()) or not path.exists():
            raise InputError(
                f"{place} names the file '{name}', which is not in {folder.resolve()}. "
                "Put it there, or rename the column if it does not list files."
            )
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file() and not file.is_symlink():
                files[file.relative_to(path.parent).as_posix()] = source.attach(file)
    return files
