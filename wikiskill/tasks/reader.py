"""A table's rows as tasks: which column is which, and what each task brings with it."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.core.settings import Settings
from wikiskill.core.task import Split, Task
from wikiskill.tasks import columns, names, row_files
from wikiskill.tasks.grids import Formatted
from wikiskill.tasks.table import Table, cell_text, read_table
from wikiskill.util.hashing import digest
from wikiskill.util.text import label_key

MAX_ATTACHMENT_BYTES = 50_000_000

SPLIT_NAMES: dict[str, Split] = {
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
    warnings: list[str] = field(default_factory=list)
    """Unlike the notes, these are shown even when the tasks have not changed."""

    def __post_init__(self) -> None:
        self._uses = Counter[str]()
        given = self.tasks
        self.tasks = []
        for task in given:
            self.add(task, self.splits.get(task.id))

    def add(self, task: Task, split: Split | None = None) -> None:
        """Scores are kept by id, so a repeated id is numbered: 7, 7~2, 7~3."""
        name = task.id
        while self._uses[name]:
            self._uses[task.id] += 1
            name = f"{task.id}~{self._uses[task.id]}"
        self._uses[name] = 1
        self.tasks.append(task if name == task.id else task.model_copy(update={"id": name}))
        if split:
            self.splits[name] = split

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


def read_tasks(
    path: Path, settings: Settings, needs_answers: bool = True, frozen: Sequence[Task] = ()
) -> TaskSource:
    table = read_table(path, settings.sheet, settings.encoding)
    return tasks_from(table, settings, needs_answers, path.parent, frozen)


def tasks_from(
    table: Table, settings: Settings, needs_answers: bool, folder: Path, frozen: Sequence[Task] = ()
) -> TaskSource:
    source = TaskSource()
    inputs, answer = columns.input_and_answer(table.columns, settings, needs_answers)
    if not settings.input:
        main = inputs[0]
        inputs = wanted_inputs = columns.with_context(table, main, answer)
        if frozen and len(inputs) > 1:
            inputs = columns.as_frozen(table, inputs, main, frozen)
        if missing := [column for column in wanted_inputs if column not in inputs]:
            source.warnings.append(
                f"Warning: this workspace's tasks were made without {', '.join(missing)}, and stay "
                "so. To give the agent those columns too, name a new workspace with -w DIR."
            )
    others = [column for column in table.columns if column not in (*inputs, answer)]
    role = {}
    for kind in ("id", "split", "files", "group"):
        matches = names.candidates(kind, others)
        role[kind] = matches[0] if matches else ""
    # A passage or choices are no task without a question.
    asking = [column for column in inputs if settings.input or names.is_known(column)] or inputs
    skipped = []
    for row, place in zip(table.rows, table.places, strict=True):
        text = columns.input_text(row, inputs)
        gold = cell_text(row.get(answer))
        if not columns.input_text(row, asking) or (needs_answers and not gold):
            skipped.append(place)
            continue
        attached = row_files.attachments(row.get(role["files"]), folder, place)
        stored = {file: source.attach(file) for _, file in attached}
        files = row_files.named(attached, folder, stored)
        name = cell_text(row.get(role["id"]))
        if not name:
            short = {short_name: stored[file] for short_name, file in attached}
            name = _made_up_id(row, inputs, bool(settings.input), short)
        task = Task(
            id=name,
            input=text,
            answer=gold,
            files=files,
            group=cell_text(row.get(role["group"])),
        )
        source.add(task, split_named(cell_text(row.get(role["split"])), place))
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
    used = {*inputs, answer, *role.values()}
    if unused := [column for column in table.columns if column not in used]:
        source.notes.append(
            f"Unused columns: {', '.join(column[:40] for column in unused)}. "
            "--input takes several, joined by commas."
        )
    source.notes.insert(0, f"Input column: {', '.join(inputs)}. Answer column: {answer or 'none'}.")
    return source


def split_named(value: str, place: str) -> Split | None:
    if value and label_key(value) not in SPLIT_NAMES:
        raise InputError(f"The split in {place} is '{value}'. Use train, validation or test.")
    return SPLIT_NAMES.get(label_key(value))


def _made_up_id(
    row: dict[str, Any], inputs: list[str], are_named: bool, files: dict[str, str]
) -> str:
    """A task keeps it when number formats change, or its context columns' names or order."""
    bare = {}
    for column in inputs:
        cell = row.get(column)
        bare[column] = cell.bare if isinstance(cell, Formatted) else cell
    if are_named:
        text = columns.input_text(bare, inputs)
    else:
        text = "\n".join(sorted(filter(None, map(cell_text, bare.values()))))
    return f"t-{digest(text, files)[:8]}"
