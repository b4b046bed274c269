"""Which tool wrote a task file or folder, going by its shape."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from wikiskill.core.errors import InputError
from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.tasks.formats import (
    drafted,
    harbor,
    inspect_ai,
    intercode,
    langsmith,
    openai_evals,
    plugin_evals,
    promptfoo_config,
    promptfoo_tests,
    repository_rows,
    skill_evals,
    swe_bench,
    triggers,
)
from wikiskill.tasks.formats.case import Case, as_source
from wikiskill.tasks.reader import TaskSource, tasks_from
from wikiskill.tasks.table import Table, read_table

Reading = tuple[str, Iterable[Case]]
"""A format's name, and the cases, which are read only when they are asked for."""

FOLDER_FORMATS = {
    "Harbor tasks": (harbor.fits, harbor.cases),
    "plugin evals": (plugin_evals.fits, plugin_evals.cases),
}
TABLE_FORMATS = {
    "a trigger set": (triggers.fits, triggers.cases),
    "promptfoo tests": (promptfoo_tests.fits, promptfoo_tests.cases),
    "a skill's evals": (skill_evals.fits, skill_evals.cases),
    "tasks with assertions": (drafted.fits, drafted.cases),
    "OpenAI evals": (openai_evals.fits, openai_evals.cases),
    "inspect_ai samples": (inspect_ai.fits, inspect_ai.cases),
    "InterCode's ctf tasks": (intercode.is_ctf, intercode.ctf_cases),
    "InterCode's sql tasks": (intercode.is_sql, intercode.sql_cases),
    "InterCode's bash tasks": (intercode.is_bash, intercode.bash_cases),
}


def read_any(
    path: Path, settings: Settings, needs_answers: bool, root: Path, frozen: Sequence[Task]
) -> TaskSource:
    try:
        if path.is_dir():
            return as_source(*_folder(path))
        if path.is_file() and promptfoo_config.fits(path):
            return as_source("a promptfoo config", promptfoo_config.cases(path))
        table = read_table(path, settings.sheet, settings.encoding)
        return from_table(table, path, settings, needs_answers, root, frozen)
    except ValueError as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
    except RecursionError:
        raise InputError(f"Cannot read {path}: it is nested too deeply. Flatten it.") from None


def from_table(
    table: Table,
    path: Path,
    settings: Settings,
    needs_answers: bool,
    root: Path,
    frozen: Sequence[Task],
) -> TaskSource:
    def plain() -> TaskSource:
        return tasks_from(table, settings, needs_answers, path.parent, frozen)

    lowered = _in_lower_case(table)
    kind, cases = _reading(lowered, path, settings, root)
    is_langsmith = not kind and langsmith.fits(lowered)
    if not kind and not is_langsmith:
        source = plain()
        if inspect_ai.has_only_lists(lowered) and not settings.grader:
            source.warnings.append(
                "Warning: an answer has to give a target's whole list. If any one of its items "
                "will do, as in inspect_ai, add --grader checks."
            )
        return source
    if frozen and not any(task.data for task in frozen):
        try:
            source = plain()
        except InputError:
            source = TaskSource()
        # Read otherwise they would look new, and tasks that were trained on could be held out.
        if {task.input for task in source.tasks} & {task.input for task in frozen}:
            if kind:
                source.warnings.append(
                    f"Warning: this workspace's tasks were made as a plain table, and stay so. To "
                    f"read the file as {kind}, name a new workspace with -w DIR."
                )
            return source
    names_columns = any(name in table.columns for name in (settings.input, settings.answer))
    if is_langsmith and not names_columns:
        flat, named = langsmith.flattened(lowered, settings)
        return tasks_from(flat, named, needs_answers, path.parent, frozen)
    if is_langsmith or (kind in TABLE_FORMATS and settings.answer):
        source = plain()
        if kind:
            source.warnings.append(
                f"Warning: this looks like {kind}, but --answer makes it a plain table, in which "
                "a cell is only text to compare with. To use its checks, leave --answer out."
            )
        return source
    source = as_source(kind, cases)
    if settings.input and kind in TABLE_FORMATS:
        source.warnings.append(f"Warning: --input is not used, as the input of {kind} is fixed.")
    return source


def _folder(path: Path) -> Reading:
    for kind, (fits, cases) in FOLDER_FORMATS.items():
        if fits(path):
            return kind, cases(path)
    files = [file.name for file in sorted(path.iterdir()) if file.is_file()][:5]
    remedy = f"Name a file in it, such as {', '.join(files)}" if files else "Name a task file"
    raise ValueError(f"it is a folder, with no Harbor task or plugin eval in it. {remedy}")


def _reading(table: Table, path: Path, settings: Settings, root: Path) -> Reading:
    if swe_bench.fits(table):
        given = [(root / settings.data).resolve()] if settings.data else []
        return "SWE-bench rows", swe_bench.cases(table, [*given, path.parent], root)
    if repository_rows.fits(table, path.parent, settings):
        return "tasks to work on", repository_rows.cases(table, path.parent, settings, root)
    if settings.grader == "checks" and inspect_ai.has_only_lists(table):
        return "inspect_ai samples", inspect_ai.cases(table, path)
    for kind, (fits, cases) in TABLE_FORMATS.items():
        if fits(table, path):
            return kind, cases(table, path)
    return "", ()


def _in_lower_case(table: Table) -> Table:
    """Spreadsheets capitalise headers. promptfoo's variables alone go by their exact names."""
    if all(column.islower() for column in table.columns) or "__expected" in str(table.columns):
        return table
    rows = [{name.lower(): cell for name, cell in row.items()} for row in table.rows]
    return replace(table, columns=[column.lower() for column in table.columns], rows=rows)
